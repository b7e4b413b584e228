package trace

import (
	"context"

	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/ledger"
)

// Change gives the change of an event, with what was found of its run. It is nil if none is stored under that id.
func Change(ctx context.Context, l *ledger.Ledger, eventID string) (*judge.Change, error) {
	latest, err := l.Latest(ctx, []string{eventID})
	if err != nil || latest[eventID] == nil {
		return nil, err
	}
	c := &latest[eventID].Change
	return c, NewJoiner(l.Store).Join(ctx, c)
}

// ClosingChange gives the pipeline's change that undid a finding's drift, or nil.
func ClosingChange(ctx context.Context, l *ledger.Ledger, f *finding.Finding) (*judge.Change, error) {
	if f.How != finding.Reapplied {
		return nil, nil
	}
	return Change(ctx, l, f.Evidence)
}

// RunBehind gives the run of a finding's latest change, if the finding tells of a change by a pipeline.
func RunBehind(ctx context.Context, l *ledger.Ledger, f *finding.Finding) (origin.Run, error) {
	if f.Origin != origin.Pipeline || len(f.EventIDs) == 0 {
		return origin.Run{}, nil
	}
	c, err := Change(ctx, l, f.EventIDs[len(f.EventIDs)-1])
	if c == nil {
		return origin.Run{}, err
	}
	return c.Run, err
}
