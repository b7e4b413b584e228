package fix

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/change/edit"
	"github.com/driftledger/driftledger/internal/change/forecast"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/terraform/code"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// drift is a setting, and the address that the instance which decides it has in the code.
type drift struct {
	finding.Setting
	address string
	// transcribed means that the code has been checked to say what the setting's call did.
	transcribed bool
}

// deleted reports whether the instance is gone from AWS.
func (d drift) deleted() bool {
	return d.Current == setting.Absent && (d.Path == edit.Whole || d.Holder.IsSetting || d.Forecast.Step.Action == forecast.ApplyToRestore)
}

// turn orders the edits. Arguments come first, since they often settle the part that they belong to.
// A resource goes last, once the parts that refer to it are gone.
func (d drift) turn() int {
	switch {
	case d.deletedWhole():
		return 3
	case d.deleted():
		return 2
	case setting.Shared(d.Path):
		return 1
	}
	return 0
}

func (d drift) deletedWhole() bool { return d.deleted() && d.Part == "" && d.Path == edit.Whole }

// driftsOf lists what a patch has to keep, in turn.
func driftsOf(in Input, instances map[string]code.Instance) []*drift {
	var all []*drift
	for _, s := range in.Settings {
		d := &drift{Setting: s, address: in.Code.Destination(cmp.Or(s.Forecast.Step.Address, s.Holder.Address))}
		d.respell(instances[d.address])
		all = append(all, d)
		if d.deletedWhole() {
			all = append(all, d.parts(in.Code)...)
		}
	}
	slices.SortStableFunc(all, func(a, b *drift) int { return a.turn() - b.turn() })
	return all
}

// respell names a setting by the second argument that can set it, if the code uses that. The provider refuses both at once.
func (d *drift) respell(in code.Instance) {
	uses := func(argument string) bool { return gjson.Get(in.Values, argument).Exists() }
	switch in.Type + "." + d.Path {
	case "aws_ssm_parameter.value":
		if uses("insecure_value") {
			d.Path = "insecure_value"
		}
	case "aws_cloudwatch_event_rule.state":
		enabled := map[setting.Value]setting.Value{setting.Of("ENABLED"): setting.Of("true"), setting.Of("DISABLED"): setting.Of("false")}
		if uses("is_enabled") {
			d.Path, d.Current = "is_enabled", enabled[d.Current]
		}
	}
}

// parts gives the instances that went with a deleted resource, such as a bucket's policy.
func (d drift) parts(c *code.Draft) []*drift {
	claims := ownership.Claims(c.Inputs.State, ownership.Scope{})
	i := slices.IndexFunc(claims, func(claim ownership.Claim) bool { return c.Destination(claim.Address) == d.address })
	if i < 0 {
		return nil
	}
	var parts []*drift
	whole := []ownership.Candidate{{Claim: &claims[i]}}
	for j := range claims {
		if _, ok := (ownership.Candidate{Claim: &claims[j]}).WholeAmong(whole); ok {
			part := drift{Setting: d.Setting, address: c.Destination(claims[j].Address)}
			part.Part = part.address
			parts = append(parts, &part)
		}
	}
	return parts
}
