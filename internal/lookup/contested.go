package lookup

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"
	"sync"

	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
)

// Contested streams the findings that Findings leaves out for a state because their join was
// ambiguous, although the state is among those that hold the resource. It reads every state's
// findings of the filters' statuses.
func Contested(ctx context.Context, l *ledger.Ledger, filters ...ledger.FindingFilter) iter.Seq2[*finding.Finding, error] {
	var states []string
	filters = slices.Clone(filters)
	for i := range filters {
		states = append(states, filters[i].State)
		filters[i].State = ""
	}
	states = slices.Compact(slices.Sorted(slices.Values(states)))
	holdings := sync.OnceValues(func() (map[string]bool, error) { return heldBy(ctx, l, states) })
	return stream.Filter(l.Findings(ctx, filters...), func(f *finding.Finding) (bool, error) {
		if f.Kind != finding.Drift || f.Resource.State != "" {
			return false, nil
		}
		held, err := holdings()
		return held[f.Resource.ARN] || held[f.Resource.ID], err
	})
}

// heldBy gives the ARNs and names of what the states' latest versions hold.
func heldBy(ctx context.Context, l *ledger.Ledger, states []string) (map[string]bool, error) {
	var tenures []tenure.Tenure
	for _, state := range states {
		of, err := l.TenuresOf(ctx, state)
		if err != nil {
			return nil, err
		}
		tenures = slices.AppendSeq(tenures, maps.Values(of))
	}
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
	return held, nil
}
