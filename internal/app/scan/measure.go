package scan

import (
	"context"

	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/app/snapshot"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/coverage/inventory"
	"github.com/driftledger/driftledger/internal/modules"
)

// ReviewModules indexes the states, and reviews the modules that their resources come from.
func (s Scanner) ReviewModules(ctx context.Context, service app.Service, states []tenure.Source) (*modules.Report, error) {
	if err := service.RefuseLostConfiguration(ctx); err != nil {
		return nil, err
	}
	if _, err := s.Index(ctx, service, states); err != nil {
		return nil, err
	}
	loader := s.Loader
	loader.Warn = nil // indexing has named the missing code
	return modules.Review(ctx, service.Ledger, service.Config, loader.CodeOf(ctx, states), service.Now())
}

// MeasureCoverage indexes the states, if any are given, and sets an inventory against all that the ledger has.
func (s Scanner) MeasureCoverage(ctx context.Context, service app.Service, states []tenure.Source, inv *inventory.Inventory) (*coverage.Result, error) {
	if len(states) > 0 {
		if err := service.RefuseLostConfiguration(ctx); err != nil {
			return nil, err
		}
	}
	if _, err := s.Index(ctx, service, states); err != nil {
		return nil, err
	}
	known, err := service.Ledger.States(ctx)
	if err != nil {
		return nil, err
	}
	if len(known) == 0 {
		s.Warn("no state is known, so nothing counts as managed: name one with --state, or in the configuration")
	}
	return snapshot.Take(ctx, service, inv)
}
