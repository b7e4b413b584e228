// Package ledger keeps changes, the histories of resources with their findings, claims and sessions, in a store.
// Its invariants are listed in docs/architecture.md.
package ledger

import (
	"context"
	"time"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger/plans"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/store"
)

// Ledger is safe for concurrent use, and beside others on the same store.
type Ledger struct {
	// Store and Now are also for the features that keep items of their own.
	Store store.Store
	Now   func() time.Time
	// Sinks each get every alert, in a queue of their own.
	Sinks []outbox.Sink

	longLists *longLists
}

// New returns the ledger kept in a store, whose alerts go to Slack.
func New(s store.Store, now func() time.Time) *Ledger {
	return &Ledger{Store: s, Now: now, Sinks: []outbox.Sink{outbox.Slack}, longLists: &longLists{}}
}

// Batch runs work on a view of the ledger that the store may make one transaction. A Batch within it joins it.
func (l *Ledger) Batch(ctx context.Context, work func(*Ledger) error) error {
	return l.Store.Batch(ctx, func(s store.Store) error {
		view := *l
		view.Store = s
		return work(&view)
	})
}

// Outbox gives a sink's queue.
func (l *Ledger) Outbox(sink outbox.Sink) outbox.Outbox {
	return outbox.Outbox{Store: l.Store, Now: l.Now, Sink: sink}
}

// Plans gives the stored plans. One that is added bears on no finding until PlanStored is called.
func (l *Ledger) Plans() plans.Archive { return plans.Archive{Store: l.Store} }

// enqueue gives the writes that queue alerts for every sink.
func (l *Ledger) enqueue(alerts ...*finding.Alert) []store.Write {
	var writes []store.Write
	for _, sink := range l.Sinks {
		for _, a := range alerts {
			writes = append(writes, sink.Enqueue(a))
		}
	}
	return writes
}
