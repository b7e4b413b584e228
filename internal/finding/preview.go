package finding

import (
	"cmp"
	"slices"

	"github.com/driftledger/driftledger/internal/change/edit"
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
		if m, ok := s.manager(f); ok {
			v.Address = p.Follow(m.Address)
		}
		var r settingReading
		if s.Holder.Identity != "" {
			r = event.read(&s, f)
		}
		if !v.Unseen {
			v.Current, v.Restored = cmp.Or(r.current, s.Current), r.matches && r.current.Equals(s.Wanted.Value)
		}
		v.Fate, v.Planned = v.foresee(p, r, u.adopts(entry, event, s))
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
func (v SettingPreview) foresee(p plan.Proposal, r settingReading, adopted bool) (Fate, setting.Value) {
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

// MadeBy gives the alert of the change that last wrote a setting, or nil.
func (u Unreconciled) MadeBy(s Setting) *Alert {
	if i := slices.IndexFunc(u.Entries, func(e *Entry) bool { return e.Position == s.Written }); i >= 0 {
		return u.Entries[i].Alert()
	}
	return nil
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
