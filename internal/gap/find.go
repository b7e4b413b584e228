package gap

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
)

// remembered is how far before a period watches are read, to know which accounts and regions were in use.
const remembered = 28 * day

// Find gives the gaps from since up to, but not including, until. See Known.Gaps.
func Find(ctx context.Context, l *ledger.Ledger, cfg *config.Config, since, until time.Time) ([]Gap, error) {
	known, err := Read(ctx, l, cfg, since, until)
	if err != nil {
		return nil, err
	}
	return known.Gaps(since, until), nil
}

// Read gives what the ledger knows that bears on the gaps of a period.
func Read(ctx context.Context, l *ledger.Ledger, cfg *config.Config, since, until time.Time) (Known, error) {
	return read(ctx, l, slices.Sorted(maps.Keys(cfg.Accounts)), since, until, store.Query{Index: store.ByTime, Partition: Recorded})
}

// FindIn is Find for just some accounts. Its work does not grow with the number of others.
func FindIn(ctx context.Context, l *ledger.Ledger, accounts []string, since, until time.Time) ([]Gap, error) {
	var queries []store.Query
	for _, account := range accounts {
		queries = append(queries, store.Query{Partition: watchPartition(account)})
	}
	known, err := read(ctx, l, accounts, since, until, queries...)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(known.Gaps(since, until), func(g Gap) bool { return !slices.Contains(accounts, g.Account) }), nil
}

// read takes the watches from queries whose sort keys start with the day.
func read(ctx context.Context, l *ledger.Ledger, accounts []string, since, until time.Time, queries ...store.Query) (Known, error) {
	began, err := firstDay(ctx, l, since, until)
	if err != nil {
		return Known{}, fmt.Errorf("read when the ledger began: %w", err)
	}
	from := startOfDay(since).Add(-remembered)
	known := Known{Accounts: accounts, Now: l.Now().UTC().Truncate(time.Second)}
	if !began.IsZero() {
		known.Began = latest(began, from)
	}
	for _, q := range queries {
		q.From, q.To = dayOf(from), dayOf(until.Add(day-time.Second))
		for stored, err := range store.StreamValues[storedWatch](ctx, l.Store, q) {
			if err != nil {
				return Known{}, fmt.Errorf("read which days were watched: %w", err)
			}
			known.Watches = append(known.Watches, stored.Watch)
		}
	}
	known.TrailCalls, err = store.Values[TrailCall](ctx, l.Store, store.Query{Partition: trailCallsPartition})
	if err != nil {
		return Known{}, fmt.Errorf("read when trails were stopped: %w", err)
	}
	return known, nil
}

// firstDay gives Known.Began. The time before the ledger's first records is no gap, unless it is the whole period.
// Nor is the time that a version which kept no watches read.
func firstDay(ctx context.Context, l *ledger.Ledger, since, until time.Time) (time.Time, error) {
	b, stored, err := readBeginning(ctx, l)
	switch {
	case err != nil, !stored && !b.LastChange.IsZero():
		return time.Time{}, err
	case !b.LastChange.IsZero():
		return startOfDay(b.LastChange).Add(day), nil
	}
	first := until
	oldest, watched, err := store.First[storedWatch](ctx, l.Store, store.Query{Index: store.ByTime, Partition: Recorded})
	if err == nil && watched {
		first, err = time.Parse(time.DateOnly, oldest.Watch.Day)
	}
	if err != nil {
		return time.Time{}, err
	}
	// Older changes are those of a scan that did not finish. But a day's files hold the end of the day before.
	for c, err := range l.Changes(ctx, ledger.Filter{Until: first.Add(-day)}) {
		if err != nil {
			return time.Time{}, err
		}
		first = startOfDay(c.Time)
		break
	}
	if !first.Before(until) {
		return since, nil
	}
	return first, nil
}
