package finding

import (
	"fmt"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/change/edit"
	"github.com/driftledger/driftledger/internal/change/forecast"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// move is an instance's going to another address or state.
type move struct {
	from  Holder
	to    ownership.Candidate
	owner string
}

// applyVersion takes in a state version. It shows what is wanted, where the code agrees with it, and
// where each resource now is. It does not show current values: it may have been read from AWS before
// a call that it was written after.
func (ss *Settings) applyVersion(e *Entry, v *VersionEvent) (out outcome) {
	for s := range ss.outOfLine {
		family := v.familyOf(s.Holder)
		if to := family.Holder; to.Claim != nil && (to.State != s.Holder.State || to.Address != s.Holder.Address) {
			out.moves = append(out.moves, move{s.Holder, to, v.Owners[to.State]})
			if s.Forecast.Step.Address == s.Holder.Address {
				s.Forecast.Step.Address = to.Address
			}
			s.Holder.State, s.Holder.Address = to.State, to.Address
		}
		// What is missing from AWS leaves its state at a refresh, and is still to be made again.
		s.Vacated = s.Holder.Address != "" && !s.Holder.IsSetting && !s.deleted() && family.Holder.Claim == nil && family.Whole.Claim == nil
		if to := family.Holder; s.Dropped && to.Claim != nil {
			if s.Standing == Drifted {
				out.closing = closing{Imported, fmt.Sprintf("%s in state %s", to.Address, to.State), e.Position}
			}
			s.Wanted.Value = s.Current
			s.settle(e.Time)
			continue
		}
		if to := family.Holder; v.altered[to] && s.deleted() && s.Holder.IsSetting && (to.Unwanted || s.Forecast.Step.Action == forecast.ConfirmRemoval) {
			s.Forecast = forecast.Missing(to.Claim) // its block has left the code, or is back
		}
		if whole := family.Whole; v.altered[whole] && whole.Code != nil {
			s.Awaited = whole.Code.Awaits(s.Path)
		}
		m, ok := s.manager(family)
		if !ok || !v.altered[m.Candidate] {
			continue
		}
		how := s.readVersion(family, m, e.Time)
		if !s.agrees() {
			continue
		}
		if s.Standing == Drifted {
			out.closing = closing{how, fmt.Sprintf("%s in state %s", m.Address, m.State), e.Position}
		}
		s.settle(e.Time)
	}
	for _, d := range v.Departures {
		how := Adopted
		if d.Replaced {
			how = Reapplied
		}
		if ss.applyDeparture(d, v.candidates, e.Time) {
			out.closing = closing{how, fmt.Sprintf("%s in state %s", d.Address, d.State), e.Position}
		}
	}
	return out
}

// familyOf finds a holder and its whole among the version's claims.
func (v *VersionEvent) familyOf(h Holder) ownership.Family {
	family := familyOf(h, slices.Concat(v.byIdentity[h.Identity], v.byIdentity[h.Whole]))
	family.Others = v.candidates
	return family
}

func (d Departure) isOf(h Holder) bool {
	return h.State == d.State && h.Address == d.Address && h.Identity == d.Identity
}

// applyDeparture takes in that an address no longer wants what it had, and reports whether that ended some drift.
func (ss *Settings) applyDeparture(d Departure, candidates []ownership.Candidate, at time.Time) (ended bool) {
	for s := range ss.outOfLine {
		if !d.isOf(s.Holder) || d.Replaced {
			continue
		}
		// A part's code goes with its whole to another state, even if the part is not there to move.
		d.MayHaveMoved = d.MayHaveMoved || s.Holder.isPart() && !onlyIn(d.State, s.Holder.Whole, candidates)
		switch {
		case !s.Holder.IsSetting:
		case d.MayHaveMoved:
			s.Wanted = Wanted{}
		case s.Current != setting.Absent:
			s.Wanted.Value, s.Forecast = setting.Absent, forecast.Forecast{Next: forecast.Unknown, Step: forecast.Step{Action: forecast.RunPlan, Address: d.Address}}
		case s.Path != edit.Whole: // remembered, since the state may have the part for a while yet
			ended, s.Wanted.Value = ended || s.Standing == Drifted, setting.Absent
			s.settle(at)
		}
	}
	// A resource that still exists may be on its way to another stack, whose code wants what it lacks.
	unwanted := func(s *Setting) bool {
		return d.isOf(s.Holder) && (d.Replaced || s.Holder.IsSetting || s.Path == edit.Whole)
	}
	return !d.MayHaveMoved && ss.forgetUnwanted(unwanted) || ended
}

func (h Holder) isPart() bool { return h.Whole != "" && h.Whole != h.Identity }

// onlyIn reports whether a state holds a resource, and no other does. A move writes its two states in either order.
func onlyIn(state string, resource ownership.Identity, candidates []ownership.Candidate) (held bool) {
	for _, c := range candidates {
		if c.Identity() != resource {
			continue
		}
		if c.State != state {
			return false
		}
		held = true
	}
	return held
}

// forgetUnwanted drops what AWS no longer has, of the settings that no code wants any more. It
// reports whether some of that was drifted.
func (ss *Settings) forgetUnwanted(unwanted func(*Setting) bool) (drifted bool) {
	for _, s := range slices.Clone(ss.List) {
		if s.Standing == InLine || s.Current != setting.Absent || s.Holder.Address == "" || !unwanted(&s) {
			continue
		}
		gone := func(other *Setting) bool {
			return other.Part == s.Part && other.Path == s.Path || s.Path == edit.Whole && other.within(s.Part)
		}
		drifted = ss.forget(gone) || drifted
	}
	return drifted
}

// familyOf finds a holder and its whole among some claims. While two states have one, it stays with its own.
func familyOf(h Holder, candidates []ownership.Candidate) ownership.Family {
	find := func(identity ownership.Identity) (found ownership.Candidate) {
		for _, c := range candidates {
			if identity != "" && c.Identity() == identity && (found.Claim == nil || c.State == h.State) {
				found = c
			}
		}
		return found
	}
	return ownership.Family{Holder: find(h.Identity), Whole: find(h.Whole), Others: candidates}
}

// manager finds the instance that now decides the setting. Its whole does not stand in for an instance
// that has left the state, since a refresh takes a deleted part out while the code still has it.
func (s *Setting) manager(f ownership.Family) (ownership.Manager, bool) {
	m, ok := f.Manager(s.Path)
	if setting.Shared(s.Path) {
		return m, ok && (m.IsPart() || !s.Holder.IsSetting)
	}
	return m, ok && m.Claim == f.Holder.Claim
}

// readVersion takes what a version shows of the setting, and says how it would have closed by that.
func (s *Setting) readVersion(f ownership.Family, m ownership.Manager, at time.Time) How {
	intent, how := m.Intent(), Adopted
	imported := m.IsPart() && !s.Holder.IsSetting
	switch {
	case imported:
		how = Imported
	case s.Wanted.Value == setting.Unknown && s.Rewritten:
		how = Reverted
	}
	agreed := m.Agreed()
	if s.unplaced() {
		m := ownership.Manager{Candidate: m.Candidate, Holding: m.Holding, Path: setting.Attribute(s.Path)}
		agreed = agreed && m.Agreed()
	}
	switch {
	case agreed || imported && intent.Value == setting.Unknown && !m.Unwanted:
		s.Wanted = Wanted{m.Value(), at}
	case m.AppliedValue().Differs(s.Wanted.Value):
		s.Wanted = Wanted{} // the code alone does not show the new value to be wanted, but it puts the old one in doubt
	}
	if intent != s.Intent && !s.Deferred {
		s.Intent = intent
		s.reforecast(forecast.OfSetting(f, m, s.Current))
	}
	return how
}

// unplaced reports a removed part that no state was seen to have. The call may spell it otherwise than
// Terraform does, so its absence from a state or a plan says nothing by itself.
func (s *Setting) unplaced() bool {
	return s.Wanted.Value == setting.Unknown && s.Current == setting.Absent && IsPart(s.Path)
}

// IsPart reports whether a setting is a rule, an attachment or the like, whose key is made up from its content.
func IsPart(path string) bool { return path[len(path)-1] == ']' && !setting.Under(path, "tags") }

// reforecast keeps advice that only the call could give, while the forecast stays the same. A plan shows a
// pending repair as still to be made, so that advice stays too.
func (s *Setting) reforecast(f forecast.Forecast) {
	if s.AwaitsRepair() {
		return
	}
	if f.Next != s.Forecast.Next || s.Forecast.Step.Action != forecast.ImportIt {
		s.Forecast = f
	}
}

// applyImport takes in the arrival in a state of the resource, or of the parts that one change made.
// A rule, a route or an attachment is left to its values, which the state's version shows.
func (ss *Settings) applyImport(e *Entry, i *ImportEvent) (out outcome) {
	imported := func(s *Setting) bool {
		return i.Of == "" || s.Written == i.Of && (!setting.Shared(s.Path) || s.Format1)
	}
	if ss.forget(imported) {
		out.closing = closing{Imported, i.Evidence, e.Position}
	}
	return out
}

// applyDrop takes in that no state holds the resource any more, though it still exists.
func (ss *Settings) applyDrop(e *Entry, d *DropEvent) (out outcome) {
	for i := range d.Writes {
		w := &d.Writes[i]
		s := ss.findOrAdd(w)
		s.Current, s.Written, s.Excused = w.Value, e.Position, false
		s.expect(w.Expected, w.Expected.Wanted)
		out.drifted = []Position{e.Position}
	}
	return out
}

// applyReplacement takes in that the pipeline has made another resource for the address.
func (ss *Settings) applyReplacement(e *Entry, r *ReplacementEvent) (out outcome) {
	if ss.forgetUnwanted(func(s *Setting) bool { return s.Holder.Identity == r.Replaced }) {
		out.closing = closing{Reapplied, r.EventID, e.Position}
	}
	return out
}
