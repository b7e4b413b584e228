package scan

import (
	"context"

	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/change/tenure"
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
