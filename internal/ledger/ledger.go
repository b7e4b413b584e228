// Package ledger keeps changes, the histories of resources with their findings, claims and sessions, in a store.
// Its invariants are listed in docs/architecture.md.
package ledger

import (
	"context"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/config"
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
	// Subscribers are the sinks that each get every update to a finding instead.
	Subscribers []outbox.Sink

	longLists  *longLists
	remembered *remembered // nil but in a view of RememberingFindings
}

// New returns the ledger kept in a store, whose alerts go to Slack.
func New(s store.Store, now func() time.Time) *Ledger {
	return &Ledger{Store: s, Now: now, Sinks: []outbox.Sink{outbox.Slack}, longLists: &longLists{}}
}

// Under gives a view of the ledger that queues for a configuration's sinks, and for Slack only if that is used.
func (l *Ledger) Under(cfg *config.Config) *Ledger {
	if cfg == nil || len(cfg.Sinks) == 0 {
		return l
	}
	view := *l
	view.Subscribers = make([]outbox.Sink, len(cfg.Sinks))
	for i, s := range cfg.Sinks {
		view.Subscribers[i] = outbox.Sink(s.Name)
	}
	if len(cfg.AlertChannels()) == 0 {
		view.Sinks = nil
	}
	return &view
}

// Outboxes gives the queue of each of Sinks and Subscribers.
func (l *Ledger) Outboxes() []outbox.Outbox {
	var boxes []outbox.Outbox
	for _, sink := range slices.Concat(l.Sinks, l.Subscribers) {
		boxes = append(boxes, l.Outbox(sink))
	}
	return boxes
}

// Backlog counts what is unsent to any sink, and gives the time of the oldest. It reads an index that may lag.
func (l *Ledger) Backlog(ctx context.Context) (count int, oldest time.Time, err error) {
	for _, box := range l.Outboxes() {
		n, since, err := box.Backlog(ctx)
		if err != nil {
			return 0, time.Time{}, err
		}
		if n > 0 && (count == 0 || since.Before(oldest)) {
			oldest = since
		}
		count += n
	}
	return count, oldest, nil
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
