package finding

import (
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/change/edit"
	"github.com/driftledger/driftledger/internal/change/forecast"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// Format 1 of the ledger kept edits with forecasts, and proofs that trusted those forecasts. This file reads
// them as events that give the findings which they gave then. Judging a change again replaces its event,
// and from then on only values close its finding.

// Format1Event is the fields in which format 1 kept an entry's event.
type Format1Event struct {
	Moves   []format1Move `json:"moves,omitempty"`
	Applied bool          `json:"applied,omitzero"`
	Alert   *Alert        `json:"alert,omitempty"`
	Review  *Review       `json:"review,omitempty"`
	Proof   *Format1Proof `json:"proof,omitempty"`
}

type format1Move struct {
	edit.Edit
	Part    string             `json:"part"`
	Address string             `json:"address"`
	Next    forecast.NextApply `json:"next"`
	Step    string             `json:"step"`
}

// Format1Proof is an import, a replacement or a clean plan, as format 1 kept it.
type Format1Proof struct {
	How      How      `json:"how"`
	Evidence string   `json:"evidence"`
	Of       Position `json:"of"`
	Address  string   `json:"address"`
	Sets     []string `json:"sets"`
}

func (*Format1Proof) isEvent() {}

// Event gives the event of an entry that has been read as far as its other fields. It is nil for a pointer.
func (old *Format1Event) Event(e *Entry) Event {
	writes := make([]Write, len(old.Moves))
	for i, m := range old.Moves {
		writes[i] = m.write(e, old.Alert)
	}
	switch {
	case e.Time.IsZero():
		return nil
	case old.Proof != nil && old.Proof.How == Imported:
		return &ImportEvent{Evidence: old.Proof.Evidence, Of: old.Proof.Of}
	case old.Proof != nil:
		return old.Proof
	case e.Change == "":
		return &PlanDriftEvent{Writes: writes, Alert: old.Alert, Since: e.Time}
	case len(writes) == 0:
		return &FailedCallEvent{}
	}
	return &ChangeEvent{Writes: writes, Applied: old.Applied, Alert: old.Alert, Review: old.Review}
}

func (m format1Move) write(e *Entry, alert *Alert) Write {
	w := Write{Part: m.Part, Path: m.Setting, Alias: m.Alias, All: m.All, Upsert: m.Upsert}
	whole := !strings.HasSuffix(m.Value, "…") && m.Setting != edit.Unlisted
	switch {
	case m.Op == edit.Remove && whole:
		w.Value = setting.Absent
	case m.Value != "" && whole:
		w.Value = setting.Of(m.Value)
	case m.Op == edit.Add && whole && !strings.Contains(m.Setting, "inline"):
		w.Value = setting.Present
	}
	if m.Next == "" {
		return w
	}
	w.Expected = &Expectation{
		Format1: true, Forecast: forecast.Forecast{Next: m.Next, Step: format1Step(m.Step)},
		Holder: Holder{State: e.State, Address: m.Address, IsSetting: m.Setting == edit.Whole && m.Next == forecast.Recreates},
		Unheld: alert != nil && alert.Kind == Unmanaged,
	}
	switch {
	case m.Old != "":
		w.Expected.Wanted = Wanted{setting.Of(m.Old), e.Time}
	case m.Fresh:
		w.Expected.Wanted.Value = setting.Absent
	case m.Op == edit.Remove && whole:
		w.Expected.Wanted.Value = setting.Present
	}
	return w
}

// format1Step reads a step that was stored as a sentence and, after a blank line, code.
func format1Step(text string) forecast.Step {
	if text == "" {
		return forecast.Step{}
	}
	words, hcl, _ := strings.Cut(text, "\n\n")
	return forecast.Step{Action: forecast.AsStored, Words: words, HCL: hcl}
}

func (ss *Settings) applyFormat1Proof(e *Entry, p *Format1Proof) (out outcome) {
	proven := func(s *Setting) bool {
		seen := s.Forecast.Next.Overwrites() || slices.Contains(p.Sets, setting.Attribute(s.Path))
		return s.Format1 && (p.How != PlanClean || seen && s.Holder.Address == p.Address)
	}
	if ss.forget(proven) {
		out.closing = closing{p.How, p.Evidence, e.Position}
	}
	return out
}

// Locate completes the holders of an entry from format 1, which knew them only by address.
func (e *Entry) Locate(claimAt func(state, address string) (Holder, error)) error {
	for _, w := range e.Writes() {
		if x := w.Expected; x != nil && x.Format1 && x.Holder.Address != "" && x.Holder.Identity == "" {
			found, err := claimAt(x.Holder.State, x.Holder.Address)
			if err != nil {
				return err
			}
			x.Holder.Identity, x.Holder.Whole, x.Holder.Keys = found.Identity, found.Whole, found.Keys
		}
	}
	return nil
}
