// Package snapshot measures coverage, and keeps the day's figures.
package snapshot

import (
	"context"
	"errors"
	"fmt"

	"github.com/driftledger/driftledger/internal/adapter/blob"
	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/coverage/inventory"
)

// Take sets an inventory against the ledger's states, and stores the figures as the day's snapshot. Those of a
// partial or empty inventory are not stored: they would replace a whole snapshot, and stand for the whole estate.
func Take(ctx context.Context, service app.Service, inv *inventory.Inventory) (*coverage.Result, error) {
	result, err := coverage.Measure(ctx, service.Ledger, service.Config, inv, service.Now())
	if err != nil || inv.Partial != "" || inv.Len() == 0 {
		return result, err
	}
	return result, coverage.Save(ctx, service.Ledger, result.Snapshot)
}

// ReadInventory reads files, folders and s3:// prefixes as the pages of one inventory.
// One bad file fails it, as figures drawn from the rest would mislead.
func ReadInventory(ctx context.Context, files blob.Finder, paths []string) (*inventory.Inventory, error) {
	var pages inventory.Builder
	for _, path := range paths {
		found, err := files.Walk(ctx, path)
		if err != nil {
			return nil, err
		}
		for _, file := range found {
			in, _, err := files.Open(ctx, file.Name)
			if err != nil {
				return nil, err
			}
			if err := errors.Join(pages.Read(in), in.Close()); err != nil {
				return nil, fmt.Errorf("read inventory %s: %w", file.Name, err)
			}
		}
	}
	return pages.Inventory(), nil
}
