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

// Remembered is how far before a period watches are read, to know which accounts and regions were in use.
const Remembered = 28 * day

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
	return read(ctx, l, slices.Sorted(maps.Keys(cfg.Accounts)), since, until, store.Query{Index: store.ByTime, Partition: Recorded, Lagging: true})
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
	start, err := readStart(ctx, l)
	if err != nil {
		return Known{}, fmt.Errorf("read when the ledger began: %w", err)
	}
	from := startOfDay(since).Add(-Remembered)
	known := Known{Accounts: accounts, Began: start.Began(since, until), Now: l.Now().UTC().Truncate(time.Second)}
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
