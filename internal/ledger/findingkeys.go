package ledger

import (
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/drift"
	"github.com/driftledger/driftledger/internal/drift/target"
)

// The index partitions of findings. Reconciled ones pile up for ever, so they are kept apart from
// the rest everywhere but in ByTime. An index key changes only when a finding closes or changes
// hands, so one more change to an open finding costs no index write.
const (
	everyFinding = "finding"
	unreconciled = "unreconciled"
	reconciled   = "reconciled"
	// underReview holds, in Pending, the reconciled findings that called for a review, which may
	// be owed however long ago they closed. The rest are in reconciled, by when they closed.
	underReview = "review"
)

func findingKey(e *drift.Episode) Key {
	return Key{historyOf(e.Subject), join(findingPrefix, e.Subject.Scope, string(e.First))}
}

// opening orders findings by when they opened.
func opening(e *drift.Episode) drift.Position {
	return drift.Position(join(string(e.First), e.Finding.ID))
}

func findingWrite(e *drift.Episode) Write {
	w, f := set(findingKey(e), e), &e.Finding
	order, standing := string(opening(e)), unreconciled
	w.Indexed.Set(ByTime, Key{everyFinding, order})
	switch {
	case f.Status != drift.Reconciled:
		w.Indexed.Set(Pending, Key{unreconciled, order})
	case f.Review != nil:
		standing = reconciled
		w.Indexed.Set(Pending, Key{underReview, order})
	default:
		standing = reconciled
		w.Indexed.Set(Pending, Key{reconciled, join(stamp(ended(f)), f.ID)})
	}
	if f.Resource.Owner != "" {
		w.Indexed.Set(ByOwner, Key{join(standing, f.Resource.Owner), order})
	}
	if f.Resource.State != "" {
		w.Indexed.Set(ByState, Key{join(standing, f.Resource.State), order})
	}
	return w
}

// ended is when a reconciled finding closed, and never before it opened.
func ended(f *drift.Finding) time.Time {
	return slices.MaxFunc([]time.Time{f.OpenedAt, *f.ClosedAt}, time.Time.Compare)
}

// queries picks the narrowest partitions that hold every finding that the filter takes.
func (f FindingFilter) queries() []Query {
	var standings []string
	if len(f.Statuses) == 0 || slices.ContainsFunc(f.Statuses, func(s drift.Status) bool { return s != drift.Reconciled }) {
		standings = append(standings, unreconciled)
	}
	if len(f.Statuses) == 0 || slices.Contains(f.Statuses, drift.Reconciled) {
		standings = append(standings, reconciled)
	}
	under := func(index Index, name string) (queries []Query) {
		for _, standing := range standings {
			queries = append(queries, between(Query{Index: index, Partition: join(standing, name)}, f.Since, f.Until))
		}
		return queries
	}
	switch {
	case f.Resource != "":
		return []Query{namesakes(target.ShortName(f.Resource), findingPrefix)}
	case f.State != "":
		return under(ByState, f.State)
	case f.Owner != "":
		return under(ByOwner, f.Owner)
	case !slices.Contains(standings, reconciled):
		return []Query{between(Query{Index: Pending, Partition: unreconciled}, f.Since, f.Until)}
	}
	return []Query{between(Query{Index: ByTime, Partition: everyFinding}, f.Since, f.Until)}
}

// currentQueries selects the findings that may still matter from a time on. Findings move from the
// first query's partition to the others, so one that closes while they are read in turn is met again.
func currentQueries(since time.Time) []Query {
	return []Query{
		{Index: Pending, Partition: unreconciled},
		{Index: Pending, Partition: underReview},
		{Index: Pending, Partition: reconciled, From: stamp(since)},
	}
}
