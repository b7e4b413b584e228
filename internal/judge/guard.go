package judge

import (
	"slices"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/edit"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/deployment"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// Guard marks the observation if its call was aimed at a part of a deployment. The mark is stored,
// so it holds when the change is judged again from elsewhere.
func (o *Observation) Guard(self deployment.Deployment) {
	if self.Name == "" || o.Guarded {
		return
	}
	// An event source mapping is named by an id, but its function by name.
	function := gjson.GetBytes(o.Record.Response, "functionArn").Str
	o.Guarded = function != "" && self.Owns("lambda", target.ShortName(function), o.Record.Account()) ||
		slices.ContainsFunc(o.Naming().Targets, func(t target.Target) bool { return self.Owns(t.Prefix, t.Name, t.Account) })
}

// blinds says how a call could keep driftledger from seeing changes, or returns "".
// No rule of the configuration can ignore or lower such a change.
func (o *Observation) blinds(d edit.Description) string {
	switch {
	case o.reading().call.Prefix == "cloudtrail" && slices.ContainsFunc(d.Stated, narrowsTrail):
		return "narrows or moves the trail that driftledger reads"
	case stopsTrail(&o.reading().call):
		return "stops the trail that driftledger reads"
	case o.Guarded && !o.Installs && slices.ContainsFunc(d.Edits, func(e edit.Edit) bool { return e.Attribute() != "tags" }):
		return "changes driftledger's own deployment"
	}
	return ""
}

func narrowsTrail(e edit.Edit) bool {
	switch e.Setting {
	case edit.ManagementWrites:
		return true
	case "s3_bucket_name", "s3_key_prefix":
		return e.Op == edit.Set && e.Old != "" && !e.AsInState()
	}
	return shrinksTrail(e)
}

// shrinksTrail reports an edit that takes regions, accounts or global services from a trail that had them.
func shrinksTrail(e edit.Edit) bool {
	switch e.Setting {
	case "is_multi_region_trail", "is_organization_trail", "include_global_service_events":
		return e.Value == "false" && e.Old == "true"
	}
	return false
}

// knownToNarrow reports whether a state from before a call shows that its trail logged writes that it no longer will.
// A new trail has no such state, so the apply that makes one and gives it selectors is not taken to narrow it.
func knownToNarrow(in edit.Input, d edit.Description) bool {
	hasEarlierState := in.Call.Prefix == "cloudtrail" && in.Holder != nil && !in.Later
	return hasEarlierState && slices.ContainsFunc(d.Stated, shrinksTrail) || trailWrites(in, d) == WritesDropped
}

// trailWrites says what a trail's new event selectors do to its management writes. It gives "" for any other call, and if that is not known.
func trailWrites(in edit.Input, d edit.Description) TrailWrites {
	switch {
	case in.Call.Prefix != "cloudtrail" || in.Call.Name != "PutEventSelectors" || in.Record.Cut || len(in.Record.Request) == 0:
		return ""
	case !slices.ContainsFunc(d.Stated, func(e edit.Edit) bool { return e.Setting == edit.ManagementWrites }):
		return WritesLogged
	case in.Holder == nil || in.Later:
		return ""
	}
	// With no selectors a trail logs every management event.
	unselected := in.Holder.Value("event_selector") == setting.Absent && in.Holder.Value("advanced_event_selector") == setting.Absent
	if unselected || in.Holder.SelectsWrites {
		return WritesDropped
	}
	return ""
}

func stopsTrail(call *catalog.Call) bool {
	return call.Prefix == "cloudtrail" && (call.Name == "StopLogging" || call.Name == "DeleteTrail")
}

// cutsTrail reports a call that opens a finding even if it is governed: some or all changes after it would go unseen.
func (out *Verdict) cutsTrail() bool {
	return out.narrowing || stopsTrail(&out.Observation.reading().call)
}

// tampersThroughStackSet reports a call that opens a finding even if the configuration trusts StackSets:
// one that changes the deployment, and does not build a forwarder as the module would.
func (out *Verdict) tampersThroughStackSet() bool {
	o := out.Observation
	return o.Guarded && !o.Installs && underStackSetRole(o.Record)
}
