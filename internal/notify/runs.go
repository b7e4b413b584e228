package notify

import (
	"context"
	"time"

	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/trace"
	"github.com/driftledger/driftledger/internal/view"
)

// runsTimeout is the longest that a message waits to learn its pull requests.
const runsTimeout = 2 * time.Second

// addRuns finds the pull requests that set the values which drifted, and those behind another pipeline's changes.
// It leaves out what cannot be read in time: an alert matters more than its pull request.
func (d *draft) addRuns(ctx context.Context, l *ledger.Ledger) {
	ctx, cancel := context.WithTimeout(ctx, runsTimeout)
	defer cancel()
	d.Applied, d.Runs = map[string]*ledger.Applied{}, map[string]origin.Run{}
	joiner := trace.NewJoiner(l.Store)
	for i, group := range view.ByResource(d.Leading) {
		f := d.Findings[i]
		if f == nil || f.Status == finding.Reconciled {
			continue
		}
		applied, err := l.AppliedBefore(ctx, group[0])
		if err == nil && applied != nil && joiner.Join(ctx, applied.Change) == nil {
			d.Applied[f.ID] = applied
		}
	}
	for _, a := range d.Leading {
		if a.Origin != origin.Pipeline || a.Withdrawn {
			continue
		}
		if c, err := trace.Change(ctx, l, a.EventID); err == nil && c != nil {
			d.Runs[a.EventID] = c.Run
		}
	}
}
