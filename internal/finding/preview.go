package finding

import (
	"cmp"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/change/edit"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/terraform/plan"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// Fate is what an apply would do to drift.
type Fate string

// The fates.
const (
	Overwrites Fate = "overwrites"
	Keeps      Fate = "keeps" // the code now has the value
	Leaves     Fate = "leaves"
)

// Unreconciled is a finding in progress, with what it takes to read a plan against it.
type Unreconciled struct {
	Finding  Finding
	Settings Settings
	// Tenures are those of the settings' holders, their wholes, and the wholes' other parts.
	Tenures []tenure.Tenure
	// Entries are the latest that put it out of line.
	Entries []*Entry
}

// SettingPreview is what an apply would do to one drifted setting.
type SettingPreview struct {
	Setting Setting
	Fate    Fate
	// Address is the code's for the instance that decides the setting, if one does.
	Address string
	// Current is the value in AWS, and Planned the one that the apply would leave.
	Current, Planned setting.Value
	// Unseen means that the plan was made before the setting was last changed.
	Unseen bool
	// Restored means that the plan found the wanted value in AWS again.
	Restored bool
	// Unrecorded means that the plan found a value that is neither the finding's nor the wanted one.
	Unrecorded bool

	// family holds the code's addresses for the resource and its parts.
	family []string
}

// Preview says what applying a plan would do to each drifted setting. It reads the plan as the fold
// would if it were evidence, and alters nothing.
func (u Unreconciled) Preview(p plan.Proposal) []SettingPreview {
	observations := map[string]*plan.Observation{}
	for _, t := range u.Tenures {
		observations[t.Address] = p.Observations[p.Follow(t.Address)]
	}
	entry := PlanEntry(Subject{}, p.Summary, u.Tenures, observations)
	event, _ := entry.Event.(*PlanEvent)
	var family []string
	for _, in := range event.Instances {
		family = append(family, p.Follow(in.Address))
	}

	var previews []SettingPreview
	for _, s := range u.drifted() {
		v := SettingPreview{Setting: s, Current: s.Current, Unseen: s.Written.Time().After(p.Time), family: family}
		f := familyOf(s.Holder, event.candidates())
		v.Address = u.addressIn(p, s)
		m, managed := s.manager(f)
		if managed {
			v.Address = p.Follow(m.Address)
		}
		var r shown
		if s.Holder.Identity != "" {
			r = event.read(&s, f)
		}
		if managed && p.Destroys(v.Address) { // the fold takes no value from what is to be destroyed
			r.current = event.current(&s, f, m)
		}
		if !v.Unseen {
			v.Current, v.Restored = cmp.Or(r.current, s.Current), r.matches && r.current.Equals(s.Wanted.Value)
			v.Unrecorded = r.current.Differs(s.Current) && !r.current.Equals(s.Wanted.Value)
		}
		v.Fate, v.Planned = v.foresee(p, r, u.adopts(entry, event, s))
		if v.Fate != Overwrites && !v.Current.Equals(s.Wanted.Value) {
			v.Fate, v.Planned = v.afterNewInstances(p, f.Whole.Claim, r.recoded || managed && m.IsPart())
		}
		if v.Fate == Keeps {
			v.Current = v.Planned // a plan that was not refreshed has an older value
		}
		previews = append(previews, v)
	}
	return previews
}

// drifted lists the settings that keep the finding open. Where the ledger has yet to work them out, one stands for any.
func (u Unreconciled) drifted() []Setting {
	drifted := slices.DeleteFunc(slices.Clone(u.Settings.List), func(s Setting) bool { return s.Standing != Drifted })
	if len(drifted) == 0 {
		return []Setting{{Path: edit.Unlisted, Standing: Drifted}}
	}
	return drifted
}

// addressIn gives the code's address for a setting's holder. Of a resource that two states hold, only the plan knows it.
func (u Unreconciled) addressIn(p plan.Proposal, s Setting) string {
	r := u.Finding.Resource
	switch {
	case s.Holder.State == p.State:
		return p.Follow(s.Holder.Address)
	case r.State == p.State:
		return p.Follow(r.Address)
	}
	return p.AddressOf(r.ID, r.ARN)
}

// adopts reports whether the fold would end a setting's drift as adopted, were the plan evidence.
func (u Unreconciled) adopts(e *Entry, p *PlanEvent, s Setting) bool {
	// What is inside a deleted resource goes with it, so the deletion decides.
	for _, other := range u.Settings.List {
		if other.Standing == Drifted && other.Path == edit.Whole && other.Current == setting.Absent && s.within(other.Part) {
			s = other
		}
	}
	s.Written = "" // a preview need not doubt a plan of the very second of the call
	alone := Settings{List: []Setting{s}}
	return alone.applyPlan(e, p).closing.how == Adopted
}

// foresee gives the setting's fate, and the value that it would be left with.
func (v SettingPreview) foresee(p plan.Proposal, r shown, adopted bool) (Fate, setting.Value) {
	o := p.Observations[v.Address]
	undone := o != nil && slices.ContainsFunc(o.Undoes, func(path string) bool { return v.Explains(v.Address, path) })
	switch {
	case r.differs && !undone && r.wanted.Equals(v.Setting.Current):
		return Keeps, r.wanted // the plan has not seen the change, but would make the same one
	case o != nil && o.Gone && v.Setting.Path == edit.Whole:
		return Overwrites, setting.Present
	case r.differs:
		return Overwrites, r.wanted
	case undone, o != nil && o.Gone, r.recoded && v.Setting.Current == setting.Absent:
		return Overwrites, setting.Unknown
	case !v.Unseen && (adopted || r.recoded || r.matches && !v.Restored): // a secret can match, though it cannot be shown
		return Keeps, v.Current
	case p.Destroys(v.Address):
		return Overwrites, setting.Unknown
	}
	return Leaves, v.Current
}

// afterNewInstances gives the setting's fate and value once the plan has made or imported its new instances.
// The whole may be nil. hasInstance means that the code has an instance for this very part.
func (v SettingPreview) afterNewInstances(p plan.Proposal, whole *ownership.Claim, hasInstance bool) (Fate, setting.Value) {
	fate, planned := v.Fate, v.Planned
	for _, n := range p.NewInstances {
		holding, held := n.Values.Holder(n.Type, v.Setting.Path)
		if !held || whole == nil || !v.Setting.decidedBy(n, holding, whole) {
			continue
		}
		m := ownership.Manager{Candidate: ownership.Candidate{Claim: &ownership.Claim{Type: n.Type}}, Holding: holding, Path: v.Setting.Path}
		value := setting.Normal(n.Type, m.Path, n.Values.Get(n.Type, m.Path))
		if m.ListsRuleIDs() {
			value = n.Values.Get(n.Type, v.Setting.Alias)
			if !setting.Under(v.Setting.Alias, "rule") && !hasInstance {
				value = setting.Absent // the code has no instance to take the rule's id from
			}
		}
		// Of some parts, one side knows only that they exist.
		bothExist := value != setting.Absent && v.Current != setting.Absent && (value == setting.Present || v.Current == setting.Present)
		switch {
		case value.Equals(v.Current):
			fate, planned = Keeps, value
		case value == setting.Unknown && holding.Exclusive && v.Current != setting.Absent && !hasInstance:
			return Overwrites, value // it removes all that it does not list, and is not known to list this
		case bothExist, value == setting.Unknown && setting.Shared(m.Path):
		case value.Differs(v.Current), value == setting.Absent, !setting.Shared(m.Path):
			return Overwrites, value
		}
	}
	return fate, planned
}

// decidedBy reports whether a new instance, which holds a setting of this path, is of this setting's whole.
func (s *Setting) decidedBy(n plan.NewInstance, holding setting.Holding, whole *ownership.Claim) bool {
	if !n.RefersTo(whole.ID, whole.ARN) && !n.RefersTo(whole.Names...) {
		return false
	}
	if !setting.Shared(s.Path) {
		return n.Type == whole.Type+"_"+setting.Attribute(s.Path) || n.Type == s.Forecast.Step.Import.Type
	}
	// A role, a user and a group can share a name.
	namesake := strings.HasPrefix(whole.Type, "aws_iam_") && !strings.HasPrefix(n.Type, whole.Type+"_")
	return !namesake && (holding.Exclusive || holding.Argument == "")
}

// Explains reports whether the setting accounts for a change that a plan found at an address of the code.
// The path is edit.Whole if the plan found the resource deleted.
func (v SettingPreview) Explains(address, path string) bool {
	s, own, related := v.Setting, address == v.Address, slices.Contains(v.family, address)
	switch {
	case s.Path == edit.Whole && s.Part == "":
		return own || related
	case path == edit.Whole, s.Path == edit.Whole, s.Path == edit.Unlisted, s.Unmapped && v.Fate != Keeps:
		return own
	case own && s.Holder.IsSetting && !setting.Shared(path):
		return true // the instance is there only for this setting, whose content its arguments spell out
	case (own || related) && IsPart(path) && IsPart(s.Path) && !setting.Shared(path):
		// A resource that lists all of a whole's parts has its own name for the list.
		return keyOf(path) == keyOf(s.Path) || keyOf(path) == keyOf(s.Alias)
	case !own && (!related || !setting.Shared(path)):
		return false
	}
	return s.overlaps(&Write{Part: s.Part, Path: path}) || s.unplaced() && setting.Attribute(path) == setting.Attribute(s.Path)
}

// MadeBy gives the alert of the change that gave a setting its current value. It is nil if no record shows that value being set.
func (u Unreconciled) MadeBy(v SettingPreview) *Alert {
	s := v.Setting
	i := slices.IndexFunc(u.Entries, func(e *Entry) bool { return e.Position == s.Written })
	if i < 0 || v.Current.Differs(s.Current) {
		return nil
	}
	// A submitted plan may since have given the setting the value that it found.
	written := s.Current
	for _, w := range u.Entries[i].Writes() {
		if s.is(&w) {
			written = w.Value
		}
	}
	if written.Differs(v.Current) {
		return nil
	}
	return u.Entries[i].Alert()
}

// Excused reports whether calls that need no finding, such as automation's, account for all that a plan
// found changed. The calls are those of the resource's history since the drift's Since, in order.
func Excused(calls []*Entry, drift *Entry) bool {
	event, ok := drift.Event.(*PlanDriftEvent)
	if !ok || len(event.Writes) == 0 {
		return false
	}
	var settings Settings
	for _, call := range calls {
		settings.applyCalls([]*Entry{call})
	}
	// Drift that a call made is no excuse: its finding may have been closed by hand.
	settings.forget(func(s *Setting) bool { return !s.Excused })
	return len(settings.applyPlanDrift(drift, event).drifted) == 0
}
