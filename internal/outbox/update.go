package outbox

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/store"
)

// A sink that cannot edit its messages is queued updates in the place of alerts. Its conversations are
// each about one resource, and have these sorts too.
const (
	standingSort = "standing"
	expirySort   = "expiry"
	failureSort  = "failure"
)

// Update is a finding as one write left it.
type Update struct {
	Time    time.Time       `json:"time"` // of the write
	Finding finding.Finding `json:"finding"`
	// Alert is the most pressing of the finding's alerts that the write dealt with. A decision has none.
	Alert *finding.Alert `json:"alert,omitempty"`
	// Withdrawn means that the finding is no more. SupersededBy names the one that has its changes now, if any has.
	Withdrawn    bool   `json:"withdrawn,omitzero"`
	SupersededBy string `json:"superseded_by,omitempty"`
}

// ConversationAbout gives the conversation that holds the updates to a resource's findings.
func (s Sink) ConversationAbout(subject finding.Subject) Conversation {
	return Conversation(store.Join(s.named(alertPartition), subject.Name, subject.Scope))
}

// EnqueueUpdate gives the write that queues an update to an episode. It is committed with the finding.
// version is that of the resource's history, and puts its updates in order.
func (s Sink) EnqueueUpdate(e *finding.Episode, version int64, u Update) store.Write {
	order := store.Join(fmt.Sprintf("%016d", version), string(e.First), e.Finding.ID)
	w := store.Set(store.At(string(s.ConversationAbout(e.Subject)), unsentSort+"#"+order), u)
	w.Indexed.Set(store.Pending, store.At(s.named(alertPartition), store.Stamp(u.Time)+"#"+order))
	return w
}

// QueuedUpdate is an update that the sink has not dealt with.
type QueuedUpdate struct {
	Update
	// ID is unique to the update and the sink, however often it is read.
	ID  string
	key store.Key
}

// Updates reads a conversation's queued updates consistently, oldest first. If there are none, it gives
// one for an exception that has expired, since no write marks that.
func (o Outbox) Updates(ctx context.Context, c Conversation) ([]QueuedUpdate, error) {
	queued, err := o.updatesUnder(ctx, c, unsentSort)
	if err != nil || len(queued) > 0 {
		return queued, err
	}
	expiries, err := o.updatesUnder(ctx, c, expirySort)
	return slices.DeleteFunc(expiries, func(q QueuedUpdate) bool { return q.Time.After(o.Now()) }), err
}

func (o Outbox) updatesUnder(ctx context.Context, c Conversation, sort string) ([]QueuedUpdate, error) {
	var queued []QueuedUpdate
	for found, err := range store.Stream[Update](ctx, o.Store, store.Prefixed(string(c), sort+"#")) {
		if err != nil {
			return nil, fmt.Errorf("read unsent updates: %w", err)
		}
		u := found.Value
		u.Finding = u.Finding.AsOf(u.Time).Worded()
		queued = append(queued, QueuedUpdate{Update: u, ID: finding.Fingerprint(string(c), found.Key.Sort, store.Stamp(u.Time)), key: found.Key})
	}
	return queued, nil
}

// Expired lists the conversations in which the sink was told of an exception that has now ended.
// It reads an index that may lag.
func (o Outbox) Expired(ctx context.Context) ([]Conversation, error) {
	due := store.Query{Index: store.Pending, Partition: o.Sink.named(expirySort), To: store.Stamp(o.Now().Add(time.Millisecond))}
	return stream.Collect(stream.Map(o.Store.Query(ctx, due), func(item store.Item) (Conversation, error) { return Conversation(item.Partition), nil }))
}

// Standing is where one finding stands with a sink.
type Standing struct {
	// Finding is as its last update left it, whether or not that was sent. It is nil before the first.
	Finding *finding.Finding `json:"finding"`
	// Alert is the last that an update brought, and Hold is set if that one was held.
	Alert *finding.Alert `json:"alert,omitempty"`
	Hold  *Hold          `json:"hold,omitempty"`
	// Told means that the sink knows of the finding. Tried means that it may: a first event was begun.
	Told  bool `json:"told,omitzero"`
	Tried bool `json:"tried,omitzero"`
	// Events counts those that were sent. The latest was of LastType, and went at SentAt.
	Events   int       `json:"events,omitzero"`
	LastType EventType `json:"last_type,omitempty"`
	SentAt   time.Time `json:"sent_at,omitzero"`
}

func findingKey(c Conversation, sort, id string) store.Key {
	return store.At(string(c), store.Join(sort, id))
}

// Standing reads where a finding stands, consistently.
func (o Outbox) Standing(ctx context.Context, c Conversation, findingID string) (Standing, error) {
	found, err := store.Read[Standing](ctx, o.Store, findingKey(c, standingSort, findingID))
	if err != nil {
		return Standing{}, fmt.Errorf("read what was sent of %s: %w", findingID, err)
	}
	return found.Value, nil
}

// Step is what one or more updates to a finding come to for a sink.
type Step struct {
	Conversation  Conversation
	Updates       []QueuedUpdate // oldest first
	Before, After Standing
	// Event is nil if the sink is not to be told.
	Event *Event
}

// MarkTried records, before a finding's first event is sent, that the sink may come to have it.
func (o Outbox) MarkTried(ctx context.Context, s Step) error {
	s.Before.Tried = true
	return store.PutAll(ctx, o.Store, store.Set(findingKey(s.Conversation, standingSort, s.After.Finding.ID), s.Before))
}

// MarkDone records a step, and takes its updates out of the queue. The caller has a lease that covers the conversation.
func (o Outbox) MarkDone(ctx context.Context, s Step) error {
	var dequeue []store.Write
	for _, q := range s.Updates {
		dequeue = append(dequeue, store.Remove(q.key))
	}
	// There may be too many for one transaction. The last holds the finding as it stands, so it goes last.
	earlier, last := dequeue[:len(dequeue)-1], dequeue[len(dequeue)-1]
	if err := store.PutAll(ctx, o.Store, earlier...); err != nil {
		return fmt.Errorf("dequeue updates: %w", err)
	}
	id := s.After.Finding.ID
	writes := append(o.holdWrites(s), last, store.Set(findingKey(s.Conversation, standingSort, id), s.After))
	switch expiry := findingKey(s.Conversation, expirySort, id); {
	case s.After.excepted():
		until := s.After.Finding.Exception.Until
		w := store.Set(expiry, Update{Time: until, Finding: *s.After.Finding})
		w.Indexed.Set(store.Pending, store.At(o.Sink.named(expirySort), store.Join(store.Stamp(until), id)))
		writes = append(writes, w)
	case s.Before.excepted() && expiry != last.Key:
		writes = append(writes, store.Remove(expiry))
	}
	if err := o.Store.Commit(ctx, writes...); err != nil {
		return fmt.Errorf("record what was sent of %s: %w", id, err)
	}
	return nil
}

// excepted reports whether the sink takes the finding to be excepted.
func (s Standing) excepted() bool { return s.Told && s.Finding.Status == finding.Excepted }

// holdWrites keeps the digest's list of held alerts in line with a step.
func (o Outbox) holdWrites(s Step) []store.Write {
	switch was := s.Before.Hold; {
	case s.After.Hold != nil:
		return []store.Write{o.Sink.holdWrite(s.After.Hold)}
	case was != nil && !s.Before.Told && was.Alert.ID == s.After.Alert.ID:
		return []store.Write{store.Remove(o.Sink.heldKey(was.Alert))}
	}
	return nil
}

func failureKey(c Conversation) store.Key { return store.At(string(c), failureSort) }

// Failures gives why the sink last failed to take an update, for those of the conversations in which it has.
func (o Outbox) Failures(ctx context.Context, conversations ...Conversation) (map[Conversation]string, error) {
	keys := make([]store.Key, len(conversations))
	for i, c := range conversations {
		keys[i] = failureKey(c)
	}
	found, err := store.ReadAll[string](ctx, o.Store, keys)
	if err != nil {
		return nil, fmt.Errorf("read failed deliveries: %w", err)
	}
	failures := map[Conversation]string{}
	for key, reason := range found {
		if reason.Version > 0 {
			failures[Conversation(key.Partition)] = reason.Value
		}
	}
	return failures, nil
}

// MarkFailed records why the sink did not take a conversation's next update. The reason must hold no secret.
func (o Outbox) MarkFailed(ctx context.Context, c Conversation, reason string) error {
	return store.PutAll(ctx, o.Store, store.Set(failureKey(c), reason))
}

// ClearFailure takes back MarkFailed.
func (o Outbox) ClearFailure(ctx context.Context, c Conversation) error {
	return store.PutAll(ctx, o.Store, store.Remove(failureKey(c)))
}

// SummaryConversation is what to lease before putting the updates of many conversations in one message.
func (s Sink) SummaryConversation() Conversation { return Conversation(s.named("summary")) }

func (s Sink) summaryKey() store.Key { return store.At(string(s.SummaryConversation()), "posted") }

// SummariesPosted gives the times that SetSummariesPosted last stored.
func (o Outbox) SummariesPosted(ctx context.Context) ([]time.Time, error) {
	found, err := store.Read[[]time.Time](ctx, o.Store, o.Sink.summaryKey())
	return found.Value, err
}

// SetSummariesPosted stores when the latest summaries were posted. The caller has leased SummaryConversation.
func (o Outbox) SetSummariesPosted(ctx context.Context, times []time.Time) error {
	return store.PutAll(ctx, o.Store, store.Set(o.Sink.summaryKey(), times))
}
