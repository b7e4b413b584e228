package judge

import (
	"cmp"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/edit"
	"github.com/driftledger/driftledger/internal/change/forecast"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// writer turns the edits that a call made to one holder, or to a resource that has none, into writes.
type writer struct {
	forecast.Input
	place   place
	touched Touched
}

func (p place) writes(in edit.Input, t Touched, applied bool) []finding.Write {
	family := ownership.Family{Holder: ownership.Candidate{State: t.State, Claim: in.Holder}, Whole: p.Whole, Others: p.neighbours}
	w := writer{forecast.Input{Input: in, Match: t.Match, Family: family}, p, t}
	if w.deletesPart() {
		return []finding.Write{w.write(edit.Edit{Setting: edit.Whole, Op: edit.Remove})}
	}
	writes := make([]finding.Write, 0, len(t.Edits))
	for _, e := range t.Edits {
		// A new deployment replaces tasks, and leaves no setting behind.
		if e.Setting != "force_new_deployment" || len(t.Edits) == 1 && !applied {
			writes = append(writes, w.write(e))
		}
	}
	return writes
}

// deletesPart reports whether a call deleted a part that has an identity of its own. Its edits only unset
// the part's arguments, as they would a setting's, and those may all have been unset already.
func (w writer) deletesPart() bool {
	deletes := func(c catalog.Caller) bool { return c.Type == w.Holder.Type && c.Delete && !c.Update }
	other := func(e edit.Edit) bool { return e.Op != edit.Remove || !e.All || setting.Shared(e.Setting) }
	return w.OnPart() && w.Holder.HasSiblings() && slices.ContainsFunc(w.Call.TerraformTypes, deletes) && !slices.ContainsFunc(w.touched.Edits, other)
}

func (w writer) write(e edit.Edit) finding.Write {
	write := finding.Write{Path: e.Setting, Alias: e.Alias, Value: e.Result, All: e.All, Upsert: e.Upsert}
	m, managed := w.Family.Manager(e.Setting)
	holder := finding.Holder{IsSetting: e.Setting == edit.Whole && w.Match != ownership.ByParent}
	instance := w.Family.Holder
	switch {
	case w.Holder != nil && w.OnChild(e):
		write.Part, managed = w.Target.Name, false
	case managed && setting.Shared(e.Setting):
		holder.IsSetting = m.IsPart()
		if m.IsPart() {
			instance = m.Candidate
		}
	case managed:
		write.Part, instance = partOf(w.Family, m.Candidate), m.Candidate
	case !setting.Shared(e.Setting):
		write.Part = partOf(w.Family, instance)
	}
	switch {
	case managed:
		write.Value = setting.Normal(m.Type, m.Path, write.Value)
	case w.IsHoldersJob(e) && e.Op == edit.Remove:
		write.Path, holder.IsSetting = edit.Whole, true
	case w.IsHoldersJob(e):
		holder.IsSetting = true
	}
	switch {
	case write.Path == edit.Whole && e.Op == edit.Remove:
		write.Value = setting.Absent
	case write.Path == edit.Whole:
		write.Value = setting.Present
	case write.Path == edit.Unlisted:
		write.Value = setting.Unknown
	}
	write.Unmapped, write.Pending = !managed, w.Defers(e)
	write.Upsert = write.Upsert || w.OnPart() && instance.Claim == w.Holder && write.Path != edit.Whole && !setting.Shared(e.Setting) && e.Op != edit.Remove

	if w.touched.Finding == "" || w.Holder != nil && ignores(w.Holder, e) || w.listsEveryTag(e) {
		return write
	}
	x := &finding.Expectation{Holder: holderOf(holder, instance, w.Family.Whole, w.place.keys), Forecast: forecast.Of(w.Input, e), Deferred: w.Deferred()}
	x.Unheld = w.touched.Finding == finding.Unmanaged && w.Target.ID != "" || w.Holder != nil && w.OnChild(e) && x.Forecast.Next == forecast.Blind
	x.Awaited = w.Family.Whole.Claim != nil && w.Family.Whole.Code.Awaits(write.Path)
	x.ByHandOnly = write.Deletes() && w.touched.Finding == finding.Unmanaged && (w.Target.ID == "" || w.touched.Severity == severity.Critical)
	switch {
	case managed:
		x.Intent, x.Wanted = m.Intent(), w.wantedOf(m, e)
		x.Later = w.wantedLater(m)
	case write.Path == edit.Whole && holder.IsSetting && w.Holder != nil:
		x.Wanted.Value = setting.Present
	default:
		x.Wanted.Value = w.wantedWithoutState(e)
	}
	write.Expected = x
	return write
}

// listsEveryTag reports whether an edit only says that all tags were replaced, beside an edit for each
// that came or went. Which went is known only from a state that is older than the call.
func (w writer) listsEveryTag(e edit.Edit) bool {
	return e.Setting == "tags" && e.All && w.Holder != nil && !w.Later && !w.Record.Cut && w.Holder.Value("tags") != setting.Unknown
}

// partOf gives the Part of the settings that an instance has.
func partOf(f ownership.Family, instance ownership.Candidate) string {
	own := f.Holder
	if f.Whole.Claim != nil && f.Whole.State == f.Holder.State && !f.Holder.StandsAlone() {
		own = f.Whole
	}
	if instance.Claim == nil || instance.Address == own.Address && instance.State == own.State {
		return ""
	}
	return string(instance.Identity())
}

// holderOf completes a holder, given the keys under which its instance was found.
func holderOf(h finding.Holder, instance, whole ownership.Candidate, keys []ownership.Key) finding.Holder {
	if instance.Claim == nil {
		return finding.Holder{}
	}
	h.State, h.Address, h.Identity, h.Whole = instance.State, instance.Address, instance.Identity(), whole.Identity()
	h.Keys = instance.Keys()
	if whole.Claim != nil {
		h.Keys = append(h.Keys, whole.Keys()...)
	}
	for _, key := range keys {
		if !slices.ContainsFunc(h.Keys, func(own ownership.Key) bool { return own.Name == key.Name }) {
			h.Keys = append(h.Keys, key)
		}
	}
	slices.SortFunc(h.Keys, func(a, b ownership.Key) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Account, b.Account))
	})
	h.Keys = slices.Compact(h.Keys)
	return h
}

// wantedOf gives what the state versions from before the call show to be wanted of a setting. If the code has
// come to want another value since the last that agreed with it, neither value is known to be the wanted one.
func (w writer) wantedOf(m ownership.Manager, e edit.Edit) finding.Wanted {
	written := setting.Normal(m.Type, m.Path, e.Result)
	coded, asInState := m.AppliedValue(), written.Equals(m.Value())
	var recoded time.Time // after which the code came to have that value
	for _, span := range tenure.Before(w.place.tenures, m.Identity(), w.Record.Time) {
		m.Claim = span.Claim
		switch {
		case !m.Agreed() && m.Intent().Value != setting.Unknown: // the code is not applied yet, or the state has taken in drift
			if m.AppliedValue().Equals(coded) {
				recoded = cmp.Or(span.After, span.From)
			}
			continue
		case !recoded.IsZero() && coded.Differs(m.Value()) && (!asInState || written.Differs(m.Value())):
			return finding.Wanted{Since: recoded}
		case e.Op == edit.Remove && finding.IsPart(e.Setting) && m.Value() == setting.Absent:
			return finding.Wanted{} // there was something to remove, which the state may spell otherwise
		case e.Op == edit.Remove && setting.Shared(m.Path) && m.Intent().Treatment == setting.LeftToAWS:
			return finding.Wanted{} // no code has the part, so only a refresh may have put it in the state
		case e.Op != edit.Remove && m.Value() != setting.Absent && w.hadOwnInstance(m):
			// The apply that destroyed the part's instance read its whole before it did so.
			return finding.Wanted{Value: setting.Absent}
		case m.Value() != setting.Unknown:
			return finding.Wanted{Value: m.Value(), Since: span.From} // where the code does not say, it is what the pipeline left
		}
		break
	}
	// No state shows the value before the call. The call itself may show that a part was not there.
	leftAlone := m.Intent().Treatment == setting.LeftToAWS
	unlisted := m.Code == nil && (m.Value() == setting.Absent || m.Value() == setting.Unknown)
	if e.Op == edit.Add && e.Fresh && finding.IsPart(e.Setting) && !m.IsPart() && (leftAlone || unlisted) {
		return finding.Wanted{Value: setting.Absent}
	}
	return finding.Wanted{}
}

// hadOwnInstance reports whether a part that the code leaves out of its whole once had an instance of its own.
func (w writer) hadOwnInstance(m ownership.Manager) bool {
	if !setting.Shared(m.Path) || m.IsPart() || m.Agreed() {
		return false
	}
	return slices.ContainsFunc(w.place.tenures, func(t tenure.Tenure) bool {
		last := t.Last(w.Record.Time).Claim
		if last == nil || !last.PartOf(m.Claim) {
			return false
		}
		h, held := last.Values.Holder(last.Type, m.Path)
		return held && h.IsPart()
	})
}

// wantedLater gives what the first known state, written after the call, shows to be wanted of a setting.
func (w writer) wantedLater(m ownership.Manager) setting.Value {
	switch intent := m.Intent(); {
	case !w.Later:
	case intent.Value != setting.Unknown:
		return intent.Value
	case intent.Treatment == setting.LeftToAWS && setting.Shared(m.Path), m.IsPart() && m.Unwanted:
		return setting.Absent // the code has no instance for the part
	}
	return setting.Unknown
}

// wantedWithoutState gives what the call itself shows of a setting that no instance has.
func (w writer) wantedWithoutState(e edit.Edit) setting.Value {
	unmanaged := w.touched.Finding == finding.Unmanaged
	switch {
	case e.Setting == edit.Unlisted || w.Target.ID == "":
	case e.Op == edit.Add && (e.Fresh || unmanaged || w.Match == ownership.ByParent):
		return setting.Absent
	case e.Op == edit.Remove && unmanaged && finding.IsPart(e.Setting):
		return setting.Present
	}
	return setting.Unknown
}
