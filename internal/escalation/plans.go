package escalation

import (
	"fmt"
	"slices"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/ledger"
)

// repeatedDiffs takes a state's plans, newest first.
func repeatedDiffs(state judge.State, plans []ledger.StoredPlan) []Sign {
	if len(plans) < tooOften {
		return nil
	}
	plans = plans[:tooOften]
	var signs []Sign
	for address, diff := range plans[0].Diffs {
		if slices.ContainsFunc(plans, func(p ledger.StoredPlan) bool { return p.Diffs[address] != diff }) {
			continue
		}
		signs = append(signs, Sign{
			Kind: RepeatedDiff, Since: plans[0].Time,
			Resource: finding.Resource{State: state.Name, Address: address, Owner: state.Owner},
			Detail:   fmt.Sprintf("the same diff in the last %d plans, since %s", tooOften, minute(plans[tooOften-1].Time)),
			Key:      keyOf(RepeatedDiff, state.Name, address, diff),
		})
	}
	return signs
}
