package gap

import (
	"context"
	"fmt"
	"time"

	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
)

// Start tells when a ledger's record begins. A time is zero if the ledger has no such thing.
type Start struct {
	// Begun reports that Begin was called. Unwatched is the last change that a version which kept no watches read.
	Begun     bool
	Unwatched time.Time
	// FirstWatch and FirstChange are the starts of days.
	FirstWatch, FirstChange time.Time
}

// Began gives Known.Began for a period. The time before the ledger's first records is no gap, unless it is the whole period.
// Nor is the time that a version which kept no watches read.
func (s Start) Began(since, until time.Time) time.Time {
	if !s.Begun && !s.FirstChange.IsZero() {
		return time.Time{}
	}
	return latest(s.firstDay(since, until), startOfDay(since).Add(-Remembered))
}

func (s Start) firstDay(since, until time.Time) time.Time {
	if !s.Unwatched.IsZero() {
		return startOfDay(s.Unwatched).Add(day)
	}
	first := until
	if !s.FirstWatch.IsZero() {
		first = s.FirstWatch
	}
	// Older changes are those of a scan that did not finish. But a day's files hold the end of the day before.
	if !s.FirstChange.IsZero() && s.FirstChange.Before(first.Add(-day)) {
		first = s.FirstChange
	}
	if !first.Before(until) {
		return since
	}
	return first
}

// BeganAfter reports whether the ledger has read records, and all of them are of a later day than a time.
func BeganAfter(ctx context.Context, l *ledger.Ledger, t time.Time) (bool, error) {
	watched, err := firstWatch(ctx, l)
	var changed time.Time
	if err == nil && watched.After(t) {
		changed, err = l.FirstChange(ctx)
	}
	if err != nil {
		return false, fmt.Errorf("read when the ledger began: %w", err)
	}
	return watched.After(t) && (changed.IsZero() || startOfDay(changed).After(t)), nil
}

// firstWatch gives the start of the first day that was watched, or zero.
func firstWatch(ctx context.Context, l *ledger.Ledger) (time.Time, error) {
	oldest, watched, err := store.First[storedWatch](ctx, l.Store, store.Query{Index: store.ByTime, Partition: Recorded})
	if !watched {
		return time.Time{}, err
	}
	return time.Parse(time.DateOnly, oldest.Watch.Day)
}

func readStart(ctx context.Context, l *ledger.Ledger) (Start, error) {
	b, begun, err := readBeginning(ctx, l)
	if err != nil {
		return Start{}, err
	}
	s := Start{Begun: begun, Unwatched: b.LastChange}
	s.FirstWatch, err = firstWatch(ctx, l)
	if err != nil {
		return Start{}, err
	}
	first, err := l.FirstChange(ctx)
	if !first.IsZero() {
		s.FirstChange = startOfDay(first)
	}
	return s, err
}

// BeginningQuery selects the item that Begin stores, for sealing.
func BeginningQuery() store.Query {
	return store.Prefixed(beginningKey().Partition, beginningKey().Sort)
}

// TrailCallsQuery selects the items of every TrailCall, for sealing.
func TrailCallsQuery() store.Query { return store.Query{Partition: trailCallsPartition} }
