package finding

import (
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/change/edit"
	"github.com/driftledger/driftledger/internal/change/forecast"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// A reading goes through the fold as a plan does. This file holds where the two differ.

// Propagation is how long after a call AWS may still give a reader the value from before it.
const Propagation = 15 * time.Second

// mayPredate reports whether evidence may show a setting as it was before the call that last wrote it.
func (p *PlanEvent) mayPredate(s *Setting, e *Entry) bool {
	return s.writtenInSecondOf(e) || p.Plan.IsReading() && s.writtenJustBefore(e)
}

func (s *Setting) writtenJustBefore(reading *Entry) bool {
	return s.Written.isCall() && reading.Time.Sub(s.Written.Time()) < Propagation
}

// distrustCode takes from what a reading shows of a setting all that rests on the code alone, which may be a working
// copy. The setting is in line if AWS has the value that was wanted, or one that the state and the code agree on.
func (p *PlanEvent) distrustCode(r shown, s *Setting, f ownership.Family, e *Entry) shown {
	decider, path := f.Holder, ""
	m, managed := s.manager(f)
	if managed {
		decider, path = m.Candidate, m.Argument
	}
	o := p.observation(decider)
	if o.Observation == nil {
		return shown{}
	}
	if managed && setting.Under(s.Path, "tags") {
		path = s.Path
	}
	asInState := !slices.ContainsFunc(o.Drifted, func(argument string) bool { return path == "" || setting.Under(path, argument) })
	switch {
	case !o.Evaluated(path), p.Partial && setting.Shared(s.Path):
		r.matches, r.forecast = false, forecast.Forecast{}
	case r.matches && !asInState:
		r.matches = false
		if managed && r.current.Differs(s.Wanted.Value) {
			r.forecast = forecast.Confirmed(m, r.current)
		}
	}
	r.wanted, r.recoded = setting.Unknown, false
	if r.current.Equals(s.Wanted.Value) {
		r.matches, r.differs = true, false
	}
	if r.matches && s.SeenDrifted.Second() == e.Position.Second() {
		return shown{} // another reading of this second says otherwise, and which came last is not known
	}
	return r
}

func (ss *Settings) markSeenDrifted(reading *Entry, writes []Write) {
	for s := range ss.outOfLine {
		if slices.ContainsFunc(writes, func(w Write) bool { return s.overlaps(&w) }) {
			s.SeenDrifted = reading.Position
		}
	}
}

func (d *PlanDriftEvent) byReading() bool { return !d.ReadAgainst.IsZero() }

// duringApply reports whether a reading's drift may be the work of an apply that has yet to write its state. Unlike a
// plan, a reading does not hold the state's lock.
func (ss *Settings) duringApply(e *Entry, d *PlanDriftEvent) bool {
	return d.byReading() && ss.Applied.After(d.ReadAgainst) && e.Time.Sub(ss.Applied) < tenure.LongestApply
}

// wasApplied reports whether a value is the last that the pipeline gave the setting. Code that would undo it is only behind.
func (s *Setting) wasApplied(value setting.Value) bool {
	return s.Standing == InLine && !s.Excused && s.Current.Equals(value) && s.Wanted.Value.Equals(value)
}

// rename gives Terraform's name to a drifted setting that had only the API's, if one of a reading's writes has the very
// value that the call gave it. Neither side may have that value twice, and it must be one that seldom comes by chance.
func (ss *Settings) rename(w *Write, all []Write) {
	common := []setting.Value{setting.Absent, setting.Present, setting.Of("true"), setting.Of("false"), setting.Of("0")}
	var unmapped []*Setting
	for s := range ss.outOfLine {
		if s.Unmapped && s.Current == w.Value {
			unmapped = append(unmapped, s)
		}
	}
	twice := slices.ContainsFunc(all, func(other Write) bool { return other.Value == w.Value && other.Path != w.Path })
	if len(unmapped) == 1 && !twice && w.Value.Comparable() && !slices.Contains(common, w.Value) && ss.find(w) == nil {
		s := unmapped[0]
		s.Part, s.Path, s.Alias, s.Unmapped, s.Expectation = w.Part, w.Path, "", false, *w.Expected
	}
}

// noteReading keeps what a reading found, unless it came too soon after a change to be believed.
func (f *Finding) noteReading(e *Entry, p *PlanEvent) {
	if !p.Plan.IsReading() || len(p.Instances) == 0 || f.Changes > 0 && e.Time.Sub(f.ChangedAt) < Propagation {
		return
	}
	found := []Difference{}
	for _, in := range p.Instances {
		for _, d := range (Observed{in.Observation}).Found(in.Claim) {
			d.Address = in.Address
			found = append(found, d)
		}
	}
	if len(found) == 0 && p.Partial {
		return // the drift may be in a part that was not read
	}
	found = found[:min(len(found), edit.MaxEdits)]
	if f.Reading == nil || !slices.Equal(f.Reading.Differences, found) {
		f.Reading = &Reading{Time: e.Time, Differences: found}
	}
}
