package ledger

import (
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/store"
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

func findingKey(e *finding.Episode) store.Key {
	return store.At(historyOf(e.Subject), store.Join(findingPrefix, e.Subject.Scope, string(e.First)))
}

// opening orders findings by when they opened.
func opening(e *finding.Episode) finding.Position {
	return finding.Position(store.Join(string(e.First), e.Finding.ID))
}

func findingWrite(e *finding.Episode) store.Write {
	w, f := store.Set(findingKey(e), e), &e.Finding
	order, standing := string(opening(e)), unreconciled
	w.Indexed.Set(store.ByTime, store.At(everyFinding, order))
	switch {
	case f.Status != finding.Reconciled:
		w.Indexed.Set(store.Pending, store.At(unreconciled, order))
	case f.Review != nil:
		standing = reconciled
		w.Indexed.Set(store.Pending, store.At(underReview, order))
	default:
		standing = reconciled
		w.Indexed.Set(store.Pending, store.At(reconciled, store.Join(store.Stamp(ended(f)), f.ID)))
	}
	if f.Resource.Owner != "" {
		w.Indexed.Set(store.ByOwner, store.At(store.Join(standing, f.Resource.Owner), order))
	}
	if f.Resource.State != "" {
		w.Indexed.Set(store.ByState, store.At(store.Join(standing, f.Resource.State), order))
	}
	return w
}

// UnreconciledIn gives the finding that an item holds, or nil if it holds none that is unreconciled.
// The filter in infra/inspect.tf passes just these items.
func UnreconciledIn(item store.Item) (*finding.Finding, error) {
	if item.Indexed.In(store.Pending).Partition != unreconciled {
		return nil, nil
	}
	e, err := store.Decode[finding.Episode](item)
	return &e.Finding, err
}

// ended is when a reconciled finding closed, and never before it opened.
func ended(f *finding.Finding) time.Time {
	return slices.MaxFunc([]time.Time{f.OpenedAt, *f.ClosedAt}, time.Time.Compare)
}

// queries picks the narrowest partitions that hold every finding that the filter takes.
func (f FindingFilter) queries() []store.Query {
	var standings []string
	if len(f.Statuses) == 0 || slices.ContainsFunc(f.Statuses, func(s finding.Status) bool { return s != finding.Reconciled }) {
		standings = append(standings, unreconciled)
	}
	if len(f.Statuses) == 0 || slices.Contains(f.Statuses, finding.Reconciled) {
		standings = append(standings, reconciled)
	}
	under := func(index store.Index, name string) (queries []store.Query) {
		for _, standing := range standings {
			queries = append(queries, between(store.Query{Index: index, Partition: store.Join(standing, name)}, f.Since, f.Until))
		}
		return queries
	}
	switch {
	case f.Resource != "":
		return []store.Query{sameName(target.ShortName(f.Resource), findingPrefix)}
	case f.State != "":
		return under(store.ByState, f.State)
	case f.Owner != "":
		return under(store.ByOwner, f.Owner)
	case !slices.Contains(standings, reconciled):
		return []store.Query{between(store.Query{Index: store.Pending, Partition: unreconciled}, f.Since, f.Until)}
	}
	return []store.Query{between(store.Query{Index: store.ByTime, Partition: everyFinding}, f.Since, f.Until)}
}

// currentQueries selects the findings that may still matter from a time on. Findings move from the
// first query's partition to the others, so one that closes while they are read in turn is met again.
func currentQueries(since time.Time) []store.Query {
	return []store.Query{
		{Index: store.Pending, Partition: unreconciled, Lagging: true},
		{Index: store.Pending, Partition: underReview, Lagging: true},
		{Index: store.Pending, Partition: reconciled, From: store.Stamp(since), Lagging: true},
	}
}
