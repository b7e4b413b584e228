package judge

import (
	"fmt"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/terraform/plan"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// A reading's code may be a working copy, so what it wants counts only if some version of the state has agreed with it.

// withAbsorbed gives an observation with the drift that a refresh has taken into state: those of its differences that an
// apply would put back to what was last agreed. It also gives the time after which that drift was made.
func withAbsorbed(past tenure.Past, o finding.Observed, differences []plan.Difference) (_ finding.Observed, since time.Time) {
	all := *o.Observation
	all.Undoes, since = slices.Clone(all.Undoes), past[0].From
	for _, d := range differences {
		if from, absorbed := past.Absorbed(d.Setting, d.Wanted); d.InState && absorbed {
			all.Undoes = append(all.Undoes, d.Setting)
			since = slices.MinFunc([]time.Time{since, from}, time.Time.Compare)
		}
	}
	return finding.Observed{Observation: &all}, since
}

// vouchedFor gives a reading's writes the wanted values that the state vouches for, and leaves out those that then have them.
func vouchedFor(past tenure.Past, writes []finding.Write) []finding.Write {
	claim := past[0].Claim
	for _, w := range writes {
		stored := setting.Normal(claim.Type, w.Path, claim.Value(w.Path))
		if !w.Deletes() && !stored.Equals(w.Expected.Wanted.Value) {
			w.Expected.Wanted.Value, _ = past.LastAgreed(w.Path)
		}
	}
	return slices.DeleteFunc(writes, func(w finding.Write) bool { return w.Value.Equals(w.Expected.Wanted.Value) })
}

// readingSummary gives the values too, where one setting is all that differs.
func readingSummary(o finding.Observed, claim *ownership.Claim) string {
	for _, d := range o.Found(claim) {
		if len(o.Undoes) == 1 && d.Setting == o.Undoes[0] && d.Old != "" && d.Value != "" {
			return fmt.Sprintf("a reading found %s changed from %s to %s", d.Setting, d.Old, d.Value)
		}
	}
	return driftSummary("a reading", o)
}
