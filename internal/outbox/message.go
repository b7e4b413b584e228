package outbox

import (
	"context"
	"fmt"
	"time"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/store"
)

// Window is the longest span of event time that one message covers.
const Window = 15 * time.Minute

// Message is one message in a sink. It stands for all of a conversation's told alerts of one Route from
// First to Last; the spans of two messages of one Route never overlap.
type Message struct {
	// Route is the channel that a route gave its alerts. It is empty for those that go to their owner's.
	Route string `json:"route,omitempty"`
	// Anchor is the event time that it is filed under. It lies in the span, and never moves.
	Anchor time.Time `json:"anchor"`
	First  time.Time `json:"first"`
	Last   time.Time `json:"last"`

	// Leading are the alerts that it has room for. With the counts, they let a new alert join
	// without a read of the others.
	Leading   []*finding.Alert `json:"leading"`
	Standing  int              `json:"standing"` // its alerts that are not withdrawn
	Withdrawn int              `json:"withdrawn"`

	Channel   string `json:"channel"` // as configured
	ChannelID string `json:"channel_id"`
	TS        string `json:"ts"`               // the sink's id for it; empty until it is posted
	Detour    string `json:"detour,omitempty"` // why it is not in its owner's channel, and the fix
	Digest    string `json:"digest"`           // of what it shows

	// Mention is the sink's user who made its changes, if one was known when it was posted.
	Mention string `json:"mention,omitempty"`

	// Escalated means that its channel was notified of a critical change, by the post or a reply.
	Escalated bool `json:"escalated,omitzero"`

	SentAt    time.Time `json:"sent_at"`
	UpdatedAt time.Time `json:"updated_at,omitzero"`
}

// Messages reads a conversation's messages that are anchored from one event time to another
// inclusive, oldest first.
func (o Outbox) Messages(ctx context.Context, c Conversation, from, to time.Time) ([]Message, error) {
	return during[Message](ctx, o.Store, c, messageSort, from, to)
}

// MarkSent records that the sink shows a message, which now covers one or more queued alerts.
// The caller has leased the conversation.
//
// There may be too many alerts for one transaction. So the message is committed with the first,
// and none is dequeued until all are told: after an interruption, at least one is both queued and
// told, which is the next notifier's sign to count the message's alerts afresh.
func (o Outbox) MarkSent(ctx context.Context, m Message, alerts []Queued) error {
	told := make([]store.Write, len(alerts))
	for i, q := range alerts {
		told[i] = store.Set(o.Sink.toldKey(q.Alert), toldAlert{*q.Alert, m.Route})
	}
	key := store.At(told[0].Partition, store.Join(messageSort, store.Stamp(m.Anchor)))
	if m.Route != "" {
		key.Sort += "#" + store.Join(m.Route)
	}
	if err := o.Store.Commit(ctx, store.Set(key, m), told[0]); err != nil {
		return fmt.Errorf("record a sent message: %w", err)
	}
	if _, err := o.Store.Put(ctx, told[1:]...); err != nil {
		return fmt.Errorf("record sent alerts: %w", err)
	}
	return o.Dequeue(ctx, alerts)
}
