package ingest

import (
	"context"
	"iter"
	"time"

	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/judge"
)

// Rejudged is a stored verdict, and the one that the present configuration gives.
type Rejudged struct{ Was, Now *judge.Change }

// Rejudge streams the stored changes from a time on with the verdicts that Reclassify would reach. It writes nothing.
func (in *Ingester) Rejudge(ctx context.Context, since time.Time) iter.Seq2[Rejudged, error] {
	w := &work{ledger: in.Ledger, config: in.Config, now: in.Now, self: in.Self}
	return stream.Paged(in.Ledger.KeysSince(ctx, since), roundSize, func(changes []string) ([]Rejudged, error) {
		jobs := make([]*job, len(changes))
		for i, key := range changes {
			jobs[i] = &job{key: key}
		}
		jobs, err := w.observe(ctx, jobs)
		if err != nil {
			return nil, err
		}
		updates, _, err := w.judgeAll(ctx, jobs)
		if err != nil {
			return nil, err
		}
		rejudged := make([]Rejudged, len(updates))
		for i, u := range updates {
			rejudged[i] = Rejudged{&u.Previous.Change, &u.Change}
		}
		return rejudged, nil
	})
}
