package lookup

import (
	"cmp"
	"context"
	"iter"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
)

// Contested streams the findings that Findings leaves out for a state because their join was
// ambiguous, although the state is among those that hold the resource. It reads every state's
// findings of the filter's statuses.
func Contested(ctx context.Context, l *ledger.Ledger, filter ledger.FindingFilter) iter.Seq2[*finding.Finding, error] {
	state := filter.State
	filter.State = ""
	return func(yield func(*finding.Finding, error) bool) {
		var held map[string]bool
		for f, err := range l.Findings(ctx, filter) {
			if err == nil && (f.Kind != finding.Drift || f.Resource.State != "") {
				continue
			}
			if err == nil && held == nil {
				held, err = heldBy(ctx, l, state)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			if (held[f.Resource.ARN] || held[f.Resource.ID]) && !yield(f, nil) {
				return
			}
		}
	}
}

// heldBy gives the ARNs and names of what a state's latest version holds.
func heldBy(ctx context.Context, l *ledger.Ledger, state string) (map[string]bool, error) {
	tenures, err := l.TenuresOf(ctx, state)
	held := map[string]bool{}
	for _, t := range tenures {
		if claim := t.Spans[len(t.Spans)-1].Claim; claim != nil {
			held[cmp.Or(claim.ARN, claim.ID)] = true
			for _, name := range claim.Names {
				held[name] = true
			}
		}
	}
	delete(held, "")
	return held, err
}
