package ledger

import (
	"cmp"
	"context"
	"iter"
	"time"

	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/store"
)

// Changes are listed by their time, and revisions by when they were recorded. On a hub the two orders are nearly the same,
// so a change that is recorded within minutes has one index entry that serves both: its revision's, under its position.
// Any other revision is listed by when it was recorded, and its first history entry by time.

const (
	// everyChange is the partition of those other revisions in ByRecording, and of their entries in ByTime.
	everyChange = "change"
	// Timely is the partition of the ByRecording index that lists the first revisions that were recorded within TimelyWithin.
	Timely = "timely"
	// TimelyWithin is the longest that such a revision was recorded after its event.
	TimelyWithin = 5 * time.Minute
)

func (r *Revision) timely() bool {
	delay := r.RecordedAt.Sub(r.Change.Time)
	return r.Seq == 1 && r.Format > 0 && delay >= 0 && delay <= TimelyWithin
}

// timelyEntries stands in for the entries that a query of ByTime would give, if timely revisions had any there.
func (l *Ledger) timelyEntries(ctx context.Context, q store.Query) iter.Seq2[storedEntry, error] {
	q.Index, q.Partition, q.Lagging = store.ByRecording, Timely, true
	entries := stream.Map(l.Store.Query(ctx, q), func(item store.Item) (e storedEntry, err error) {
		r, err := store.Decode[*Revision](item)
		// One that is filed under another position is left out of every period alike, so that an audit misses it too.
		if err == nil && r.Observation != nil && r.Observation.Record != nil && string(r.position()) == item.Indexed.In(q.Index).Sort {
			e.Position, e.Change, e.Seq, e.revision = r.position(), r.change(), r.Seq, r
		}
		return e, err
	})
	return stream.Filter(entries, func(e storedEntry) (bool, error) { return e.revision != nil, nil })
}

// Cursor is a place in the order in which revisions were recorded. Cursors compare with <.
// A revision's place may be up to TimelyWithin before the time of its recording.
type Cursor string

// CursorAt is the place of a time.
func CursorAt(t time.Time) Cursor { return Cursor(store.Stamp(t)) }

// ResumeCursor is where the next read of Recorded starts, after one that began at now and reached the end.
// It allows 20 minutes for writes that were slow to land or to be indexed.
func ResumeCursor(now time.Time) Cursor { return CursorAt(now.Add(-20*time.Minute - TimelyWithin)) }

// Recording is a revision and its place in the order of recording.
type Recording struct {
	*Revision
	Cursor Cursor
}

// Recorded streams revisions from a place on, as the ledger learned of them, however old their
// events are. It reads an index that may lag.
func (l *Ledger) Recorded(ctx context.Context, from Cursor) iter.Seq2[Recording, error] {
	q := store.Query{From: string(from)}
	inOrder := func(a, b Recording) int { return cmp.Compare(a.Cursor, b.Cursor) }
	return stream.Merge(inOrder, l.recordedIn(ctx, everyChange, q), l.recordedIn(ctx, Timely, q))
}

// RecordedLate is Recorded without the timely revisions but the first, which is the earliest of them by event time too.
func (l *Ledger) RecordedLate(ctx context.Context, from Cursor) iter.Seq2[Recording, error] {
	return stream.Concat(l.recordedIn(ctx, Timely, store.Query{From: string(from), Limit: 1}), l.recordedIn(ctx, everyChange, store.Query{From: string(from)}))
}

func (l *Ledger) recordedIn(ctx context.Context, partition string, q store.Query) iter.Seq2[Recording, error] {
	q.Index, q.Partition, q.Lagging = store.ByRecording, partition, true
	return stream.Map(l.Store.Query(ctx, q), func(item store.Item) (Recording, error) {
		r, err := store.Decode[*Revision](item)
		return Recording{r, Cursor(item.Indexed.In(q.Index).Sort)}, err
	})
}

// firstRecorded gives the first revision that a query selects, among the timely ones and then among the others.
func (l *Ledger) firstRecorded(ctx context.Context, q store.Query) ([]Recording, error) {
	q.Limit = 1
	return stream.Collect(stream.Concat(l.recordedIn(ctx, Timely, q), l.recordedIn(ctx, everyChange, q)))
}

// LastConfiguration gives the hash that the latest verdict carries, or "" if there is none. It reads an index that may lag.
func (l *Ledger) LastConfiguration(ctx context.Context) (hash string, _ error) {
	lasts, err := l.firstRecorded(ctx, store.Query{Descending: true})
	var latest time.Time
	for _, r := range lasts {
		if !r.RecordedAt.Before(latest) {
			latest, hash = r.RecordedAt, r.Change.ConfigHash
		}
	}
	return hash, err
}
