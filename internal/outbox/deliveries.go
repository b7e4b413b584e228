package outbox

import (
	"context"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/store"
)

// Fate is what has become of an alert.
type Fate string

// The fates. An alert that was amended after it was sent has two, until the sink shows the amendment.
const (
	FateSent   Fate = "sent"
	FateHeld   Fate = "held"
	FateQueued Fate = "queued"
)

// Delivery is an alert and what has become of it.
type Delivery struct {
	Sink    Sink           `json:"sink"`
	Fate    Fate           `json:"fate"`
	Reason  string         `json:"reason,omitempty"` // why it was held, or went to another channel
	Channel string         `json:"channel,omitempty"`
	TS      string         `json:"ts,omitempty"` // the sink's id for the message
	SentAt  time.Time      `json:"sent_at,omitzero"`
	Alert   *finding.Alert `json:"alert"`
}

// Deliveries reads the wanted alerts of one event time in a conversation.
func (o Outbox) Deliveries(ctx context.Context, c Conversation, at time.Time, wanted func(*finding.Alert) bool) ([]Delivery, error) {
	told, err := o.Told(ctx, c, at, at)
	if err != nil {
		return nil, err
	}
	held, err := during[Hold](ctx, o.Store, c, heldSort, at, at)
	if err != nil {
		return nil, err
	}
	queued, err := during[*finding.Alert](ctx, o.Store, c, unsentSort, at, at)
	if err != nil {
		return nil, err
	}
	var all []Delivery
	if len(told) > 0 {
		m, err := o.messageAt(ctx, c, at)
		if err != nil {
			return nil, err
		}
		for _, a := range told {
			all = append(all, Delivery{Sink: o.Sink, Fate: FateSent, Reason: m.Detour, Channel: m.Channel, TS: m.TS, SentAt: m.SentAt, Alert: a})
		}
	}
	for _, h := range held {
		all = append(all, Delivery{Sink: o.Sink, Fate: FateHeld, Reason: h.Reason, Alert: h.Alert})
	}
	for _, a := range queued {
		all = append(all, Delivery{Sink: o.Sink, Fate: FateQueued, Alert: a})
	}
	return slices.DeleteFunc(all, func(d Delivery) bool { return !wanted(d.Alert) }), nil
}

// messageAt gives the message that spans an event time: the one anchored just before it, or just after.
func (o Outbox) messageAt(ctx context.Context, c Conversation, at time.Time) (Message, error) {
	before, after := store.Prefixed(string(c), messageSort+"#"), store.Prefixed(string(c), messageSort+"#")
	after.From, after.Limit = store.Join(messageSort, store.Stamp(at)), 1
	before.To, before.Descending, before.Limit = after.From, true, 1
	for _, q := range []store.Query{after, before} {
		for m, err := range store.Stream[Message](ctx, o.Store, q) {
			if err != nil || !at.Before(m.Value.First) && !at.After(m.Value.Last) {
				return m.Value, err
			}
		}
	}
	return Message{}, nil
}
