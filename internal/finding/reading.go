package finding

import (
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/change/edit"
	"github.com/driftledger/driftledger/internal/change/forecast"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/terraform/plan"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// Reading is what the provider last found of a finding's resource and its parts.
type Reading struct {
	// Time is when it first found just this.
	Time        time.Time    `json:"time"`
	Differences []Difference `json:"differences"`
}

// Difference is a setting that AWS has otherwise than the code or the state. Its Old is what they have.
type Difference struct {
	// Address is set only in a Reading, which may be of several instances.
	Address string `json:"address,omitempty"`
	edit.Edit
	NextApply forecast.NextApply `json:"next_apply"`
	// InState means that the state has the current value too: a refresh took it in, or the code is yet to be applied.
	InState bool `json:"in_state,omitzero"`
}

// Found gives what a reading found amiss with a claim's instance.
func (o Observed) Found(c *ownership.Claim) []Difference {
	if o.Gone {
		return []Difference{{Edit: edit.Edit{Setting: edit.Whole, Op: edit.Remove, Result: setting.Absent}, NextApply: forecast.Recreates}}
	}
	found := make([]Difference, len(o.Differences))
	for i, d := range o.Differences {
		found[i] = Difference{Edit: editOf(d), NextApply: o.nextApply(c, d), InState: d.InState}
	}
	return found
}

func (o Observed) nextApply(c *ownership.Claim, d plan.Difference) forecast.NextApply {
	m, managed := ownership.Family{Holder: ownership.Candidate{Claim: c}}.Manager(d.Setting)
	switch {
	case !d.Undone && o.Evaluated(d.Setting):
		return forecast.Blind
	case !d.Undone:
		return forecast.Unknown
	case slices.Contains(o.Replacing, setting.Attribute(d.Setting)):
		return forecast.Replaces
	case managed && forecast.Undoing(m, d.Current, d.Wanted, false).Next == forecast.Fails:
		return forecast.Fails // AWS refuses it, which the provider does not know
	}
	return forecast.Reverts
}

func editOf(d plan.Difference) edit.Edit {
	e := edit.Edit{Setting: d.Setting, Op: edit.Set, Result: d.Current, Before: d.Wanted}
	e.Value, _ = d.Current.Text()
	e.Old, _ = d.Wanted.Text()
	switch {
	case d.Current == setting.Absent && e.Old == "true": // the provider has null and false in each other's place
		e.Value = "false"
	case d.Wanted == setting.Absent && e.Value == "true":
		e.Old = "false"
	case d.Current == setting.Absent:
		e.Op = edit.Remove
	case d.Wanted == setting.Absent && (d.Current == setting.Present || strings.HasSuffix(d.Setting, "]")):
		e.Op = edit.Add
	}
	return e
}
