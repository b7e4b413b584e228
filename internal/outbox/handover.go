package outbox

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/store"
)

const (
	handoverPartition = "handover"
	handedPartition   = "handed"
)

// Handover says that an owner may have yet to hear of a finding that has become theirs. Whether that is so is decided when it is sent.
type Handover struct {
	Time    time.Time `json:"time"` // of the write that queued it
	Finding string    `json:"finding"`
	To      string    `json:"to"`
}

// HandoversTo gives the conversation that holds an owner's handovers.
func (s Sink) HandoversTo(owner string) Conversation {
	return Conversation(store.Join(s.named(handoverPartition), owner))
}

// OfHandovers reports whether the conversation holds handovers, and no alerts.
func (c Conversation) OfHandovers() bool {
	return strings.HasPrefix(string(c), c.Sink().named(handoverPartition)+"#")
}

func (s Sink) handoverKey(h Handover) store.Key {
	return store.At(string(s.HandoversTo(h.To)), store.Join(handoverPartition, store.Stamp(h.Time), h.Finding))
}

// EnqueueHandover gives the write that queues a handover. It is committed with the finding, and is pending as an alert is.
func (s Sink) EnqueueHandover(h Handover) store.Write {
	w := store.Set(s.handoverKey(h), h)
	w.Indexed.Set(store.Pending, store.At(s.named(alertPartition), store.Join(store.Stamp(h.Time), h.Finding)))
	return w
}

// Handovers reads a conversation's handovers consistently, oldest first.
func (o Outbox) Handovers(ctx context.Context, c Conversation) ([]Handover, error) {
	queued, err := store.Values[Handover](ctx, o.Store, store.Prefixed(string(c), handoverPartition+"#"))
	if err != nil {
		return nil, fmt.Errorf("read unsent handovers: %w", err)
	}
	return queued, nil
}

// Recipient is an owner that a handover was sent to, with the channel that it was meant for.
type Recipient struct {
	Owner   string `json:"owner"`
	Channel string `json:"channel"`
}

func (s Sink) handedKey(findingID string) store.Key {
	return store.At(store.Join(s.named(handedPartition), findingID), toldSort)
}

// LastHandedTo gives who was last told that a finding is theirs. It is the zero Recipient if nobody was.
func (o Outbox) LastHandedTo(ctx context.Context, findingID string) (Recipient, error) {
	found, err := store.Read[Recipient](ctx, o.Store, o.Sink.handedKey(findingID))
	return found.Value, err
}

// MarkHandedOver records that an owner has been told of some findings. The caller has leased the owner's conversation.
func (o Outbox) MarkHandedOver(ctx context.Context, to Recipient, findingIDs []string) error {
	writes := make([]store.Write, len(findingIDs))
	for i, id := range findingIDs {
		writes[i] = store.Set(o.Sink.handedKey(id), to)
	}
	if err := store.PutAll(ctx, o.Store, writes...); err != nil {
		return fmt.Errorf("record sent handovers: %w", err)
	}
	return nil
}

// DequeueHandovers takes handovers out of the queue. The caller has leased their conversation.
func (o Outbox) DequeueHandovers(ctx context.Context, done []Handover) error {
	writes := make([]store.Write, len(done))
	for i, h := range done {
		writes[i] = store.Remove(o.Sink.handoverKey(h))
	}
	if err := store.PutAll(ctx, o.Store, writes...); err != nil {
		return fmt.Errorf("dequeue handovers: %w", err)
	}
	return nil
}
