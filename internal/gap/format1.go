package gap

import (
	"context"

	"github.com/driftledger/driftledger/internal/store"
)

// upgradeForwarding notes each place that format 1 of the ledger swept as forwarded from its first sweep, as that format took it to be.
// Otherwise a call that was dropped before the upgrade, and swept after it, would be taken for backfill.
func upgradeForwarding(ctx context.Context, s store.Store) error {
	marks, err := SweepMarks(ctx, s)
	if err != nil {
		return err
	}
	swept := Earliest{}
	for _, m := range marks {
		swept.Add(Place{Account: m.Account, Region: m.Region}, m.FirstSwept)
	}
	return NoteHeard(ctx, s, swept)
}
