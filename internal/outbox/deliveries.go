package outbox

import (
	"context"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/finding"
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
	// DigestOnly means that it was held because its owner asked for that.
	DigestOnly bool `json:"-"`
}

// Deliveries reads the wanted alerts of one event time in a conversation.
func (o Outbox) Deliveries(ctx context.Context, c Conversation, at time.Time, wanted func(*finding.Alert) bool) ([]Delivery, error) {
	told, err := during[*toldAlert](ctx, o.Store, c, toldSort, at, at)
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
		messages, err := o.messagesAt(ctx, c, at)
		if err != nil {
			return nil, err
		}
		for _, t := range told {
			m := messages[t.Route]
			all = append(all, Delivery{Sink: o.Sink, Fate: FateSent, Reason: m.Detour, Channel: m.Channel, TS: m.TS, SentAt: m.SentAt, Alert: &t.Alert})
		}
	}
	for _, h := range held {
		all = append(all, Delivery{Sink: o.Sink, Fate: FateHeld, Reason: h.Reason, Alert: h.Alert, DigestOnly: h.underDigestOnly()})
	}
	for _, a := range queued {
		all = append(all, Delivery{Sink: o.Sink, Fate: FateQueued, Alert: a})
	}
	return slices.DeleteFunc(all, func(d Delivery) bool { return !wanted(d.Alert) }), nil
}

// messagesAt gives the messages that span an event time, by their Route.
func (o Outbox) messagesAt(ctx context.Context, c Conversation, at time.Time) (map[string]Message, error) {
	nearby, err := o.Messages(ctx, c, at.Add(-Window), at.Add(Window))
	spanning := map[string]Message{}
	for _, m := range nearby {
		if !at.Before(m.First) && !at.After(m.Last) {
			spanning[m.Route] = m
		}
	}
	return spanning, err
}

// FindingDelivery is what a sink that takes updates has had of one finding.
type FindingDelivery struct {
	Sink    Sink   `json:"sink"`
	Finding string `json:"finding"`
	// Sent counts its events. The latest was of LastType, and went at SentAt.
	Sent     int       `json:"sent"`
	LastType EventType `json:"last_type,omitempty"`
	SentAt   time.Time `json:"sent_at,omitzero"`
	Queued   int       `json:"queued"`
	Held     string    `json:"held,omitempty"`    // why its latest change was
	Failure  string    `json:"failure,omitempty"` // why what is queued did not go at the last try
}

// DeliveryOf tells what has become of the updates to one of a resource's findings.
func (o Outbox) DeliveryOf(ctx context.Context, subject finding.Subject, findingID string) (FindingDelivery, error) {
	c := o.Sink.ConversationAbout(subject)
	standing, err := o.Standing(ctx, c, findingID)
	if err != nil {
		return FindingDelivery{}, err
	}
	d := FindingDelivery{Sink: o.Sink, Finding: findingID, Sent: standing.Events, LastType: standing.LastType, SentAt: standing.SentAt}
	if standing.Hold != nil {
		d.Held = standing.Hold.Reason
	}
	updates, err := o.Updates(ctx, c)
	for _, u := range updates {
		if u.Finding.ID == findingID {
			d.Queued++
		}
	}
	if err != nil || d.Queued == 0 {
		return d, err
	}
	failures, err := o.Failures(ctx, c)
	d.Failure = failures[c]
	return d, err
}
