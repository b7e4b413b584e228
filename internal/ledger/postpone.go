package ledger

import (
	"context"
	"hash/crc32"
	"slices"
	"strconv"
	"time"

	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/store"
)

// A late entry replays its resource's history from there on, and a late sighting has the changes after it judged
// again. When a busy resource's records come out of order, every batch has one. So work that is long is put
// off, as a wait that is due at once, and EndWaits does it once for all of those batches.

const (
	// longHistory is the most entries that a late record has read again at once.
	longHistory = 128
	// liveAge is the age up to which a change is news, whose alert should not wait. A record from further in the future is no news either.
	liveAge = time.Hour
	// postponedShards spreads the list of what is put off, so that no one key takes a backfill's writes.
	postponedShards = 4
)

func postponedShard(shard uint32) topic { return topicOf("postponed", strconv.Itoa(int(shard))) }

// postponedTopic is the next call of EndWaits.
func postponedTopic(name string) topic {
	return postponedShard(crc32.ChecksumIEEE([]byte(name)) % postponedShards)
}

func allPostponed() store.Query {
	q := postponedShard(0).list()
	for shard := range uint32(postponedShards) {
		q.Shards = append(q.Shards, string(postponedShard(shard)))
	}
	return q
}

// postpones reports whether to put off the replay of a head that is stale: it is long, and no alert of a live change needs it.
func (l *Ledger) postpones(ctx context.Context, subject finding.Subject, h *head, arrivals []arrival) (bool, error) {
	live := func(a arrival) bool {
		return a.Alert() != nil && a.Position.Second() > h.Timeline.Last && l.Now().Sub(a.Time).Abs() < liveAge
	}
	if slices.ContainsFunc(arrivals, live) {
		return false, nil
	}
	if h.Postponed {
		return true, nil
	}
	q := entriesAround(subject, h.Stale.Second())
	q.Limit = longHistory + 1
	later, err := stream.Collect(l.Store.Query(ctx, q))
	return len(later) > longHistory, err
}

// postpone stores arrivals as entries that no timeline has taken in, under a head that is stale.
func (l *Ledger) postpone(ctx context.Context, subject finding.Subject, h store.Stored[head], arrivals []arrival) error {
	h.Value.Postponed = true
	writes := []store.Write{postponedTopic(subject.Name).add(waiter{Subject: subject, Head: h.Version}, l.Now())}
	for _, a := range arrivals {
		if !a.stored {
			writes = append(writes, a.writeReplacing(a.replaces))
		}
	}
	for some := range slices.Chunk(writes, store.MaxCommit-1) {
		if err := l.commit(ctx, &h, some...); err != nil {
			return err
		}
	}
	return nil
}

// ChangesSighted gives the keys of the changes from a time on whose verdicts a new sighting of a name may alter.
// If the name's history since then is long, it gives none, and leaves them to DueWaits.
func (l *Ledger) ChangesSighted(ctx context.Context, name string, since time.Time) (changes []string, postponed bool, err error) {
	q, read := entriesFrom(name, finding.At(since)), 0
	q.Limit = longHistory + 1
	for e, err := range store.StreamValues[storedEntry](ctx, l.Store, q) {
		if err != nil {
			return nil, false, err
		}
		read++
		if read > longHistory {
			return nil, true, store.PutAll(ctx, l.Store, postponedTopic(name).add(waiter{Name: name, Since: since}, l.Now()))
		}
		if e.alteredBySightings() {
			changes = append(changes, e.Change)
		}
	}
	return changes, false, nil
}
