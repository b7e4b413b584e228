// Package gate says what a plan would do to a state's drift. It only reads the ledger.
package gate

import (
	"cmp"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/terraform/plan"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// Result is the gate's answer for one plan.
type Result struct {
	State string
	// New means that the ledger has yet to index the state.
	New       bool
	PlannedAt time.Time
	Scope     plan.Inconclusive
	// Drift holds the state's findings, and what only the plan shows, the most urgent first.
	Drift   []Drift
	Records Records
}

// Blocking counts the resources whose drift the plan would overwrite though nobody chose to undo it.
// One that has a finding, and also drift that only the plan shows, counts once.
func (r *Result) Blocking() (n int) {
	counted := map[string]bool{}
	for _, d := range r.Drift {
		if d.Blocks() && (d.Address == "" || !counted[d.Address]) {
			counted[d.Address] = true
			n++
		}
	}
	return n
}

// Drift is one resource's drift, and what the plan would do to it.
type Drift struct {
	// Finding is nil for drift that only the plan shows.
	Finding *finding.Finding
	// Run is that of the finding's latest change, if a pipeline made it. Check leaves it to its caller.
	Run origin.Run
	// Address is the one in the plan's code. MovedFrom is the state's, if that is another.
	Address, MovedFrom string
	// Destroys is plan.Replace or plan.Destroy if the apply would delete the resource.
	Destroys plan.Action
	// Excused means that the change needs no finding, as when configured automation made it.
	Excused bool
	// ClosedByHand is the id of the finding that had this drift until a person closed it. Finding is then nil.
	ClosedByHand string
	Settings     []Setting
}

// Setting is one drifted setting, and what the plan would do to it.
type Setting struct {
	Part, Path       string
	Outcome          finding.Fate
	Current, Planned setting.Value
	// By is the alert of the change that gave it the current value, or nil.
	By *finding.Alert
	// Unseen means that the plan is older than that change.
	Unseen bool
	// Restored means that the plan found the wanted value in AWS again.
	Restored bool
	// Unrecorded means that the plan found a value that is neither the finding's nor the wanted one.
	Unrecorded bool
}

// Outcome is Overwrites if that is any setting's, and Keeps only if it is that of all that are still drifted.
func (d Drift) Outcome() finding.Fate {
	has := func(fate finding.Fate) bool {
		return slices.ContainsFunc(d.Settings, func(s Setting) bool { return s.Outcome == fate && (fate != finding.Leaves || !s.Restored) })
	}
	switch {
	case has(finding.Overwrites):
		return finding.Overwrites
	case has(finding.Keeps) && !has(finding.Leaves):
		return finding.Keeps
	}
	return finding.Leaves
}

// Blocks reports whether the plan would overwrite the drift though nobody chose to undo it. An exception is no such choice.
func (d Drift) Blocks() bool {
	return d.Outcome() == finding.Overwrites && !d.Excused && (d.Finding == nil || d.Finding.Undo == nil || d.OverwritesUnrecorded())
}

// OverwritesUnrecorded reports whether the plan would overwrite a value that the finding does not have,
// and that a choice to undo the finding therefore does not cover.
func (d Drift) OverwritesUnrecorded() bool {
	return slices.ContainsFunc(d.Settings, func(s Setting) bool { return s.Unrecorded && s.Outcome == finding.Overwrites })
}

// rank is lowest for what most needs to be read.
func (d Drift) rank() int {
	switch {
	case d.Destroys != "":
		return 0
	case d.Blocks():
		return 1
	}
	return 2 + slices.Index([]finding.Fate{finding.Overwrites, finding.Keeps, finding.Leaves}, d.Outcome())
}

func byUrgency(a, b Drift) int {
	return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(a.Address, b.Address))
}
