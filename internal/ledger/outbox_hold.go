package ledger

import (
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/driftledger/driftledger/internal/drift"
)

// Hold is an alert that was kept from Slack, and why.
type Hold struct {
	Alert  *drift.Alert `json:"alert"`
	Reason string       `json:"reason"`
	// Lasting means that the reason stands though the configuration changes, or the alert is queued again.
	Lasting bool `json:"lasting,omitzero"`
}

func heldKey(a *drift.Alert) Key {
	return Key{string(conversationOf(a)), join(heldSort, stamp(a.Time), a.ID)}
}

// MarkHeld keeps alerts, each with its Hold, and takes them out of the queue. One that was amended
// since it was read stays queued. The caller holds the conversation's lease.
func (l *Ledger) MarkHeld(ctx context.Context, alerts []Queued) error {
	writes := make([]Write, len(alerts))
	for i, q := range alerts {
		writes[i] = set(heldKey(q.Alert), q.Hold)
		writes[i].Indexed.Set(ByTime, Key{heldSort, join(stamp(q.Time), q.ID)})
	}
	if _, err := l.store.Put(ctx, writes...); err != nil {
		return fmt.Errorf("record held alerts: %w", err)
	}
	return l.unqueue(ctx, alerts)
}

// Holds streams every owner's held alerts from one event time to another inclusive, oldest first.
// It reads an index that may lag, and ends after an error.
func (l *Ledger) Holds(ctx context.Context, from, to time.Time) iter.Seq2[Hold, error] {
	q := Query{Index: ByTime, Partition: heldSort, From: stamp(from), To: stamp(to.Add(time.Millisecond))}
	return func(yield func(Hold, error) bool) {
		for found, err := range query[Hold](ctx, l.store, q) {
			if err != nil {
				err = fmt.Errorf("read held alerts: %w", err)
			}
			if !yield(found.value, err) {
				return
			}
		}
	}
}
