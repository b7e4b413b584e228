package judge

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/change/edit"
	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/finding"
)

// claimTime is how long a pipeline's own state has to claim a part that it added to another's resource.
const claimTime = 30 * time.Minute

// kind says what finding, if any, a change puts one resource in.
func (j Judge) kind(out *Verdict, t Touched, p place) finding.Kind {
	c := &out.Change
	untrusted := c.OutOfBand || out.cutsTrail() || out.tampersThroughStackSet()
	switch {
	case c.Effect != effect.Change:
		return ""
	case t.Match == ownership.None && len(target.RemovedVersions(p.question.Record, p.question.Call)) > 0:
		return "" // an old revision was cleaned up, which leaves nothing to import or undo
	case untrusted && t.Match == ownership.None:
		return finding.Unmanaged
	case untrusted:
		return finding.Drift
	case c.Origin != origin.Pipeline || t.State == "":
		return ""
	}

	state, _ := j.Facts.State(t.State)
	if out.appliedBy(state) {
		return ""
	}
	// A record from well in the future shows that the clock cannot time the wait.
	if due := c.Time.Add(claimTime); mayBeItsOwnPart(t, p) && j.Now.Before(due) && j.Now.After(c.Time.Add(-claimTime)) {
		out.Due = due
		c.because(fmt.Sprintf("state %s is not this pipeline's: waiting until %s for its own state to claim the part",
			t.State, due.Format(time.RFC3339)))
		return ""
	}
	c.because(fmt.Sprintf("foreign: state %s is applied by %s, not %s", t.State, strings.Join(state.Pipelines, " or "), c.Pipeline))
	return finding.Foreign
}

// appliedBy reports whether the call came from a pipeline that may apply a state. Any may, if it names none.
func (out *Verdict) appliedBy(state State) bool {
	return slices.ContainsFunc(out.pipelines, func(name string) bool {
		return len(state.Pipelines) == 0 || slices.Contains(state.Pipelines, name)
	})
}

// mayBeItsOwnPart reports whether a call joined only to the whole of a part that it added.
func mayBeItsOwnPart(t Touched, p place) bool {
	onWhole := p.Whole.Claim != nil && p.Whole.Address == t.Address
	return t.Match == ownership.ByParent ||
		onWhole && slices.ContainsFunc(t.Edits, func(e edit.Edit) bool { return e.Op == edit.Add && e.Setting != edit.Whole })
}
