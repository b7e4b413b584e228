package judge

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/edit"
	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/config/preset"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// The IgnoredBy of a change that the code tells Terraform to ignore.
const (
	IgnoreChanges = "ignore_changes"
	IgnoreTags    = "ignore_tags"
)

// traits are what a rule can ask of one resource.
type traits struct {
	address, whole string
	// tags are those from before the call, so that no change can exempt itself by adding one.
	tags map[string]string
	// reach is what a preset asks of it.
	reach preset.Resource
}

func (t traits) fit(m config.Match) bool {
	return m.FitsResource(t.address, t.tags) || t.whole != "" && m.FitsResource(t.whole, t.tags)
}

func ruleCall(r *cloudtrail.Record, call catalog.Call) config.Call {
	asked := config.Call{
		Role: origin.RoleOf(r), Account: r.Account(), Sender: origin.SenderOf(r),
		Service: call.Service, Prefix: call.Prefix, Name: call.Name,
	}
	if !r.Cut {
		asked.Request = r.Request
	}
	return asked
}

// Effect says whether a record altered configuration, and why.
func (j Judge) Effect(r *cloudtrail.Record) (effect.Effect, string) {
	call := catalog.Lookup(r.Source, r.Name)
	outcome, why := effect.Of(r, call)
	return j.reclassified(r, &call, outcome, why)
}

// EffectOf is Effect for a record that has been observed, which is read only once however often it is asked.
func (j Judge) EffectOf(o *Observation) (effect.Effect, string) {
	read := o.reading()
	return j.reclassified(o.Record, &read.call, read.effect, read.why)
}

// PlainOperation reports whether every record of a call that says readOnly:false is an operation, whatever else it holds.
func (j Judge) PlainOperation(call catalog.Call) bool {
	return call.Class == catalog.Operation && j.configured(&call) != effect.Change
}

// configured gives the effect that the configuration sets for a write, or "".
func (j Judge) configured(call *catalog.Call) effect.Effect {
	return effect.Effect(j.Config.Reclassified(config.Call{Service: call.Service, Prefix: call.Prefix, Name: call.Name}))
}

// reclassified gives the configuration its say on the effect that the catalog gives a record.
func (j Judge) reclassified(r *cloudtrail.Record, call *catalog.Call, outcome effect.Effect, why string) (effect.Effect, string) {
	if outcome == effect.Read || stopsTrail(call) {
		return outcome, why
	}
	switch j.configured(call) {
	case effect.Operation:
		return effect.Operation, "the configuration classes this call as an operation"
	case effect.Change:
		if outcome == effect.Operation {
			change := *call
			change.Class, change.Known, change.Reason = catalog.Change, true, "the configuration classes this call as a change"
			return effect.Of(r, change)
		}
	default:
	}
	return outcome, why
}

// trusting gives the configuration with only the automation whose conditions a call meets.
// Conditions on resources are met if every resource fits, and there is one.
func (j Judge) trusting(call config.Call, resources []traits) *config.Config {
	unmet := func(a config.Automation) bool {
		return !a.FitsCall(call) || !withinPreset(a, call, resources) || a.AsksOfResource() &&
			(len(resources) == 0 || slices.ContainsFunc(resources, func(t traits) bool { return !t.fit(a.Match) }))
	}
	if !slices.ContainsFunc(j.Config.Automation, func(a config.Automation) bool { return a.Roles.Match(call.Role) && unmet(a) }) {
		return j.Config
	}
	narrowed := *j.Config
	narrowed.Automation = slices.DeleteFunc(slices.Clone(narrowed.Automation), unmet)
	return &narrowed
}

// ignoredBy names the rule that keeps a change to one resource from opening a finding, and gives the reason.
func (j Judge) ignoredBy(call config.Call, holder *ownership.Claim, t traits, edits []edit.Edit) (rule, reason string) {
	for _, ignore := range j.Config.Ignore {
		if ignore.FitsCall(call) && t.fit(ignore.Match) {
			return ignore.Name, fmt.Sprintf("ignored by rule %s: %s", ignore.Name, cmp.Or(ignore.Reason, "it matches"))
		}
	}
	if holder == nil || !onlyIgnored(holder, edits) {
		return "", ""
	}
	if slices.ContainsFunc(edits, func(e edit.Edit) bool { return holder.Code.IgnoringTag(e.Setting) }) {
		return IgnoreTags, "ignored: the provider's ignore_tags hide what it changed"
	}
	return IgnoreChanges, "ignored: the code lists all that it changed under ignore_changes"
}

// onlyIgnored reports whether some edits change what the code tells Terraform to ignore, and nothing else.
func onlyIgnored(holder *ownership.Claim, edits []edit.Edit) bool {
	if !slices.ContainsFunc(edits, func(e edit.Edit) bool { return ignores(holder, e) }) {
		return false
	}
	return !slices.ContainsFunc(edits, func(e edit.Edit) bool { return !ignores(holder, e) && !e.Incidental() && !sentAgain(holder, e) })
}

// ignores reports whether the code tells Terraform to ignore what an edit changes.
func ignores(holder *ownership.Claim, e edit.Edit) bool {
	code := holder.Code
	return code.IgnoringTag(e.Setting) || e.Under(holder.IgnoredPaths()) && (!code.ShadowsDefaultTag(e.Setting) || code.Ignoring(e.Setting))
}

// sentAgain reports whether an edit gives a setting the value that it had in state, or that the code and a later state agree on.
func sentAgain(holder *ownership.Claim, e edit.Edit) bool {
	m, ok := ownership.Family{Holder: ownership.Candidate{Claim: holder}}.Manager(e.Setting)
	if ok && !m.Agreed() && m.Intent().Value.Differs(m.Value()) {
		return false // a refresh may have taken drift into the state, which has since been undone
	}
	return e.AsInState() || ok && m.Agreed() && m.Value().Equals(setting.Normal(m.Type, m.Path, e.Result))
}

// adjusted gives a detail the severity of the first rule that fits.
func (j Judge) adjusted(d Detail, call config.Call, t traits) Detail {
	for _, rule := range j.Config.Severity {
		if !rule.FitsCall(call) || !t.fit(rule.Match) {
			continue
		}
		if level, err := severity.Parse(string(rule.Level)); err == nil {
			d.Severity, d.Reason = level, cmp.Or(rule.Reason, "a rule of the configuration sets it")
			break
		}
	}
	return d
}
