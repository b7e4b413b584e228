package finding

import (
	"cmp"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/change/edit"
	"github.com/driftledger/driftledger/internal/change/forecast"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// outcome is what some events did to a resource's settings.
type outcome struct {
	// drifted holds the entries that left a setting out of line, in order.
	drifted []Position
	// closing is why the last setting to come into line did so.
	closing closing
	// moves are the instances that have gone to another address or state.
	moves []move
}

// closing is the evidence that drift is gone.
type closing struct {
	how      How
	evidence string
	position Position // from which the next finding's id derives
}

// call is one write, with the change that made it.
type call struct {
	*Write
	entry   *Entry
	applied bool
	// remade means that what it makes or deletes is both made and deleted in its second, in an order that cannot be told.
	remade bool
}

// applyCalls takes in the changes of one second. CloudTrail does not order those, so a setting that
// they give different values is left unknown, unless only one order is possible.
func (ss *Settings) applyCalls(entries []*Entry) (out outcome) {
	calls := inOnlyOrder(entries)
	for _, c := range calls {
		if len(ss.List) > maxInOneSecond {
			ss.review(entries, &out)
			ss.bound()
		}
		if c.applied {
			ss.Applied = c.entry.Time
		}
		var how How
		switch {
		case c.Path == edit.Whole:
			how = ss.applyExistence(c, !c.applied && c.remade)
		case c.applied:
			how = ss.applyFromPipeline(c)
		default:
			how = ss.applyFromOther(c)
		}
		if how != "" {
			out.closing = closing{how, c.entry.EventID, c.entry.Position}
		}
	}
	ss.review(entries, &out) // only now is it known what each setting was left with
	slices.Sort(out.drifted)
	return out
}

// review settles the settings that the changes of one second have left in line, and notes the changes that have not.
func (ss *Settings) review(entries []*Entry, out *outcome) {
	for i := range ss.List {
		s := &ss.List[i]
		j, written := slices.BinarySearchFunc(entries, s.Written, func(e *Entry, p Position) int { return cmp.Compare(e.Position, p) })
		switch {
		case !written || s.Standing == InLine:
		case s.agrees():
			if s.Standing == Drifted && out.closing.position == "" {
				out.closing = closing{Reverted, entries[j].EventID, s.Written}
			}
			s.settle(entries[j].Time)
		case !s.Excused:
			out.drifted = append(out.drifted, s.Written)
		}
	}
}

// inOnlyOrder sorts the writes of one second: nothing is set before it is made, or after it is deleted.
// Among the rest, the pipeline's come first, since they say what is wanted, and what is written as a
// whole comes after what is inside it.
func inOnlyOrder(entries []*Entry) []call {
	var calls []call
	for _, e := range entries {
		if change, ok := e.Event.(*ChangeEvent); ok {
			for i := range change.Writes {
				calls = append(calls, call{Write: &change.Writes[i], entry: e, applied: change.Applied})
			}
		}
	}
	if len(calls) < 2 {
		return calls
	}
	markRemade(calls)
	rank := func(c call) int {
		switch {
		case c.Deletes() && !c.remade:
			return 5
		case c.Path == edit.Whole && c.applied:
			return 0
		case c.Path == edit.Whole:
			return 1
		case c.applied:
			return 2
		case c.All:
			return 4
		}
		return 3
	}
	slices.SortStableFunc(calls, func(a, b call) int { return cmp.Compare(rank(a), rank(b)) })
	return calls
}

// markRemade marks the calls on what is both made and deleted. AWS never gives an id out twice, so what has one was made first.
func markRemade(calls []call) {
	made, deleted := map[string]bool{}, map[string]bool{}
	for _, c := range calls {
		made[c.Part] = made[c.Part] || c.creates()
		deleted[c.Part] = deleted[c.Part] || c.Deletes()
	}
	for i, c := range calls {
		calls[i].remade = made[c.Part] && deleted[c.Part] && !target.Generated(cmp.Or(c.Part, c.entry.Subject.Name))
	}
}

// applyFromPipeline takes in what a state's own pipeline wrote, which is what the code wants.
func (ss *Settings) applyFromPipeline(c call) (how How) {
	settle := func(s *Setting, value setting.Value) {
		adopts := value.Equals(s.Current)
		switch ended := s.pipelineWrote(c, value); {
		case ended && adopts && how == "":
			how = Adopted
		case ended:
			how = Reapplied
		}
	}
	if c.Upsert && ss.forget(func(s *Setting) bool { return s.Part == c.Part && s.Path == edit.Whole }) {
		how = Reapplied
	}
	if c.Path == edit.Unlisted {
		return how
	}
	for i := range ss.List {
		if s := &ss.List[i]; c.covers(s) {
			settle(s, c.valueInside())
		}
	}
	if s := ss.findOrAdd(c.Write); c.Pending && s.Standing != InLine {
		s.awaitRepair()
	} else {
		settle(s, c.Value)
	}
	return how
}

// awaitRepair takes in that the pipeline's value waits for a maintenance window. No record shows when it takes effect, so the
// current value is unknown. Any drift that was pending has been replaced.
func (s *Setting) awaitRepair() {
	s.Current, s.Deferred = setting.Unknown, false
	s.Forecast = forecast.Forecast{Next: forecast.Unknown, Step: forecast.Step{Action: forecast.AwaitRepair, Address: s.Holder.Address}}
}

// AwaitsRepair reports whether the pipeline's value for the setting waits for a maintenance window.
func (s *Setting) AwaitsRepair() bool { return s.Forecast.Step.Action == forecast.AwaitRepair }

// pipelineWrote reports whether the write ended the setting's drift.
func (s *Setting) pipelineWrote(c call, value setting.Value) bool {
	standing := s.Standing
	showsWanted := standing == InLine || s.isWantedFromPipeline(value)
	if value == setting.Unknown || s.tiedWith(c, value) {
		value = setting.Opaque(string(c.entry.Position))
	}
	s.Current, s.Unmapped = value, c.Unmapped
	if !showsWanted && !s.agrees() {
		if !s.leftAlone() {
			s.Wanted = Wanted{} // the code may have changed, which the state that this apply writes will show
		}
		return false
	}
	s.Wanted.Value, s.Written, s.Excused = value, c.entry.Position, false
	s.settle(c.entry.Time)
	return standing == Drifted
}

// isWantedFromPipeline reports whether a value that the pipeline gives a setting that is out of line must be the code's.
func (s *Setting) isWantedFromPipeline(value setting.Value) bool {
	switch {
	case value == setting.Absent && IsPart(s.Path):
		// Terraform alters a rule by removing it and adding it again.
		return s.Wanted.Value == setting.Unknown && s.Intent.Treatment != setting.Enforced && s.Current != setting.Absent
	case setting.Shared(s.Path) || value == setting.Absent:
		return true
	case s.AwaitsRepair(): // it makes at once the repair that was pending
		return !s.leftAlone()
	}
	// An API that takes a whole block makes it send again what AWS has, for arguments that it does not mean to change.
	return !s.leftAlone() && (value == setting.Unknown || value.Differs(s.Current) || s.Unmapped && value != s.Current)
}

func (s *Setting) leftAlone() bool {
	return s.Intent.Treatment == setting.LeftToAWS || s.Intent.Treatment == setting.Ignored
}

// tiedWith reports whether another call of the same second gave the setting what may be another value.
func (s *Setting) tiedWith(c call, value setting.Value) bool {
	return s.Written != c.entry.Position && s.Written.isCall() && s.Written.Second() == c.entry.Position.Second() && !value.Equals(s.Current)
}

// covers reports whether a write replaced a setting inside its own, or the rule that it rewrote, which the same call does not name.
func (c call) covers(s *Setting) bool {
	if s.Part != c.Part || s.is(c.Write) || !setting.Under(s.Path, c.Path) && !s.rewrittenBy(c.Write) {
		return false
	}
	return !slices.ContainsFunc(c.entry.Writes(), func(w Write) bool { return s.is(&w) })
}

// valueInside is what a write leaves in the settings that it covers.
func (c call) valueInside() setting.Value {
	if c.Value == setting.Absent || c.Path == "tags" || c.Alias != "" {
		return setting.Absent
	}
	return setting.Unknown
}

// applyFromOther takes in a write that no pipeline of the state made. Whether the setting is left out
// of line is seen once the whole second is in.
func (ss *Settings) applyFromOther(c call) (how How) {
	wanted := ss.wantedBefore(c)
	restored := c.Value.Equals(wanted.Value)
	for i := range ss.List {
		switch s := &ss.List[i]; {
		case c.covers(s) && restored && c.Alias == "" && s.Standing != InLine && !s.tiedWith(c, s.Wanted.Value):
			s.Wanted.Value = cmp.Or(s.Wanted.Value, setting.Opaque(string(c.entry.Position)))
			s.otherWrote(c, s.Wanted.Value)
		case c.covers(s):
			s.otherWrote(c, c.valueInside())
		case s.Part == c.Part && !s.is(c.Write) && setting.Under(c.Path, s.Path) && s.Written != c.entry.Position:
			s.Current = setting.Unknown
		case c.Upsert && s.Part == c.Part && s.Path == edit.Whole && s.Current == setting.Absent && s.Standing != InLine:
			s.Current = setting.Opaque(string(c.entry.Position)) // it is there again, but need not be what it was
		}
	}
	if c.Path == "tags" && c.Expected == nil { // each tag that came or went has a write of its own
		return ""
	}
	s := ss.findOrAdd(c.Write)
	wasDrifted := s.Standing == Drifted
	s.otherWrote(c, c.Value)
	if c.Expected != nil {
		s.expect(c.Expected, wanted)
	}
	if wasDrifted && s.agrees() {
		return Reverted
	}
	return ""
}

func (s *Setting) otherWrote(c call, value setting.Value) {
	tied := s.tiedWith(c, value)
	s.Rewritten = s.Standing != InLine && (s.Rewritten || value != s.Current)
	s.Excused = c.Expected == nil && (s.Excused || !tied || s.Standing == InLine)
	s.Current, s.Written, s.Unmapped = value, c.entry.Position, c.Unmapped
	if tied {
		s.Current = setting.Unknown
	}
}

// expect puts the setting out of line, for as long as its values do not agree.
func (s *Setting) expect(x *Expectation, wanted Wanted) {
	earlier := s.Expectation
	s.Expectation = *x
	if s.Standing != InLine {
		s.ByHandOnly = s.ByHandOnly || earlier.ByHandOnly
		// A refresh takes a deleted part's instance out of the state, but the code still has it.
		if earlier.Holder.IsSetting && !x.Holder.IsSetting {
			s.Holder, s.Intent, s.Forecast = earlier.Holder, earlier.Intent, earlier.Forecast
		}
	}
	s.Standing, s.Wanted = Drifted, wanted
}

// wantedBefore gives the wanted value of the setting that a call writes: the latest that the
// timeline or the states have shown. While a setting is out of line, a state may have taken in its drift.
func (ss *Settings) wantedBefore(c call) Wanted {
	s := ss.find(c.Write)
	// The code can come to want what AWS already has, or drop what is already gone, with no call to show it.
	superseded := func(w Wanted) bool {
		return c.Expected != nil && (c.Expected.supersedes(w, c.Expected.Holder) || s != nil && c.Expected.supersedes(w, s.Holder))
	}
	switch {
	case s == nil || s.Standing == InLine:
	case superseded(s.Wanted), s.AwaitsRepair(): // a pending value is not kept, and may be that of newer code
		return Wanted{}
	default:
		return s.Wanted
	}
	var wanted Wanted
	var read time.Time // when the state that gave wanted may have read the setting
	if x := c.Expected; x != nil {
		wanted, read = x.Wanted, x.Wanted.Since
		if x.Intent.Treatment == setting.LeftToAWS { // no code vouches for it, so it may be drift that has since been undone
			read = read.Add(-UsualApply)
		}
	}
	if s != nil && !s.Wanted.Since.IsZero() && (wanted == Wanted{} || !read.After(s.Wanted.Since)) {
		wanted = s.Wanted
	}
	if wanted.Since.IsZero() { // no state gave it: the call itself shows it
		return wanted
	}
	outdated := slices.ContainsFunc(ss.List, func(other Setting) bool {
		return !other.is(c.Write) && other.overlaps(c.Write) && other.Path != "tags" &&
			other.Standing == InLine && other.Wanted.Since.After(wanted.Since) && !other.Wanted.Value.Comparable()
	})
	if outdated || superseded(wanted) || ss.Forgotten.After(wanted.Since) {
		return Wanted{}
	}
	return wanted
}

// applyExistence takes in the making or the deletion of the resource, or of a part with settings of its own.
func (ss *Settings) applyExistence(c call, tied bool) How {
	within := func(s *Setting) bool { return s.within(c.Part) && s.Written != c.entry.Position }
	switch {
	case c.applied:
		if ss.forget(within) {
			return Reapplied
		}
		return ""
	case c.Deletes() && !tied:
		// What no state holds is not wanted anywhere, so its drift goes with it.
		unheld := func(s *Setting) bool { return within(s) && s.Unheld && !s.ByHandOnly }
		switch ended := ss.forget(unheld); {
		case ended && c.Part == "":
			return Deleted
		case ended:
			return Reverted
		case c.Expected != nil && c.Expected.Unheld && !c.Expected.ByHandOnly && c.Part == "":
			return ""
		}
	}
	ss.forget(func(s *Setting) bool { return within(s) && s.Standing == InLine })
	for s := range ss.outOfLine {
		if within(s) && !s.is(c.Write) {
			s.Current = setting.Unknown
		}
	}
	if c.Expected == nil && ss.find(c.Write) == nil {
		return ""
	}
	wanted := ss.wantedBefore(c)
	s, value := ss.findOrAdd(c.Write), c.Value
	switch {
	case tied:
		value = setting.Unknown
	case c.creates(): // one that is made by hand need not be what the code would make
		value = setting.Opaque(string(c.entry.Position))
	}
	s.Current, s.Written, s.Excused = value, c.entry.Position, c.Expected == nil
	if c.Expected != nil {
		s.expect(c.Expected, wanted)
	}
	return ""
}
