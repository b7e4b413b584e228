package ingest

import (
	"context"
	"time"

	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/ledger"
)

// Reclassify judges the stored changes from a time on again, under the present configuration.
// After each step it calls progress with the number of changes that the step took.
func (in *Ingester) Reclassify(ctx context.Context, since time.Time, progress func(int)) (Tally, error) {
	var total Tally
	for changes, err := range stream.Pages(in.Ledger.KeysSince(ctx, since), roundSize) {
		if err != nil {
			return total, err
		}
		tally, err := in.batch(ctx, func(w *work) error {
			w.revisit(ledger.ByConfiguration, changes)
			return w.drain(ctx)
		})
		total.Add(tally)
		if err != nil {
			return total, err
		}
		progress(len(changes))
	}
	return total, nil
}
