package escalation

import (
	"context"
	"iter"
	"time"

	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/ledger"
)

// unread streams the revisions in which to look for failures since start: those that the last survey did
// not reach. If there was none, as for a report on one machine, only the failed calls need be read.
func (e *Escalator) unread(ctx context.Context, reached ledger.Cursor, start time.Time) iter.Seq2[ledger.Recording, error] {
	if reached != "" || e.ReadLimit > 0 {
		return e.Ledger.Recorded(ctx, max(reached, ledger.CursorAt(start)))
	}
	return stream.Map(e.Ledger.FailedCalls(ctx, start), func(r *ledger.Revision) (ledger.Recording, error) {
		return ledger.Recording{Revision: r}, nil
	})
}
