package ingest

import (
	"context"

	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/judge"
)

// Learn stores only what records tell about other records: sessions, tags and creations.
func (in *Ingester) Learn(ctx context.Context, records []*cloudtrail.Record) error {
	_, err := in.batch(ctx, func(w *work) error {
		if err := w.learnSessions(ctx, records); err != nil {
			return err
		}
		var seen []judge.Sighting
		j, facts := w.judge(ctx)
		for _, r := range records {
			if outcome, _ := j.Effect(r); outcome.Stored() {
				seen = append(seen, j.Sightings(judge.Observe(r))...)
			}
		}
		if err := facts.Err(); err != nil {
			return err
		}
		_, err := w.ledger.AddSightings(ctx, seen)
		return err
	})
	return err
}

// Explain gives the verdict on each record, reads included, and stores nothing.
func (in *Ingester) Explain(ctx context.Context, records []*cloudtrail.Record) ([]*judge.Change, error) {
	changes := make([]*judge.Change, len(records))
	_, err := in.batch(ctx, func(w *work) error {
		j, facts := w.judge(ctx)
		for i, r := range records {
			changes[i] = &j.Of(judge.Observe(r)).Change
		}
		return facts.Err()
	})
	return changes, err
}
