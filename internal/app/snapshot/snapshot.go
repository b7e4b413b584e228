// Package snapshot measures coverage, and keeps the day's figures.
package snapshot

import (
	"context"

	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/coverage/inventory"
)

// Take sets an inventory against the ledger's states, and stores the figures as the day's snapshot. Those of a
// partial or empty inventory are not stored: they would replace a whole snapshot, and stand for the whole estate.
func Take(ctx context.Context, service app.Service, inv *inventory.Inventory) (*coverage.Result, error) {
	result, err := coverage.Measure(ctx, service.Ledger, service.Config, inv, service.Now())
	if err != nil || inv.Partial != "" || len(inv.Resources) == 0 {
		return result, err
	}
	return result, coverage.Save(ctx, service.Ledger, result.Snapshot)
}
