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
	index store.Index
	name  string
}

func actorHeading(name string) heading { return heading{store.ByActor, strings.ToLower(name)} }
func ownerHeading(name string) heading { return heading{store.ByOwner, name} }
func stateHeading(name string) heading { return heading{store.ByState, name} }

func (h heading) query() store.Query {
	return store.Query{Index: h.index, Partition: store.Join(everyChange, h.name)}
}

// listShard gives one of the partitions that hold the lists for a heading's query.
func listShard(q store.Query, n int) string {
	return "list#" + store.IndexNames[q.Index] + "#" + q.Partition + "#" + strconv.Itoa(n)
}

// headingsOf gives those of one of a verdict's entries. The first entry stands for the actor.
func (d *draft) headingsOf(entry int) iter.Seq[heading] {
	return func(yield func(heading) bool) {
		e := &d.verdict.Entries[entry]
		for _, h := range [...]heading{actorHeading(d.verdict.Change.Actor.Name), ownerHeading(e.Owner), stateHeading(e.State)} {
			listed := h.index == store.ByActor && entry == 0 || h.index != store.ByActor && h.name != ""
			if listed && !yield(h) {
				return
			}
		}
	}
}

// keepIndexed leaves in the indexes the entries of a revision of format 1, which no list has.
func (d *draft) keepIndexed() {
	for i := range d.verdict.Entries {
		for h := range d.headingsOf(i) {
			d.entries[i].indexed.Set(h.index, store.At(h.query().Partition, d.entries[i].order()))
		}
	}
}

func spanOf(t time.Time) string { return store.Stamp(t.Truncate(listSpan)) }

// listsOf lists the new revisions among some drafts.
func listsOf(drafts []draft) []store.Write {
	type place struct {
		heading
		span time.Time
	}
	lists := map[place][]listedChange{}
	for _, d := range drafts {
		if d.outcome == Repeated {
			continue
		}
		when := d.revision.Change.Time.UTC()
		change := listedChange{d.revision.change(), when.UnixMilli()}
		for i := range d.verdict.Entries {
			for h := range d.headingsOf(i) {
				at := place{h, when.Truncate(listSpan)}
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
			key := store.At(listShard(at.query(), int(sum[0])%listShards), spanOf(at.span)+"#"+hex.EncodeToString(sum[1:11]))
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
		spans.Shards = append(spans.Shards, listShard(q, n))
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
