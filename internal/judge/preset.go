package judge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/base/memo"
	"github.com/driftledger/driftledger/internal/change/edit"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/config/preset"
)

// reach says how far a call went into one resource, for presets to judge by.
func (j Judge) reach(out *Verdict, in edit.Input, p place, edits []edit.Edit) preset.Resource {
	if !slices.ContainsFunc(j.Config.Automation, func(a config.Automation) bool { return a.Preset != "" }) {
		return preset.Resource{}
	}
	r := preset.Resource{Kind: in.Target.Kind, Name: cmp.Or(in.Target.Part, in.Target.ID), Holding: preset.Managed}
	onWhole := in.Holder != nil && in.Holder == p.Whole.Claim
	onlyParts := !slices.ContainsFunc(edits, func(e edit.Edit) bool { return e.Key() == "" })
	switch {
	case p.Match == ownership.None && j.onManagedBalancer(out, in):
		r.Holding = preset.InManaged
	case p.Match == ownership.None:
		r.Holding = preset.Unmanaged
	case p.Match == ownership.ByParent, onWhole && onlyParts:
		r.Holding = preset.InManaged
	}
	for _, e := range edits {
		if !e.AsInState() {
			r.Edited = append(r.Edited, e.Setting)
		}
	}
	return r
}

// listenerARN matches the ARN of a listener or of its rule, which holds that of the load balancer.
var listenerARN = memo.Pattern(`^(arn:[^:]+:elasticloadbalancing:[^:]+:[^:]+):listener(?:-rule)?(/[^/]+/[^/]+/[^/]+)/.+$`)

// onManagedBalancer reports whether a target is a listener, or a listener's rule, of a load balancer that a state holds.
func (j Judge) onManagedBalancer(out *Verdict, in edit.Input) bool {
	listener := in.Target.Ref
	if !listenerARN().MatchString(listener.ARN) {
		return false
	}
	arn := listenerARN().ReplaceAllString(listener.ARN, "${1}:loadbalancer${2}")
	in.Action, in.Target = target.Update, target.Target{Ref: target.Ref{
		ID: arn, ARN: arn, Name: target.ShortName(arn), Prefix: listener.Prefix, Kind: "loadbalancer", Account: listener.Account, Region: listener.Region,
	}}
	p := j.place(in, out.Change.Origin)
	out.watch(p.names)
	return p.Match != ownership.None
}

// withinPreset reports whether an entry's preset, if it has one, covers a call on its resources.
func withinPreset(a config.Automation, call config.Call, resources []traits) bool {
	p, ok := preset.Named(a.Preset)
	if !ok {
		return a.Preset == ""
	}
	reached := make([]preset.Resource, len(resources))
	for i, t := range resources {
		reached[i] = t.reach
	}
	return p.Covers(preset.Call{Name: call.Prefix + ":" + call.Name, Sender: call.Sender, Request: call.Request}, reached)
}

// whyNotAutomation gives the reason that a call is out of band although automation lists its role.
func (j Judge) whyNotAutomation(call config.Call) string {
	var presets []string
	for _, a := range j.Config.Automation {
		if a.Preset != "" && a.Roles.Match(call.Role) {
			presets = append(presets, a.Preset)
		}
	}
	if len(presets) == 0 {
		return "an automation entry lists the role, but not for this call or resource"
	}
	return "the role is trusted with preset " + strings.Join(presets, " and ") + ", but not for this call or resource"
}
