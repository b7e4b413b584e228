package finding

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/edit"
	"github.com/driftledger/driftledger/internal/change/forecast"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/terraform/plan"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// shown is what some evidence shows of one setting at one time. A plan gives one, and so does a reading.
type shown struct {
	current, wanted setting.Value
	// matches means that the two are known to be equal, even if neither can be shown.
	matches bool
	// differs means that they are known not to be.
	differs bool
	// recoded means that the code has changed in a way that leaves what it wants unknown.
	recoded bool
	// discarded means that the code has let go of a part which is still there, and is not known to be as it was wanted.
	discarded bool
	forecast  forecast.Forecast
}

// take notes what some evidence shows, and reports whether the setting is then in line.
func (s *Setting) take(r shown, e *Entry) bool {
	if s.Deferred && !r.differs && !r.current.Differs(s.Wanted.Value) {
		return false // the write has yet to take effect
	}
	s.Deferred, s.Current = false, cmp.Or(r.current, s.Current)
	switch {
	case r.matches:
		s.Current = cmp.Or(r.current, setting.Opaque(string(e.Position)))
		s.Wanted = Wanted{s.Current, e.Time}
	case r.recoded:
		s.Wanted, s.Intent = Wanted{}, setting.Intent{}
	case r.wanted != setting.Unknown:
		s.Wanted = Wanted{r.wanted, e.Time}
	}
	if r.forecast.Next != "" {
		s.reforecast(r.forecast)
	}
	if s.Standing == Dismissed && (r.differs || r.discarded || r.current.Differs(s.Wanted.Value)) {
		s.Standing = Drifted
	}
	return !r.differs && s.agrees()
}

// writtenInSecondOf reports whether a plan may have read the setting just before the call that last wrote it.
func (s *Setting) writtenInSecondOf(plan *Entry) bool {
	return s.Written.isCall() && s.Written.Second() == plan.Position.Second()
}

// applyPlan takes in a plan's observations.
func (ss *Settings) applyPlan(e *Entry, p *PlanEvent) (out outcome) {
	closed := func(how How, address string) {
		evidence := fmt.Sprintf("the plan of %s at %s", p.Plan.State, e.Time.UTC().Format(time.RFC3339))
		if p.Plan.IsReading() {
			evidence = fmt.Sprintf("the reading of %s at %s", address, e.Time.UTC().Format(time.RFC3339))
		}
		out.closing = closing{how, evidence, AfterCallsOf(e.Time, address)}
	}
	candidates := p.candidates()
	for i := range ss.List {
		s := &ss.List[i]
		if s.Holder.Identity == "" || s.Dropped || p.mayPredate(s, e) {
			continue
		}
		how, before, family := PlanClean, *s, familyOf(s.Holder, candidates)
		r := p.read(s, family)
		if p.Plan.IsReading() {
			how, r = Reverted, p.distrustCode(r, s, family, e)
		} else if family.Whole.Claim != nil {
			s.Awaited = s.Awaited && p.wouldMake(s, family.Whole.Claim)
		}
		if s.Standing == InLine {
			if !r.differs || !r.current.Differs(s.Current) && !r.recoded {
				continue
			}
			s.Standing = Drifted // before its finding could close, it has changed again with no record, or the code has
		}
		if r.matches && (r.current.Differs(before.Wanted.Value) || r.current.Equals(before.Current) && !before.Rewritten) {
			how = Adopted
		}
		if !s.take(r, e) {
			continue
		}
		if s.Standing == Drifted {
			closed(how, s.Holder.Address)
		}
		s.settle(e.Time)
	}
	for _, d := range p.Departures {
		if ss.applyDeparture(d, slices.Concat(candidates, p.Elsewhere), e.Time) {
			closed(Adopted, d.Address)
		}
	}
	return out
}

func (p *PlanEvent) candidates() []ownership.Candidate {
	candidates := make([]ownership.Candidate, len(p.Instances))
	for i, in := range p.Instances {
		candidates[i] = in.Candidate
	}
	return candidates
}

// observation gives what the plan says of an instance.
func (p *PlanEvent) observation(c ownership.Candidate) Observed {
	if i := slices.IndexFunc(p.Instances, func(in PlannedInstance) bool { return c.Claim != nil && in.Claim == c.Claim }); i >= 0 {
		return Observed{p.Instances[i].Observation}
	}
	return Observed{}
}

// read gives what the plan shows of a setting.
func (p *PlanEvent) read(s *Setting, f ownership.Family) shown {
	if !s.Holder.IsSetting && p.wouldMake(s, f.Whole.Claim) {
		return shown{recoded: true, differs: s.Current == setting.Absent}
	}
	if m, ok := s.manager(f); ok {
		return p.readManaged(s, f, m)
	}
	o := p.observation(f.Holder)
	switch lists := f.RuleLists(s.Path); {
	case o.Observation == nil || s.Path == edit.Unlisted:
		return shown{}
	case len(lists) > 0:
		return shown{matches: !slices.ContainsFunc(lists, func(m ownership.Manager) bool { return !o.Compares(m) || o.changes(m) })}
	case !s.Holder.IsSetting:
		return shown{}
	case o.Gone, o.Action == plan.Create && s.deleted(): // once a refresh has taken it out of the state, it is only to be made
		return shown{current: setting.Absent, differs: true, forecast: forecast.Deleted(f.Holder.Address)}
	}
	// The setting is all that the instance is for, so the plan must find nothing amiss with any of it.
	return shown{matches: o.Action == plan.NoOp && len(o.Drifted) == 0 && (len(f.Holder.IgnoredPaths()) == 0 || s.Path == edit.Whole)}
}

// wouldMake reports whether the plan would make an instance of its own for a part of a whole, which may be nil.
func (p *PlanEvent) wouldMake(s *Setting, whole *ownership.Claim) bool {
	return whole != nil && slices.ContainsFunc(p.Plan.NewParts, func(part plan.NewPart) bool {
		names := func(name string) bool { return slices.Contains(part.Arguments, setting.Of(name)) }
		return part.Path == s.Path && (names(whole.ID) || names(whole.ARN) || slices.ContainsFunc(whole.Names, names))
	})
}

func (p *PlanEvent) readManaged(s *Setting, f ownership.Family, m ownership.Manager) (r shown) {
	o, treatment := p.observation(m.Candidate), m.Intent().Treatment
	if treatment == setting.Unread || setting.Under(s.Path, "tags") && m.Code == nil && p.Plan.IgnoresTags {
		return shown{}
	}
	r.current = p.current(s, f, m)
	attribute := m
	attribute.Path = setting.Attribute(s.Path)
	switch {
	case o.Action == plan.Destroy:
		r.current, r.discarded = setting.Unknown, m.IsPart() && !r.current.Equals(s.Wanted.Value)
	case o.changes(m):
		r.differs, r.wanted = true, o.Wanted(m)
		if !o.Gone || m.IsPart() || s.Part != "" {
			r.forecast = forecast.Undoing(m, cmp.Or(r.current, s.Current), r.wanted, slices.Contains(o.Replacing, attribute.Path))
		}
		if o.Gone && s.Part != "" {
			r.forecast = forecast.Deleted(m.Address)
		}
	case (s.unplaced() || r.current == setting.Unknown) && o.changes(attribute):
	case o.Compares(m):
		r.matches = true
	case treatment == setting.LeftToAWS && slices.Contains(o.Sets, m.Argument) && !m.Code.Mentions(m.Argument):
		r.recoded = true
	case r.current.Differs(s.Wanted.Value) && s.Forecast.Next != forecast.Blind:
		r.forecast = forecast.Unseen(m, r.current)
	}
	return r
}

// current gives the value that the plan's refresh found.
func (p *PlanEvent) current(s *Setting, f ownership.Family, m ownership.Manager) setting.Value {
	source, o := m, p.observation(m.Candidate)
	if o.Gone && (m.IsPart() || s.Part != "") {
		return setting.Absent
	}
	value := o.Current(m)
	if whole := p.observation(f.Whole); value == setting.Unknown && whole.Observation != nil && setting.Shared(s.Path) {
		source, o = ownership.Manager{Candidate: f.Whole, Path: s.Path}, whole
		value = o.Current(source)
	}
	// A part that a call added, and that the plan seems to lack, may be there under another spelling.
	attribute := setting.Attribute(s.Path)
	if value == setting.Absent && s.Current != setting.Absent && IsPart(s.Path) && !source.Exclusive &&
		(slices.Contains(o.Changed, attribute) || slices.Contains(o.Drifted, attribute) && (!o.Compares(m) || !o.Evaluated(attribute))) {
		return setting.Unknown
	}
	return value
}

// Current gives the value that the plan found in AWS.
func (o Observed) Current(m ownership.Manager) setting.Value {
	if o.Action == plan.Create || o.Valueless {
		return setting.Unknown
	}
	return setting.Normal(m.Type, m.Path, o.Before.Get(m.Type, m.Path))
}

// Wanted gives the value that an apply would leave.
func (o Observed) Wanted(m ownership.Manager) setting.Value {
	if o.Action == plan.NoOp {
		return o.Current(m)
	}
	return setting.Normal(m.Type, m.Path, o.After.Get(m.Type, m.Path))
}

// changes reports whether the plan would alter a setting.
func (o Observed) changes(m ownership.Manager) bool {
	before, after := o.Current(m), o.Wanted(m)
	switch {
	case o.Action == plan.NoOp:
		return false
	case o.Action == plan.Create:
		return true
	case before.Comparable() && after.Comparable():
		return before != after
	case m.IsPart() || m.Exclusive:
		return true
	}
	return slices.Contains(o.Changed, setting.Attribute(m.Argument))
}

// Confirms reports whether the plan shows the value that a setting has in AWS to be the code's.
func (o Observed) Confirms(m ownership.Manager) bool {
	return o.Action != plan.Destroy && o.Current(m).Comparable() && !o.changes(m) && o.Compares(m)
}

// Compares reports whether the plan is known to have compared a setting with the code. Only then does
// having nothing to do show that they are equal: a plan is also clean when it is blind.
func (o Observed) Compares(m ownership.Manager) bool {
	attribute := setting.Attribute(m.Argument)
	if constant, ok := o.Constants[m.Path]; ok && constant.Comparable() && o.Current(m).Comparable() {
		return setting.Normal(m.Type, m.Path, constant) == o.Current(m)
	}
	switch m.Intent().Treatment {
	case setting.Enforced:
		// The plan may be of later code than was read, which has dropped the argument.
		a, _ := catalog.TerraformArgument(m.Type, attribute)
		dropped := o.Sets != nil && a.Omitted == catalog.Kept && a.Form != catalog.Block && a.Form != catalog.Blocks &&
			!m.Exclusive && !setting.Shared(m.Path) && !slices.Contains(o.Sets, attribute)
		return !dropped
	case setting.Undecided:
		return o.Valueless && m.Code == nil && (m.IsPart() || slices.Contains(o.Sets, attribute))
	default:
		return false
	}
}

// applyPlanDrift puts out of line what a plan found changed, unless a call accounts for it.
func (ss *Settings) applyPlanDrift(e *Entry, d *PlanDriftEvent) (out outcome) {
	if ss.duringApply(e, d) {
		return out
	}
	for i := range d.Adopted {
		if s := ss.findOrAdd(&d.Adopted[i]); s.Standing == InLine && !s.writtenInSecondOf(e) {
			s.Current, s.Written, s.Wanted = d.Adopted[i].Value, e.Position, Wanted{d.Adopted[i].Value, e.Time}
		}
	}
	for i := range d.Writes {
		w := &d.Writes[i]
		if d.byReading() {
			ss.rename(w, d.Writes)
		}
		explains := func(s Setting) bool {
			gone := s.Path == edit.Whole && s.within(w.Part) && (s.Standing == Drifted || s.Standing == Dismissed && s.Current == setting.Absent)
			governed := s.Excused || w.Absorbed && s.Standing == InLine
			excused := governed && s.Written >= At(d.Since) && (s.Unmapped || s.overlaps(w) && !s.Current.Differs(w.Value))
			misread := s.writtenInSecondOf(e) || d.byReading() && (s.writtenJustBefore(e) || s.wasApplied(w.Value))
			return gone || s.overlaps(w) && (s.Standing == Drifted || misread) || excused
		}
		if slices.ContainsFunc(ss.List, explains) {
			continue
		}
		s := ss.findOrAdd(w)
		s.Current, s.Written, s.Excused = w.Value, e.Position, false
		s.expect(w.Expected, w.Expected.Wanted)
		out.drifted = []Position{e.Position}
	}
	if d.byReading() {
		ss.markSeenDrifted(e, d.Writes)
	}
	return out
}
