package drift

import (
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/drift/edit"
	"github.com/driftledger/driftledger/internal/drift/forecast"
	"github.com/driftledger/driftledger/internal/drift/ownership"
	"github.com/driftledger/driftledger/internal/drift/target"
)

// Move is an edit, placed within the resource whose history it is in.
type Move struct {
	edit.Edit
	// Part names the part that the edit's Setting is of. It is empty for the resource itself.
	Part    string `json:"part,omitempty"`
	Address string `json:"address,omitempty"`
	// Fresh means that what was added or set was not there before, so that removing it undoes the move.
	Fresh bool `json:"new,omitzero"`
	// Next and Step are set only on a move that is out of line.
	Next forecast.NextApply `json:"next,omitempty"`
	Step string             `json:"step,omitempty"`
}

// movesOf places the edits that a call made to one holder, or to a resource that has none.
func movesOf(in edit.Input, t Touched, p place) []Move {
	whole, part := p.Whole.Claim, ""
	onPart := in.Holder != nil && (whole == nil || whole.Address != in.Holder.Address)
	if whole != nil && p.Whole.State == t.State && (onPart || in.Target.Parent != nil) {
		if !slices.Contains(whole.Names, in.Target.Name) {
			part = in.Target.Name
		} else if onPart && in.Action != target.Update {
			part = t.Address // it is the part that was made or removed, though the record names its whole
		}
	}
	moves := make([]Move, len(t.Edits))
	for i, e := range t.Edits {
		m := Move{Edit: e, Part: part, Address: t.Address, Fresh: e.Op == edit.Add && !onPart}
		if e.Attribute() == "tags" && e.Op != edit.Remove && in.Holder != nil {
			_, had := in.Holder.Tags[e.Key()]
			m.Fresh = !had && e.Key() != ""
		}
		if t.Finding != "" {
			f := forecast.Of(forecast.Input{Input: in, Match: t.Match, Whole: whole, Neighbours: p.neighbours}, e)
			m.Next, m.Step = f.Next, f.Step
		}
		moves[i] = m
	}
	return moves
}

func (m Move) isWhole() bool { return m.Setting == edit.Whole }

// overwrites reports whether m touched all that an earlier move did. A part that is made again
// may have a new id, but keeps its address.
func (m Move) overwrites(earlier Move) bool {
	samePart := m.Part == earlier.Part || m.Part != "" && earlier.Part != "" && m.Address == earlier.Address && m.isWhole()
	return samePart && m.Covers(earlier.Edit) || m.isWhole() && (samePart || m.Part == "")
}

// undoes reports whether m certainly put back what an earlier move changed.
func (m Move) undoes(earlier Move) bool {
	switch {
	case m.Part != earlier.Part || !m.Covers(earlier.Edit):
		return false
	case m.Op == edit.Remove:
		return earlier.Fresh && earlier.Op != edit.Remove
	case m.isWhole() || earlier.isWhole():
		return false // a resource made again by hand need not be what it was
	case earlier.Old != "":
		return m.Value == earlier.Old && m.Setting == earlier.Setting
	}
	// A part that has no value is wholly told by its name: a rule, an attachment.
	return m.Op == edit.Add && earlier.Op == edit.Remove && m.Value == "" && earlier.Value == "" && !strings.Contains(m.Setting, "inline")
}

// Proof is evidence other than a later edit.
type Proof struct {
	How      How    `json:"how"`
	Evidence string `json:"evidence"`
	// Of, if set, limits it to the moves of one change.
	Of Position `json:"of,omitempty"`
	// Address and Sets are those of a resource that a plan had nothing to do for.
	Address string   `json:"address,omitempty"`
	Sets    []string `json:"sets,omitempty"`
}

// Settles reports whether the proof deals with a move made at a position.
func (p *Proof) Settles(m Move, at Position) bool {
	if p.How != PlanClean {
		return p.Of == "" || p.Of == at
	}
	// A plan also sees an argument that the code has since come to set.
	name, _, _ := strings.Cut(m.Setting, "[")
	seen := m.Next == forecast.Reverts || m.Next == forecast.Recreates || slices.Contains(p.Sets, name)
	return seen && m.Address == p.Address
}

// claimedLater gives the first later holding that takes over what a call made: the resource, or a part.
func (p place) claimedLater() (ownership.Candidate, bool) {
	if len(p.later) == 0 || p.Match != ownership.None && p.Match != ownership.ByParent {
		return ownership.Candidate{}, false
	}
	candidates := slices.Clone(p.neighbours)
	for _, h := range p.later {
		candidates = append(candidates, h.Candidate)
	}
	answer := ownership.Join(p.question, candidates)
	if len(answer.Holders) != 1 || answer.Match == p.Match {
		return ownership.Candidate{}, false
	}
	return answer.Holders[0], true
}
