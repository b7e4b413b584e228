// Package ingest takes records and state versions into the ledger, for the CLI and Lambda alike.
//
// Facts arrive in any order, from any number of writers. Two rules make the result the same:
// whoever stores a fact judges again the changes that wait for it, and whoever stores a change
// reads its facts again afterwards. One of the two always sees the other.
package ingest

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/deployment"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/ledger"
)

// Ingester is safe for concurrent use, and beside others on the same ledger.
type Ingester struct {
	Ledger *ledger.Ledger
	Config *config.Config
	Now    func() time.Time
	// Self is the deployment that it runs in, if any. A change to that is of the highest severity.
	Self deployment.Deployment
	// HoldBefore holds back the alerts of changes that are new to the ledger and older than this.
	HoldBefore time.Time
	// Unforwarded says that the records are from before their accounts and regions were forwarded to Self.
	Unforwarded bool
	// Operator, if set, is named in each amendment.
	Operator ledger.Operator
}

// Record takes in a batch of records of any effect.
// After an error, some may be stored: giving them again completes the work.
// What a late record alters in a long history is left to Resume.
func (in *Ingester) Record(ctx context.Context, records []*cloudtrail.Record) (Tally, error) {
	return in.RecordAll(ctx, slices.Values([][]*cloudtrail.Record{records}))
}

// RecordAll is Record for one batch after another. Where the store has transactions, they share one.
func (in *Ingester) RecordAll(ctx context.Context, batches iter.Seq[[]*cloudtrail.Record]) (Tally, error) {
	return in.batch(ctx, func(w *work) error {
		for records := range batches {
			if err := w.take(ctx, records); err != nil {
				return err
			}
		}
		return w.drain(ctx)
	})
}

// take judges a batch of records, and leaves its last round to be stored.
func (w *work) take(ctx context.Context, records []*cloudtrail.Record) error {
	if err := w.learnSessions(ctx, records); err != nil {
		return err
	}
	for _, r := range records {
		outcome, _ := judge.Judge{Config: w.config}.Effect(r)
		w.tally.Effects[outcome]++
		if !outcome.Stored() {
			// A call that the configuration now classes as an operation may be stored from before.
			outcome, _ = effect.Of(r, catalog.Lookup(r.Source, r.Name))
		}
		if outcome.Stored() {
			w.give(r)
		}
	}
	for len(w.queue) > 0 {
		if err := w.advance(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Resume does what was waiting for a time that has now come: it judges such changes again, makes the replays that were put off, and
// forgets the sessions that can no longer matter.
func (in *Ingester) Resume(ctx context.Context) (Tally, error) {
	return in.batch(ctx, func(w *work) error {
		if err := w.endWaits(ctx); err != nil {
			return err
		}
		return w.ledger.ForgetSessions(ctx)
	})
}

// batch runs a piece of work, as one transaction where the store has those.
func (in *Ingester) batch(ctx context.Context, do func(*work) error) (Tally, error) {
	w := &work{
		config: in.Config, now: in.Now, tally: newTally(), waiting: map[string]*job{},
		self: in.Self, holdBefore: in.HoldBefore, unforwarded: in.Unforwarded, operator: in.Operator,
	}
	err := in.Ledger.Batch(ctx, func(l *ledger.Ledger) error {
		w.ledger = l
		return do(w)
	})
	return w.tally, err
}

// Reclassify judges the stored changes from a time on again, under the present configuration.
// After each step it calls progress with the number of changes that the step took.
func (in *Ingester) Reclassify(ctx context.Context, since time.Time, progress func(int)) (Tally, error) {
	var total Tally
	for changes, err := range stream.Pages(in.Ledger.KeysSince(ctx, since), roundSize) {
		if err != nil {
			return total, err
		}
		tally, err := in.batch(ctx, func(w *work) error {
			w.handsOver = true
			w.revisit(ledger.ByConfiguration, changes)
			return w.drain(ctx)
		})
		total.Add(tally)
		if err != nil {
			return total, err
		}
		progress(len(changes))
	}
	tally, err := in.batch(ctx, func(w *work) error { return w.endWaits(ctx) })
	total.Add(tally)
	return total, err
}
