package drift

import (
	"slices"

	"github.com/driftledger/driftledger/internal/drift/edit"
	"github.com/driftledger/driftledger/internal/drift/forecast"
)

const (
	// mostDeviations bounds a timeline. From one more on, they go into a lump, which no single edit settles.
	mostDeviations = 48
	// mostSteps is how many keep their next step, which is the bulk of a deviation.
	mostSteps = 6
)

// Deviation is a move that is still to be dealt with.
type Deviation struct {
	Move
	// At is empty for the lump.
	At Position `json:"at"`
}

func (d Deviation) isLump() bool { return d.At == "" }

// deletesAll reports that the resource itself is gone, and that the next apply makes it again.
func (d Deviation) deletesAll() bool {
	return d.isWhole() && d.Part == "" && d.Next == forecast.Recreates
}

// deviations are what keeps a finding open. No method modifies its receiver's elements.
type deviations []Deviation

func (ds deviations) without(settled func(Deviation) bool) deviations {
	if !slices.ContainsFunc(ds, settled) {
		return ds
	}
	return slices.DeleteFunc(slices.Clone(ds), settled)
}

// after gives what is left once an entry has had its effect, and how the last of the rest were settled.
// grew reports that the entry put something newly out of line.
func (ds deviations) after(e *Entry, kind Kind) (left deviations, how How, grew bool) {
	if e.Proof != nil {
		return ds.without(func(d Deviation) bool { return e.Proof.Settles(d.Move, d.At) }), e.Proof.How, false
	}
	if e.Applied {
		return ds.without(func(d Deviation) bool {
			return slices.ContainsFunc(e.Moves, func(m Move) bool { return m.overwrites(d.Move) })
		}), Reapplied, false
	}
	if kind == Unmanaged && slices.ContainsFunc(e.Moves, func(m Move) bool { return m.isWhole() && m.Op == edit.Remove }) {
		return nil, Deleted, false
	}

	left = ds
	// A console sends a whole form again. Its unaltered fields are no drift, unless they are all there is.
	alters := len(ds) > 0 || slices.ContainsFunc(e.Moves, func(m Move) bool { return !m.AsInState() })
	for _, m := range e.Moves {
		if slices.ContainsFunc(ds, func(d Deviation) bool { return m.undoes(d.Move) }) {
			left = left.without(func(d Deviation) bool { return d.At != e.Position && m.undoes(d.Move) })
			// Removing every tag undoes the one that was added, and takes the others with it.
			if !m.All || slices.ContainsFunc(ds, func(d Deviation) bool { return d.Setting == m.Setting }) {
				continue
			}
		}
		if m.Next == "" { // governed or ignored
			continue
		}
		i := slices.IndexFunc(left, func(d Deviation) bool { return d.Setting == m.Setting && d.Part == m.Part && !d.isLump() })
		news, overflowed := !alters || !m.AsInState(), slices.ContainsFunc(left, Deviation.isLump)
		switch {
		case i >= 0:
			// What an undoing must restore is what was there before the first of them.
			m.Old, m.Fresh = left[i].Old, left[i].Fresh
			if m.Setting == edit.Unlisted {
				m = lumped(left[i].Move, m)
			}
			left, grew = slices.Clone(left), true
			left[i] = Deviation{m, e.Position}
		case news:
			left, grew = left.with(Deviation{m, e.Position}), true
		}
		// The lump may stand for an earlier move of the same setting, so it takes in even a form's unaltered fields.
		if overflowed {
			left = left.absorb(m)
		}
	}
	return left, Reverted, grew
}

// with adds a deviation, or starts the lump if there is no room. Once there is a lump, it adds only
// what the outlook needs.
func (ds deviations) with(d Deviation) deviations {
	if len(ds) >= mostSteps {
		d.Step = ""
	}
	switch overflowed := slices.ContainsFunc(ds, Deviation.isLump); {
	case overflowed && !d.deletesAll():
		return ds
	case overflowed || len(ds) < mostDeviations:
		return append(slices.Clip(ds), d)
	}
	ds = slices.Clone(ds)
	ds[len(ds)-1].At = ""
	return ds.absorb(d.Move)
}

// absorb puts a move in the lump, which there must be. Whatever settles a lump settles every other
// deviation too, unless it is a plan. So only those that such a plan would miss can outlast it, and
// the rest join it: a resource that is changed for ever keeps a short timeline.
func (ds deviations) absorb(m Move) deviations {
	lump := lumped(ds[slices.IndexFunc(ds, Deviation.isLump)].Move, m)
	plan := &Proof{How: PlanClean, Address: lump.Address}
	byPlan := lump.Address != "" && plan.Settles(lump, "")
	var apart deviations
	for _, d := range slices.Backward(ds) { // backwards, so that the first step is the one that stays
		switch {
		case d.isLump():
		case d.deletesAll() || byPlan && !plan.Settles(d.Move, d.At):
			apart = append(apart, d)
		default:
			lump = lumped(d.Move, lump)
		}
	}
	slices.Reverse(apart)
	return append(apart, Deviation{Move: lump})
}

// lumped stands for two moves. A plan sees it only if it sees both.
func lumped(a, b Move) Move {
	m := Move{Edit: edit.Edit{Setting: edit.Unlisted, Op: edit.Set}, Address: a.Address, Next: a.Next, Step: a.Step}
	if gloom(b.Next) > gloom(a.Next) {
		m.Next, m.Step = b.Next, b.Step
	}
	if a.Address != b.Address {
		m.Address = ""
	}
	return m
}

// outlook gives the least hopeful forecast, and its step. There must be a deviation.
// Of steps that are as hopeful, it gives that of the change that the finding is told by.
func (ds deviations) outlook(told Position) (forecast.NextApply, string) {
	worst := slices.MaxFunc(ds, func(a, b Deviation) int { return gloom(a.Next) - gloom(b.Next) })
	if i := slices.IndexFunc(ds, func(d Deviation) bool { return d.At == told && d.Next == worst.Next && d.Step != "" }); i >= 0 && told != "" {
		worst = ds[i]
	}
	// Whatever else was done to a resource that has since been deleted, the apply starts it afresh.
	if i := slices.IndexFunc(ds, Deviation.deletesAll); i >= 0 {
		worst = ds[i]
	}
	return worst.Next, worst.Step
}

func gloom(next forecast.NextApply) int {
	return slices.Index([]forecast.NextApply{forecast.Reverts, forecast.Recreates, forecast.Unknown, forecast.Blind}, next)
}
