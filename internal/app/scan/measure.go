package scan

import (
	"cmp"
	"context"
	"fmt"

	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/app/snapshot"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/coverage/inventory"
	"github.com/driftledger/driftledger/internal/modules"
)

// ReviewModules indexes the states, and reviews the modules that their resources come from. If
// some state could not be read, it gives the report on the rest together with an error.
func (s Scanner) ReviewModules(ctx context.Context, service app.Service, found Inputs) (*modules.Report, error) {
	if err := service.RefuseLostConfiguration(ctx); err != nil {
		return nil, err
	}
	indexed, err := s.Index(ctx, service, found)
	if err != nil {
		return nil, err
	}
	loader := s.Loader
	loader.Warn = nil // indexing has named the missing code
	report, err := modules.Review(ctx, service.Ledger, service.Config, loader.CodeOf(ctx, found.States), service.Now())
	return report, cmp.Or(err, indexed.Err())
}

// MeasureCoverage indexes the states, if any are given, and sets an inventory against all that the ledger has.
func (s Scanner) MeasureCoverage(ctx context.Context, service app.Service, found Inputs, inv *inventory.Inventory) (*coverage.Result, error) {
	if len(found.States) > 0 {
		if err := service.RefuseLostConfiguration(ctx); err != nil {
			return nil, err
		}
	}
	indexed, err := s.Index(ctx, service, found)
	if err != nil {
		return nil, err
	}
	if indexed.Unread > 0 {
		return nil, fmt.Errorf("%s could not be read, so coverage was not measured: managed resources would count as unmanaged\n"+
			"to do without a state, add it to its entry's exclude", text.Count(indexed.Unread, "state"))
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
