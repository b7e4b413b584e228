package lookup

import (
	"cmp"
	"context"
	"iter"
	"sync"

	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
)

// Contested streams the findings that Findings leaves out for a state because their join was
// ambiguous, although the state is among those that hold the resource. It reads every state's
// findings of the filter's statuses.
func Contested(ctx context.Context, l *ledger.Ledger, filter ledger.FindingFilter) iter.Seq2[*finding.Finding, error] {
	state := filter.State
	filter.State = ""
	holdings := sync.OnceValues(func() (map[string]bool, error) { return heldBy(ctx, l, state) })
	return stream.Filter(l.Findings(ctx, filter), func(f *finding.Finding) (bool, error) {
		if f.Kind != finding.Drift || f.Resource.State != "" {
			return false, nil
		}
		held, err := holdings()
		return held[f.Resource.ARN] || held[f.Resource.ID], err
	})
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
