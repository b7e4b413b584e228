package outbox

import (
	"context"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/store"
)

// Hold is an alert that was kept from the sink, and why.
type Hold struct {
	Alert  *finding.Alert `json:"alert"`
	Reason string         `json:"reason"`
	// Lasting means that the reason stands though the configuration changes, or the alert is queued again.
	Lasting bool `json:"lasting,omitzero"`
	// DigestOnly means that the alert's owner asked for the hold. Format 1 did not store it: see underDigestOnly.
	DigestOnly bool `json:"digest_only,omitzero"`
}

// format1DigestOnly starts the reason of each hold that format 1 stored for an owner's digest_only.
const format1DigestOnly = "its owner's digest_only covers "

// underDigestOnly gives DigestOnly for a hold of any format.
func (h Hold) underDigestOnly() bool {
	return h.DigestOnly || strings.HasPrefix(h.Reason, format1DigestOnly)
}

func (s Sink) heldKey(a *finding.Alert) store.Key {
	return store.At(string(s.ConversationOf(a)), store.Join(heldSort, store.Stamp(a.Time), a.ID))
}

func (s Sink) holdWrite(h *Hold) store.Write {
	w := store.Set(s.heldKey(h.Alert), h)
	w.Indexed.Set(store.ByTime, store.At(s.named(heldSort), store.Join(store.Stamp(h.Alert.Time), h.Alert.ID)))
	return w
}

// Release gives the write that ends an alert's hold, if it has one, so that it is weighed afresh when it is next queued.
func (s Sink) Release(a *finding.Alert) store.Write { return store.Remove(s.heldKey(a)) }

// MarkHeld keeps alerts, each with its Hold, and takes them out of the queue. One that was amended
// since it was read stays queued. The caller has leased the conversation.
func (o Outbox) MarkHeld(ctx context.Context, alerts []Queued) error {
	writes := make([]store.Write, len(alerts))
	for i, q := range alerts {
		writes[i] = o.Sink.holdWrite(q.Hold)
	}
	if _, err := o.Store.Put(ctx, writes...); err != nil {
		return fmt.Errorf("record held alerts: %w", err)
	}
	return o.unqueue(ctx, alerts)
}

// Holds streams every owner's held alerts from one event time to another inclusive, oldest first.
// It reads an index that may lag, and ends after an error.
func (o Outbox) Holds(ctx context.Context, from, to time.Time) iter.Seq2[Hold, error] {
	q := store.Query{Index: store.ByTime, Partition: o.Sink.named(heldSort), From: store.Stamp(from), To: store.Stamp(to.Add(time.Millisecond))}
	return store.StreamValues[Hold](ctx, o.Store, q)
}
