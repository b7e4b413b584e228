package forecast

import (
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// OfSetting forecasts a setting that an instance manages, given its current value.
func OfSetting(f ownership.Family, m ownership.Manager, current setting.Value) Forecast {
	current = setting.Normal(m.Type, m.Path, current)
	intent, step := m.Intent(), stepFor(m, current)
	with := func(next NextApply, action Action) Forecast {
		step.Action = action
		return Forecast{next, step}
	}
	switch {
	case m.IsPart() && current == setting.Absent:
		return Missing(m.Claim)
	case intent.Treatment == setting.Unread:
		return Forecast{Blind, Step{Action: UndoByHand}}
	case intent.Treatment == setting.Ignored:
		return with(Blind, StopIgnoring)
	case intent.Treatment == setting.LeftToAWS:
		return with(Blind, SetInCode)
	case intent.Treatment == setting.Undecided:
		return withoutCode(f, m, current)
	case intent.Value.Equals(current):
		return Confirmed(m, current)
	case m.Code.ShadowsDefaultTag(m.Path) && current != setting.Absent:
		return with(Unknown, RunPlan)
	}
	wanted := intent.Value
	if wanted == setting.Unknown {
		wanted = m.Value()
	}
	return Undoing(m, current, wanted, false)
}

// Undoing forecasts a setting that a plan takes from its current value to the wanted one. replacing
// means that a plan has said that it replaces the resource to do so.
func Undoing(m ownership.Manager, current, wanted setting.Value, replacing bool) Forecast {
	f := Forecast{Reverts, stepFor(m, current)}
	switch {
	case m.IsPart() && current == setting.Absent:
		return Deleted(m.Address)
	case replacing || forcesReplacement(m, current, wanted):
		f.Next, f.Step.Action = Replaces, AvoidReplacement
	case grewWithinMaximum(m, current, wanted):
		f.Next, f.Step.Action = Blind, MatchInCode
	case onlyRises(m) && rose(wanted, current):
		f.Next, f.Step.Action = Fails, MatchInCode
	}
	return f
}

func forcesReplacement(m ownership.Manager, current, wanted setting.Value) bool {
	a, known := catalog.TerraformArgument(m.Type, m.Argument)
	if known && !a.Probed && catalog.OnlyReplaced(m.Type) {
		return true
	}
	return a.Replaces || replacedToFall[m.Type+"."+m.Argument] && rose(wanted, current)
}

// withoutCode forecasts from the catalog and the state alone.
func withoutCode(f ownership.Family, m ownership.Manager, current setting.Value) Forecast {
	unknown := Forecast{Unknown, stepFor(m, current)}
	unknown.Step.Action = RunPlan
	switch {
	case m.Code != nil && (len(m.Code.Ignores) > 0 && m.Argument == "" || setting.Under(m.Path, "tags") && m.Code.UnknownIgnoredTags):
		return unknown
	case m.Argument == "" || m.Exclusive || alwaysCompared(m.Type, m.Argument):
		return Undoing(m, current, m.Value(), false)
	case !setting.Shared(m.Path):
		return unknown
	case hasPartsApart(f, m):
		unknown.Next, unknown.Step.Action = Blind, SetInCode
	case m.Code != nil || m.Type == "aws_iam_role": // other tools often attach a role's policies, so its state proves little
	case m.Claim.Value(m.Argument) == setting.Absent:
		unknown.Next, unknown.Step.Action = Blind, SetInCode
	case m.Claim.Value(m.Argument).Comparable():
		// Rules in state that no other instance accounts for were written inside, and then are all that there may be.
		return Undoing(m, current, m.Value(), false)
	}
	return unknown
}

// alwaysCompared reports whether a plan puts an argument back whether or not the code sets it.
func alwaysCompared(typ, argument string) bool {
	names := strings.Split(argument, ".")
	for i := range names {
		if a, _ := catalog.TerraformArgument(typ, strings.Join(names[:i+1], ".")); !a.Required && a.Omitted != catalog.Reset {
			return false
		}
	}
	return true
}

// hasPartsApart reports whether some part of the setting's attribute has an instance of its own.
func hasPartsApart(f ownership.Family, m ownership.Manager) bool {
	for part := range f.Parts {
		for path := range part.Values {
			if setting.Shared(path) && setting.Under(path, m.Argument) {
				return true
			}
		}
	}
	return false
}

// stepFor is the step of a setting that an apply would undo.
func stepFor(m ownership.Manager, current setting.Value) Step {
	step := Step{Action: ApplyToUndo, Address: m.Address, Argument: m.Argument, Removed: current == setting.Absent}
	if _, key, keyed := strings.Cut(m.Path, "["); keyed {
		step.Key = strings.TrimSuffix(key, "]")
	}
	a, _ := catalog.TerraformArgument(m.Type, m.Argument)
	text, short := current.Text()
	plain := step.Key == "" && slices.Contains([]catalog.Form{catalog.String, catalog.Number, catalog.Bool}, a.Form)
	switch {
	case short && (plain || a.Form == catalog.Map && step.Key != ""):
		step.Value, step.Bare = text, a.Form == catalog.Number || a.Form == catalog.Bool
	case step.Removed && plain && a.Form == catalog.Bool:
		step.Value, step.Bare = "false", true
	case step.Removed && plain && a.Form == catalog.Number:
		step.Value, step.Bare = "0", true
	}
	return step
}

// Confirmed is the forecast for a setting whose current value the code has, though no state or plan shows that yet.
func Confirmed(m ownership.Manager, current setting.Value) Forecast {
	step := stepFor(m, current)
	step.Action = ConfirmCode
	return Forecast{Blind, step}
}

// Unseen is the forecast for a setting that a plan has found out of line, and left alone.
func Unseen(m ownership.Manager, current setting.Value) Forecast {
	step := stepFor(m, current)
	step.Action = SetInCode
	if m.Intent().Treatment == setting.Ignored {
		step.Action = StopIgnoring
	}
	return Forecast{Blind, step}
}
