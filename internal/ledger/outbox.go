package ledger

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"time"

	"github.com/driftledger/driftledger/internal/drift"
)

// Conversation is one actor's alerts for one owner: those that may share a message.
// It is the partition that holds them, so a stream record's key names it.
type Conversation string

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

func conversationOf(a *drift.Alert) Conversation {
	return Conversation(join(alertPartition, a.Resource.Owner, a.Actor.Name))
}

// alertKey is where an alert is kept until Slack shows it.
func alertKey(a *drift.Alert) Key {
	return Key{string(conversationOf(a)), join(unsentSort, stamp(a.Time), a.ID)}
}

func toldKey(a *drift.Alert) Key {
	return Key{string(conversationOf(a)), join(toldSort, stamp(a.Time), a.ID)}
}

// queueAlert stores an alert, new, amended or withdrawn, as one that Slack does not show yet.
// It is committed with the finding, and never conflicts.
func queueAlert(a *drift.Alert) []Write {
	w := set(alertKey(a), a)
	// The version is a hash of the body: a writer need not read first, and a notifier can still
	// dequeue only what it showed.
	sum := sha256.Sum256(w.Body)
	w.Version = int64(binary.BigEndian.Uint64(sum[:])>>12) + 1
	w.Indexed.Set(Pending, Key{alertPartition, join(stamp(a.Time), a.ID)})
	return []Write{w}
}

// Queue queues distinct alerts apart from any write to their findings. One that was sent before
// refreshes its message.
func (l *Ledger) Queue(ctx context.Context, alerts ...*drift.Alert) error {
	var writes []Write
	for _, a := range alerts {
		writes = append(writes, queueAlert(a)...)
	}
	if _, err := l.store.Put(ctx, writes...); err != nil {
		return fmt.Errorf("queue alerts: %w", err)
	}
	return nil
}

// Waiting lists the conversations that have unsent alerts, the longest waiting first.
// It reads an index that may lag.
func (l *Ledger) Waiting(ctx context.Context) ([]Conversation, error) {
	var waiting []Conversation
	seen := map[string]bool{}
	for item, err := range l.store.Query(ctx, Query{Index: Pending, Partition: alertPartition}) {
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
	*drift.Alert
	// Told means that a message already counts this alert, in this or an earlier form.
	Told bool
	// Hold is set if it was held, in this or an earlier form.
	Hold    *Hold
	version int64
}

// Unsent reads a conversation's unsent alerts consistently, oldest first.
func (l *Ledger) Unsent(ctx context.Context, c Conversation) ([]Queued, error) {
	unsent, err := queryAll[*drift.Alert](ctx, l.store, Prefixed(string(c), unsentSort+"#"))
	if err != nil {
		return nil, fmt.Errorf("read unsent alerts: %w", err)
	}
	keys := make([]Key, 0, 2*len(unsent))
	for _, found := range unsent {
		keys = append(keys, toldKey(found.value), heldKey(found.value))
	}
	earlier, err := l.store.Get(ctx, keys...)
	if err != nil {
		return nil, fmt.Errorf("read sent alerts: %w", err)
	}
	queued := make([]Queued, len(unsent))
	for i, found := range unsent {
		_, ok := earlier[toldKey(found.value)]
		queued[i] = Queued{Alert: found.value, Told: ok, version: found.version}
		if item, ok := earlier[heldKey(found.value)]; ok {
			if queued[i].Hold, err = decode[*Hold](item); err != nil {
				return nil, fmt.Errorf("read held alerts: %w", err)
			}
		}
	}
	return queued, nil
}

// Dequeue takes alerts out of the queue, and ends their holds. One that was amended since it was
// read stays queued.
func (l *Ledger) Dequeue(ctx context.Context, alerts []Queued) error {
	var ended []Write
	for _, q := range alerts {
		if q.Hold != nil {
			ended = append(ended, remove(heldKey(q.Alert)))
		}
	}
	if _, err := l.store.Put(ctx, ended...); err != nil {
		return fmt.Errorf("end the holds on alerts: %w", err)
	}
	return l.unqueue(ctx, alerts)
}

func (l *Ledger) unqueue(ctx context.Context, alerts []Queued) error {
	writes := make([]Write, len(alerts))
	for i, q := range alerts {
		writes[i] = Write{Item: Item{Key: alertKey(q.Alert), Version: q.version + 1}, If: IfNext, Delete: true}
	}
	if _, err := l.store.Put(ctx, writes...); err != nil {
		return fmt.Errorf("dequeue alerts: %w", err)
	}
	return nil
}

// Told reads a conversation's sent alerts, as they were sent, from one event time to another inclusive.
func (l *Ledger) Told(ctx context.Context, c Conversation, from, to time.Time) ([]*drift.Alert, error) {
	return during[*drift.Alert](ctx, l.store, c, toldSort, from, to)
}

// during reads the items of one sort whose keys are stamped from one time to another inclusive.
func during[T any](ctx context.Context, s Store, c Conversation, sort string, from, to time.Time) ([]T, error) {
	q := Query{Partition: string(c), From: join(sort, stamp(from)), To: join(sort, stamp(to.Add(time.Millisecond)))}
	var values []T
	for found, err := range query[T](ctx, s, q) {
		if err != nil {
			return nil, fmt.Errorf("read what was sent: %w", err)
		}
		values = append(values, found.value)
	}
	return values, nil
}
