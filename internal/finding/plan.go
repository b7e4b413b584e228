package finding

import (
	"errors"
	"fmt"

	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/terraform/plan"
)

// Observed reads settings from what a plan says of one instance. It holds nil if the plan says nothing.
type Observed struct{ *plan.Observation }

// IsOf reports whether the observation can be of a claim's resource.
func (o Observed) IsOf(c *ownership.Claim) bool {
	agree := func(a, b string) bool { return a == "" || b == "" || a == b }
	return agree(o.ID, c.ID) && (agree(o.ARN, c.ARN) || o.ARN+":*" == c.ARN || o.ARN == c.ARN+":*")
}

// ErrOtherResources means that a plan is of another state, or of another workspace of the same code.
var ErrOtherResources = errors.New("the plan is of other resources")

// CheckPlan refuses a plan that is not of the state whose tenures are given, by address. Its resources
// may be newer than any indexed version's, so one that the state has had is enough, unless another
// is in a different account or region.
func CheckPlan(p plan.Plan, tenures map[string]tenure.Tenure) error {
	existing, held := 0, 0
	for address, o := range p.Observations {
		if o.Action == plan.Create && !o.Gone || o.Action == plan.Lapse {
			continue
		}
		existing++
		var same, elsewhere bool
		for _, span := range append(tenures[address].Spans, tenures[o.MovedFrom].Spans...) {
			if c := span.Claim; c != nil {
				same, elsewhere = same || Observed{o}.IsOf(c), elsewhere || ownership.Elsewhere(o.ARN, c.ARN)
			}
		}
		if elsewhere && !same {
			return fmt.Errorf("%w: its %s is in another account or region than that of state %s", ErrOtherResources, address, p.State)
		}
		if same {
			held++
		}
	}
	if existing > 0 && held == 0 {
		return fmt.Errorf("%w: state %s has none of them", ErrOtherResources, p.State)
	}
	return nil
}
