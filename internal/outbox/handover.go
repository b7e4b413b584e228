package outbox

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/store"
)

const (
	handoverPartition = "handover"
	handedPartition   = "handed"
	leftSort          = "left"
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

func (s Sink) handoverKey(findingID, owner string) store.Key {
	return store.At(string(s.HandoversTo(owner)), store.Join(handoverPartition, findingID))
}

// EnqueueHandover gives the write that queues a handover, in the place of any of the same finding to the same owner. It is
// committed with the finding, and is pending as an alert is. version rises with each write to the resource's findings, from 1.
func (s Sink) EnqueueHandover(h Handover, version int64) store.Write {
	w := store.Set(s.handoverKey(h.Finding, h.To), h)
	w.Version = version
	w.Indexed.Set(store.Pending, store.At(s.named(alertPartition), store.Join(store.Stamp(h.Time), h.Finding)))
	return w
}

// CancelHandover gives the write that takes a finding's handover to an owner out of the queue, if there is one.
func (s Sink) CancelHandover(findingID, owner string) store.Write {
	return store.Remove(s.handoverKey(findingID, owner))
}

func (s Sink) leftKey(findingID, owner string) store.Key {
	return store.At(store.Join(s.named(handedPartition), findingID), store.Join(leftSort, owner))
}

// MarkLeft gives the write that records that a finding has left an owner, at a version as EnqueueHandover takes it.
func (s Sink) MarkLeft(findingID, owner string, version int64) store.Write {
	return store.Set(s.leftKey(findingID, owner), version)
}

// QueuedHandover is an unsent handover, as it was when it was read.
type QueuedHandover struct {
	Handover
	key     store.Key
	version int64
}

// Handovers reads a conversation's handovers consistently.
func (o Outbox) Handovers(ctx context.Context, c Conversation) ([]QueuedHandover, error) {
	stored := store.Stream[Handover](ctx, o.Store, store.Prefixed(string(c), handoverPartition+"#"))
	queued, err := stream.Collect(stream.Map(stored, func(found store.Stored[Handover]) (QueuedHandover, error) {
		return QueuedHandover{found.Value, found.Key, found.Version}, nil
	}))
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

// sentHandover is who a finding was last handed to, and the version at which that handover was queued.
type sentHandover struct {
	Recipient
	Version int64 `json:"version"`
}

// LastHandedTo gives who was last told that a handover's finding is theirs, or the zero Recipient if nobody was.
// cameBack means that the finding has left the handover's owner since then.
func (o Outbox) LastHandedTo(ctx context.Context, h Handover) (last Recipient, cameBack bool, _ error) {
	sent, err := store.Read[sentHandover](ctx, o.Store, o.Sink.handedKey(h.Finding))
	if err != nil {
		return last, false, err
	}
	left, err := store.Read[int64](ctx, o.Store, o.Sink.leftKey(h.Finding, h.To))
	return sent.Value.Recipient, left.Value > sent.Value.Version, err
}

// MarkHandedOver records that an owner has been sent some handovers. The caller has leased the owner's conversation.
func (o Outbox) MarkHandedOver(ctx context.Context, to Recipient, sent []QueuedHandover) error {
	writes := make([]store.Write, len(sent))
	for i, h := range sent {
		writes[i] = store.Set(o.Sink.handedKey(h.Finding), sentHandover{to, h.version})
	}
	if err := store.PutAll(ctx, o.Store, writes...); err != nil {
		return fmt.Errorf("record sent handovers: %w", err)
	}
	return nil
}

// DequeueHandovers takes handovers out of the queue. One that was queued again since it was read stays.
// The caller has leased their conversation.
func (o Outbox) DequeueHandovers(ctx context.Context, done []QueuedHandover) error {
	writes := make([]store.Write, len(done))
	for i, h := range done {
		writes[i] = store.Write{Item: store.Item{Key: h.key, Version: h.version + 1}, If: store.IfNext, Delete: true}
	}
	if _, err := o.Store.Put(ctx, writes...); err != nil {
		return fmt.Errorf("dequeue handovers: %w", err)
	}
	return nil
}
