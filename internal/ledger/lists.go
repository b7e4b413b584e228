package ledger

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/store"
)

// The changes of one apply come together, and have the same actor, owner and state. An index would take a write for each
// change under each of those, so a batch instead writes one list under each. A list is written once, ahead of its changes.
// Its reader takes each change's last revision, and passes over one that was never stored or no longer belongs there.
// What format 1 stored is in the indexes of the same names.

const (
	listShards     = 4
	changesPerList = 100
	// listSpan is the stretch of event time that one list covers. A reader has all of a span's lists in memory.
	listSpan = 10 * time.Minute
)

type listedChange struct {
	Change    string `json:"key"`
	UnixMilli int64  `json:"at"`
}

// A heading is one actor, owner or state.
type heading struct {
	index     store.Index
	partition string
}

func actorHeading(name string) heading {
	return heading{store.ByActor, store.Join(everyChange, strings.ToLower(name))}
}
func ownerHeading(name string) heading { return heading{store.ByOwner, store.Join(everyChange, name)} }
func stateHeading(name string) heading { return heading{store.ByState, store.Join(everyChange, name)} }

func (h heading) query() store.Query { return store.Query{Index: h.index, Partition: h.partition} }

func (h heading) shard(n int) string {
	return "list#" + store.IndexNames[h.index] + "#" + h.partition + "#" + strconv.Itoa(n)
}

// headingsOf gives those of one of a verdict's entries. The first entry stands for the actor.
func (d *draft) headingsOf(entry int) []heading {
	e, headings := &d.verdict.Entries[entry], make([]heading, 0, 3)
	if entry == 0 {
		headings = append(headings, actorHeading(d.verdict.Change.Actor.Name))
	}
	if e.Owner != "" {
		headings = append(headings, ownerHeading(e.Owner))
	}
	if e.State != "" {
		headings = append(headings, stateHeading(e.State))
	}
	return headings
}

// keepIndexed leaves in the indexes the entries of a revision of format 1, which no list has.
func (d *draft) keepIndexed() {
	for i := range d.verdict.Entries {
		for _, h := range d.headingsOf(i) {
			d.entries[i].indexed.Set(h.index, store.At(h.partition, d.entries[i].order()))
		}
	}
}

func spanOf(t time.Time) string { return store.Stamp(t.Truncate(listSpan)) }

// listsOf lists the new revisions among some drafts.
func listsOf(drafts []draft) []store.Write {
	type place struct {
		heading
		span string
	}
	lists := map[place][]listedChange{}
	for _, d := range drafts {
		if d.outcome == Repeated {
			continue
		}
		change, span := listedChange{d.revision.change(), d.revision.Change.Time.UnixMilli()}, spanOf(d.revision.Change.Time)
		for i := range d.verdict.Entries {
			for _, h := range d.headingsOf(i) {
				at := place{h, span}
				if list := lists[at]; len(list) == 0 || list[len(list)-1] != change {
					lists[at] = append(list, change)
				}
			}
		}
	}
	writes := make([]store.Write, 0, len(lists))
	for at, changes := range lists {
		for some := range slices.Chunk(changes, changesPerList) {
			body := store.Encode(some)
			sum := sha256.Sum256(body)
			key := store.At(at.shard(int(sum[0])%listShards), at.span+"#"+hex.EncodeToString(sum[1:11]))
			writes = append(writes, store.Write{Item: store.Item{Key: key, Version: 1, Body: body}})
		}
	}
	return writes
}

// listedEntries stands in for the entries that a heading's query would give, if its index had them all.
func (l *Ledger) listedEntries(ctx context.Context, q store.Query) iter.Seq2[storedEntry, error] {
	from, to := finding.Position(q.From), finding.Position(q.To)
	spans := store.Query{To: q.To, Descending: q.Descending}
	if from != "" {
		spans.From = spanOf(from.Time())
	}
	for n := range listShards {
		spans.Shards = append(spans.Shards, heading{q.Index, q.Partition}.shard(n))
	}
	type pointer struct {
		position finding.Position
		change   string
	}
	return stream.Of(func(yield func(storedEntry) bool) error {
		lists := stream.NewCursor(store.Stream[[]listedChange](ctx, l.Store, spans))
		defer lists.Stop()
		for lists.OK {
			var changes []pointer
			span, _, _ := strings.Cut(lists.Value.Key.Sort, "#")
			for ; lists.OK && strings.HasPrefix(lists.Value.Key.Sort, span); lists.Advance() {
				for _, c := range lists.Value.Value {
					if at := finding.PositionOf(time.UnixMilli(c.UnixMilli), c.Change); at >= from && (to == "" || at < to) {
						changes = append(changes, pointer{at, c.Change})
					}
				}
			}
			slices.SortFunc(changes, func(a, b pointer) int { return cmp.Compare(a.position, b.position) })
			if q.Descending {
				slices.Reverse(changes)
			}
			for _, c := range changes {
				if lists.Err != nil || !yield(storedEntry{Entry: finding.Entry{Position: c.position, Change: c.change}, listed: true}) {
					return lists.Err
				}
			}
		}
		return lists.Err
	})
}
