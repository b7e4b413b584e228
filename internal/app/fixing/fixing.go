// Package fixing proposes the change to a state's code that keeps a finding's drift.
package fixing

import (
	"context"

	"github.com/driftledger/driftledger/internal/adapter/statesource"
	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/fix"
)

// Propose gives a finding, and the patch that keeps its drift. It writes nothing.
func Propose(ctx context.Context, service app.Service, loader statesource.Loader, findingID string) (*finding.Finding, fix.Proposal, error) {
	f, err := service.Ledger.Finding(ctx, findingID)
	if err != nil {
		return nil, fix.Proposal{}, err
	}
	return f, fix.Proposal{Outcome: fix.Manual, Reason: "no patch is known for this change"}, nil
}
