// Package forecast says what the next apply will do about a change, and what a person should do.
// A forecast is advice: it never closes a finding.
package forecast

import (
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/edit"
	"github.com/driftledger/driftledger/internal/change/importid"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/terraform"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// NextApply is what the next apply will do about a change.
type NextApply string

// The forecasts.
const (
	Reverts   NextApply = "reverts"
	Recreates NextApply = "recreates"
	Replaces  NextApply = "replaces" // it undoes it by destroying the resource
	Fails     NextApply = "fails"    // it tries, and AWS refuses
	Blind     NextApply = "blind"    // no plan will undo it
	Unknown   NextApply = "unknown"
)

// Concern ranks forecasts by how much the owner needs to hear of them.
func (n NextApply) Concern() int {
	return slices.Index([]NextApply{Reverts, Recreates, Unknown, Blind, Fails, Replaces}, n)
}

// Overwrites reports whether the next apply sets out to undo the change.
func (n NextApply) Overwrites() bool { return n != Blind && n != Unknown && n != "" }

// Forecast is about one setting.
type Forecast struct {
	Next NextApply `json:"next"`
	Step Step      `json:"step,omitzero"`
}

// Concern ranks the forecasts of one resource's settings. That of a change which the code has taken in is of the least.
func (f Forecast) Concern() int {
	if f.Step.Action.Adopts() {
		return -1
	}
	return f.Next.Concern()
}

// Input is one call on one resource, as it was joined. Its Holder is nil if no state has the resource.
type Input struct {
	edit.Input
	Match  ownership.Match
	Family ownership.Family
}

// Of forecasts one of the call's edits.
func Of(in Input, e edit.Edit) Forecast {
	f := in.foresee(e)
	if in.Match == ownership.Probable && f.Next != Blind { // the state may be of a namesake in another account
		f.Next, f.Step.Action = Unknown, RunPlan
	}
	if f.Step.Action == ImportIt && in.Holder != nil {
		f.Step.Address = in.Holder.Address
	}
	return f
}

func (in Input) foresee(e edit.Edit) Forecast {
	deleted := e.Setting == edit.Whole && e.Op == edit.Remove
	switch h := in.Holder; {
	case in.Match == ownership.Ambiguous:
		return Forecast{Unknown, Step{Action: PlanEachState}}
	case h == nil && deleted, in.OnChild(e) && deleted && !makes(h.Type, in.Call):
		return Forecast{Blind, Step{Action: WriteInCode}}
	case h == nil && e.Attribute() == "records":
		return importing(importid.Part(in.Target.Ref, in.Call, e))
	case h == nil:
		return importing(importid.Resource(in.Target.Ref, in.Call))
	case h.Deposed, e.Setting == edit.Unlisted && e.Op != edit.Add:
		return in.unknown()
	case in.OnChild(e):
		return in.ofChild(e)
	case deleted && in.Match != ownership.ByParent:
		return Missing(h)
	case terraform.IsCloudControl(h.Type): // the catalog has none of its arguments
		return in.unknown()
	}
	m, ok := in.Family.Manager(e.Setting)
	if !ok {
		return in.ofUnmanagedSetting(e)
	}
	f := OfSetting(in.Family, m, e.Result)
	switch {
	case f.Next.Overwrites() && in.Deferred():
		f.Next, f.Step.Action = Unknown, AwaitWindow
	case f.Next.Overwrites() && in.Later && m.Intent().Value == setting.Unknown && m.Value().Equals(setting.Normal(m.Type, m.Path, e.Result)):
		// The only state is from after the call, and has its value. That may be the code's, or a refresh's.
		f.Next, f.Step.Action = Unknown, RunPlan
	case f.Next.Overwrites() && e.Op == edit.Remove && e.All && in.OnPart() && m.Claim == in.Holder:
		return Missing(m.Claim)
	case f.Step.Action == SetInCode && e.Op != edit.Remove:
		// The provider prefers a resource of the part's own to an argument of the whole.
		if part := importid.Part(in.Target.Ref, in.Call, e); part.ID != "" || setting.Shared(e.Setting) {
			return importing(part)
		}
	}
	return f
}

// Deleted is the forecast for an instance whose resource is gone.
func Deleted(address string) Forecast {
	return Forecast{Recreates, Step{Action: ApplyToRestore, Address: address}}
}

// Missing is Deleted, unless the code no longer has the instance. Its block may only have been renamed, so an apply may yet make it again.
func Missing(c *ownership.Claim) Forecast {
	if c.Unwanted {
		return Forecast{Unknown, Step{Action: ConfirmRemoval, Address: c.Address}}
	}
	return Deleted(c.Address)
}

func importing(i importid.Import) Forecast {
	return Forecast{Blind, Step{Action: ImportIt, Import: i}}
}

func (in Input) unknown() Forecast {
	return Forecast{Unknown, Step{Action: RunPlan, Address: in.Holder.Address}}
}

// ofChild forecasts an edit to a resource of its own, of which state holds only the parent.
func (in Input) ofChild(e edit.Edit) Forecast {
	if in.Holder.Made(in.Target.Ref) {
		return in.ofMade(e)
	}
	if e.Op != edit.Add && makes(in.Holder.Type, in.Call) {
		return in.unknown() // the parent may have it as a block
	}
	if f, ok := in.byAuthority(e); ok {
		return f
	}
	return importing(importid.Resource(in.Target.Ref, in.Call))
}

// ofMade forecasts an edit to what AWS made for the holder. That is never to be imported, but a rule or
// a route that was added to it can be.
func (in Input) ofMade(e edit.Edit) Forecast {
	if e.Op == edit.Add && setting.Shared(e.Setting) {
		return importing(importid.Part(in.Target.Ref, in.Call, e))
	}
	return in.unknown() // the holder may have an argument for it, as an instance has volume_tags
}

// ofUnmanagedSetting forecasts an edit that is no argument of any instance, by which types make its call.
func (in Input) ofUnmanagedSetting(e edit.Edit) Forecast {
	h := in.Holder
	if f, ok := in.byAuthority(e); ok {
		return f
	}
	if lists := in.Family.RuleLists(e.Setting); len(lists) > 0 {
		f := OfSetting(in.Family, lists[0], setting.Unknown)
		if f.Next != OfSetting(in.Family, lists[len(lists)-1], setting.Unknown).Next {
			return in.unknown()
		}
		return f
	}
	switch {
	case in.IsHoldersJob(e) && e.Op == edit.Remove:
		return Missing(h)
	case in.IsHoldersJob(e) && len(h.IgnoredPaths()) == 0:
		return Forecast{Reverts, Step{Action: ApplyToUndo, Address: h.Address}}
	case e.Setting == "state" && (in.Call.Verb == "Start" || in.Call.Verb == "Stop"): // it was started or stopped
		return Forecast{Blind, Step{Action: UndoByHand}}
	case e.Attribute() == "version" && e.Key() != "": // a version other than the current one
		return Forecast{Blind, Step{Action: UndoByHand}}
	case in.OnPart(), makes(h.Type, in.Call) && !in.addsPart(e), len(in.Call.TerraformTypes) == 0 && e.Op != edit.Add:
		return in.unknown()
	}
	// Only other types have a say in it.
	if part := importid.Part(in.Target.Ref, in.Call, e); e.Op == edit.Add || e.Op == edit.Set && part.Type != "" {
		return importing(part)
	}
	return Forecast{Blind, Step{Action: UndoByHand}}
}

// byAuthority finds another instance that says all that the holder may have of what the edit touched.
func (in Input) byAuthority(e edit.Edit) (Forecast, bool) {
	for part := range in.Family.Parts {
		wholePolicy := e.Attribute() == "policy" && (part.Type == "aws_sns_topic_policy" || part.Type == "aws_sqs_queue_policy")
		exclusive := strings.HasSuffix(part.Type, "_exclusive") && makes(part.Type, in.Call) && !setting.Shared(e.Setting)
		if (wholePolicy || exclusive) && len(part.IgnoredPaths()) == 0 {
			return Forecast{Reverts, Step{Action: ApplyToUndo, Address: part.Address}}, true
		}
	}
	return Forecast{}, false
}

// OnChild reports whether an edit is to a resource of its own, of which state holds only the parent,
// and is to no argument of that parent.
func (in Input) OnChild(e edit.Edit) bool {
	if in.Match != ownership.ByParent {
		return false
	}
	if child, ok := in.Holder.Child(in.Target.Ref); ok {
		return !child.Shares(e.Setting)
	}
	return in.Target.Parent != nil && !in.Holder.Named(in.Target.Ref)
}

// OnPart reports whether the holder is one part or setting of the call's target, or of the account.
func (in Input) OnPart() bool {
	h := in.Holder
	return h != nil && in.Match != ownership.ByParent &&
		(len(h.Wholes) > 0 && !h.Named(in.Target.Ref) || h.ARN == "" && in.Target.Name == h.Account)
}

// IsHoldersJob reports whether the holder is there only to hold what the edit touched, as a bucket's lifecycle
// configuration is. A rule or a target that the holder is not may come in the same call.
func (in Input) IsHoldersJob(e edit.Edit) bool {
	return in.OnPart() && e.Setting != edit.Unlisted && !setting.Shared(e.Setting) && e.Attribute() != "tags" &&
		(e.All || e.Key() != "" || e.Op != edit.Set || strings.Contains(in.Holder.Type, e.Attribute()))
}

// addsPart reports whether the edit adds what a type other than the holder's is for. A role's type
// makes such calls too, but only to clear the way for its own deletion.
func (in Input) addsPart(e edit.Edit) bool {
	return (e.Op == edit.Add || e.Key() != "") && in.Match == ownership.ByParent
}

// makes reports whether Terraform makes a call for a type.
func makes(typ string, call catalog.Call) bool {
	return slices.ContainsFunc(call.TerraformTypes, func(c catalog.Caller) bool { return c.Type == typ })
}
