package gap

import (
	"context"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
)

// ReadThrough reports whether a place's records were read for each day from one time to another, with its trail on,
// and reading has gone on past the second. So a call of that time would be in the ledger.
func ReadThrough(ctx context.Context, l *ledger.Ledger, account, region string, since, until time.Time) (bool, error) {
	known, err := read(ctx, l, []string{account}, since, until.Add(Remembered), store.Query{Partition: watchPartition(account)})
	if err != nil {
		return false, err
	}
	here := func(other string) bool { return other == "" || other == region }
	if slices.ContainsFunc(known.Gaps(since, until), func(g Gap) bool { return g.Account == account && here(g.Region) }) {
		return false, nil
	}
	watched := func(wanted func(day string) bool) bool {
		return slices.ContainsFunc(known.Watches, func(w Watch) bool { return here(w.Region) && wanted(w.Day) })
	}
	// A day that has not ended is no gap yet, nor is one from before the first that was read.
	for _, end := range [...]time.Time{since, until} {
		if !watched(func(day string) bool { return day == dayOf(end) }) {
			return false, nil
		}
	}
	if watched(func(day string) bool { return day > dayOf(until) }) {
		return true, nil
	}
	for _, err := range l.NewestChanges(ctx, ledger.Filter{Account: account, Since: until, Until: startOfDay(until).Add(day)}, sampleSize) {
		return err == nil, err
	}
	return false, nil
}

// sampleSize is how many changes are read at a time in looking for one of an account.
const sampleSize = 25
