package outbox

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/store"
)

// Conversation is one actor's alerts for one owner, which may share a message, or one owner's handovers, or the updates
// to one resource's findings. It is the partition that holds them, so a stream record's key names it.
type Conversation string

// Sink gives the sink that the conversation is with.
func (c Conversation) Sink() Sink {
	kind, _, _ := strings.Cut(string(c), "#")
	if _, name, named := strings.Cut(kind, ":"); named {
		return Sink(name)
	}
	return Slack
}

// The sort keys of a conversation start with one of these. An alert moves from unsent to told or held,
// so reading what is still to send costs the same however much has been sent.
const (
	unsentSort  = "unsent"
	toldSort    = "told"
	heldSort    = "held"
	messageSort = "message"
	leaseSort   = "lease"
)

const alertPartition = "alert"

// ConversationOf gives the conversation that an alert belongs to.
func (s Sink) ConversationOf(a *finding.Alert) Conversation {
	return Conversation(store.Join(s.named(alertPartition), a.FirstOwner(), a.Actor.Name))
}

// alertKey is where an alert is kept until the sink shows it.
func (s Sink) alertKey(a *finding.Alert) store.Key {
	return store.At(string(s.ConversationOf(a)), store.Join(unsentSort, store.Stamp(a.Time), a.ID))
}

func (s Sink) toldKey(a *finding.Alert) store.Key {
	return store.At(string(s.ConversationOf(a)), store.Join(toldSort, store.Stamp(a.Time), a.ID))
}

// Enqueue gives the write that stores an alert, new, amended or withdrawn, as one that the sink does not show yet.
// It is committed with the finding, and never conflicts.
func (s Sink) Enqueue(a *finding.Alert) store.Write {
	w := store.Set(s.alertKey(a), a)
	// The version is a hash of the body: a writer need not read first, and a notifier can still
	// dequeue only what it showed.
	sum := sha256.Sum256(w.Body)
	w.Version = int64(binary.BigEndian.Uint64(sum[:])>>12) + 1
	w.Indexed.Set(store.Pending, store.At(s.named(alertPartition), store.Join(store.Stamp(a.Time), a.ID)))
	return w
}

// Queue queues distinct alerts apart from any write to their findings. One that was sent before
// refreshes its message.
func (o Outbox) Queue(ctx context.Context, alerts ...*finding.Alert) error {
	var writes []store.Write
	for _, a := range alerts {
		writes = append(writes, o.Sink.Enqueue(a))
	}
	if _, err := o.Store.Put(ctx, writes...); err != nil {
		return fmt.Errorf("queue alerts: %w", err)
	}
	return nil
}

// Waiting lists the conversations that have unsent alerts, the longest waiting first.
// It reads an index that may lag.
func (o Outbox) Waiting(ctx context.Context) ([]Conversation, error) {
	var waiting []Conversation
	seen := map[string]bool{}
	for item, err := range o.Store.Query(ctx, store.Query{Index: store.Pending, Partition: o.Sink.named(alertPartition)}) {
		if err != nil {
			return nil, fmt.Errorf("list unsent alerts: %w", err)
		}
		if !seen[item.Partition] {
			seen[item.Partition] = true
			waiting = append(waiting, Conversation(item.Partition))
		}
	}
	return waiting, nil
}

// Queued is an unsent alert, as it was when it was read.
type Queued struct {
	*finding.Alert
	// Told means that a message already counts this alert, in this or an earlier form.
	Told bool
	// Route is that message's.
	Route string
	// Hold is set if it was held, in this or an earlier form.
	Hold    *Hold
	version int64
}

// Unsent reads a conversation's unsent alerts consistently, oldest first.
func (o Outbox) Unsent(ctx context.Context, c Conversation) ([]Queued, error) {
	unsent, err := stream.Collect(store.Stream[*finding.Alert](ctx, o.Store, store.Prefixed(string(c), unsentSort+"#")))
	if err != nil {
		return nil, fmt.Errorf("read unsent alerts: %w", err)
	}
	keys := make([]store.Key, 0, 2*len(unsent))
	for _, found := range unsent {
		keys = append(keys, o.Sink.toldKey(found.Value), o.Sink.heldKey(found.Value))
	}
	earlier, err := o.Store.Get(ctx, keys...)
	if err != nil {
		return nil, fmt.Errorf("read sent alerts: %w", err)
	}
	queued := make([]Queued, len(unsent))
	for i, found := range unsent {
		queued[i] = Queued{Alert: found.Value, version: found.Version}
		if item, ok := earlier[o.Sink.toldKey(found.Value)]; ok {
			told, err := store.Decode[toldAlert](item)
			if err != nil {
				return nil, fmt.Errorf("read sent alerts: %w", err)
			}
			queued[i].Told, queued[i].Route = true, told.Route
		}
		if item, ok := earlier[o.Sink.heldKey(found.Value)]; ok {
			if queued[i].Hold, err = store.Decode[*Hold](item); err != nil {
				return nil, fmt.Errorf("read held alerts: %w", err)
			}
		}
	}
	return queued, nil
}

// Dequeue takes alerts out of the queue, and ends their holds. One that was amended since it was
// read stays queued.
func (o Outbox) Dequeue(ctx context.Context, alerts []Queued) error {
	var ended []store.Write
	for _, q := range alerts {
		if q.Hold != nil {
			ended = append(ended, store.Remove(o.Sink.heldKey(q.Alert)))
		}
	}
	if _, err := o.Store.Put(ctx, ended...); err != nil {
		return fmt.Errorf("end the holds on alerts: %w", err)
	}
	return o.unqueue(ctx, alerts)
}

func (o Outbox) unqueue(ctx context.Context, alerts []Queued) error {
	writes := make([]store.Write, len(alerts))
	for i, q := range alerts {
		writes[i] = store.Write{Item: store.Item{Key: o.Sink.alertKey(q.Alert), Version: q.version + 1}, If: store.IfNext, Delete: true}
	}
	if _, err := o.Store.Put(ctx, writes...); err != nil {
		return fmt.Errorf("dequeue alerts: %w", err)
	}
	return nil
}

// toldAlert is an alert as it was sent, with the Route of its message.
type toldAlert struct {
	finding.Alert
	Route string `json:"route,omitempty"`
}

// Told reads the alerts in a message's span that it was sent, as they were sent.
func (o Outbox) Told(ctx context.Context, c Conversation, m Message) ([]*finding.Alert, error) {
	told, err := during[*toldAlert](ctx, o.Store, c, toldSort, m.First, m.Last)
	var alerts []*finding.Alert
	for _, t := range told {
		if t.Route == m.Route {
			alerts = append(alerts, &t.Alert)
		}
	}
	return alerts, err
}

// during reads the items of one sort whose keys are stamped from one time to another inclusive.
func during[T any](ctx context.Context, s store.Store, c Conversation, sort string, from, to time.Time) ([]T, error) {
	q := store.Query{Partition: string(c), From: store.Join(sort, store.Stamp(from)), To: store.Join(sort, store.Stamp(to.Add(time.Millisecond)))}
	return store.Values[T](ctx, s, q)
}

// Backlog counts the unsent alerts or updates, and gives the time of the oldest. It reads an index that may lag.
func (o Outbox) Backlog(ctx context.Context) (count int, oldest time.Time, err error) {
	type timed struct {
		Time time.Time `json:"time"`
	}
	for a, err := range store.StreamValues[timed](ctx, o.Store, store.Query{Index: store.Pending, Partition: o.Sink.named(alertPartition)}) {
		if err != nil {
			return 0, time.Time{}, fmt.Errorf("count unsent alerts: %w", err)
		}
		if count == 0 {
			oldest = a.Time
		}
		count++
	}
	return count, oldest, nil
}

// Replaces reports whether queueing one alert overwrites another. It does not if the owner or the actor differs.
func Replaces(a, b *finding.Alert) bool { return Slack.alertKey(a) == Slack.alertKey(b) }
