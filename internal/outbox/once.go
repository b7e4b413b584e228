package outbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/driftledger/driftledger/internal/base/parallel"
	"github.com/driftledger/driftledger/internal/store"
)

// OnceTerm is how long a sender that dies keeps others from sending in its place.
const OnceTerm = 15 * time.Minute

// sentNote is the note of the lease on something that is to be sent once.
type sentNote struct {
	Sent time.Time `json:"sent,omitzero"`
}

func (o Outbox) onceKey(key string) store.Key {
	return store.At(store.Join(o.Sink.named("once"), key), "once")
}

// Once calls send, unless it has succeeded for this key before or another caller is at it now.
// A send that fails is free to be tried again. If its caller dies, it is free after OnceTerm.
func (o Outbox) Once(ctx context.Context, key string, send func(context.Context) error) (sent bool, err error) {
	keys, err := o.OnceEach(ctx, []string{key}, func(ctx context.Context, _ []string) error { return send(ctx) })
	return len(keys) > 0, err
}

// OnceEach is Once for distinct keys that go in one message. It calls send with those that it
// could lease, if there are any, and returns them if send succeeded.
func (o Outbox) OnceEach(ctx context.Context, keys []string, send func(ctx context.Context, leased []string) error) (sent []string, err error) {
	leases, err := parallel.Map(ctx, keys, o.leaseUnsent)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("claim what is to be sent: %w", err), release(ctx, leases, sentNote{}))
	}
	var leased []string
	for i, lease := range leases {
		if lease != nil {
			leased = append(leased, keys[i])
		}
	}
	if len(leased) == 0 {
		return nil, nil
	}
	var outcome sentNote
	sendErr := send(ctx, leased)
	if sendErr == nil {
		sent, outcome.Sent = leased, o.Now()
	}
	return sent, errors.Join(sendErr, release(ctx, leases, outcome))
}

// release stores the outcome under each lease that is not nil, even if the send used up the caller's time.
func release(ctx context.Context, leases []*store.Lease[sentNote], outcome sentNote) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	// One failure must not stop the rest, so it is a result and not an error.
	failures, err := parallel.Map(ctx, leases, func(ctx context.Context, lease *store.Lease[sentNote]) (failure, _ error) {
		if lease == nil {
			return nil, nil
		}
		if err := lease.Release(ctx, outcome); err != nil && !errors.Is(err, store.ErrConflict) {
			failure = fmt.Errorf("store what was sent: %w", err)
		}
		return failure, nil
	})
	return cmp.Or(append(failures, err)...)
}

// leaseUnsent gives nil for a key that was sent, or that another is sending.
func (o Outbox) leaseUnsent(ctx context.Context, key string) (*store.Lease[sentNote], error) {
	lease, err := store.ReadLease[sentNote](ctx, o.Store, o.onceKey(key), o.Now)
	if err != nil || !lease.Note().Sent.IsZero() {
		return nil, err
	}
	err = lease.Take(ctx, OnceTerm, sentNote{})
	if errors.Is(err, store.ErrConflict) {
		return nil, nil
	}
	return lease, err
}

// SentAt gives when each key was sent by Once or OnceEach. One that has not been is left out.
func (o Outbox) SentAt(ctx context.Context, keys []string) (map[string]time.Time, error) {
	placed := make([]store.Key, len(keys))
	for i, key := range keys {
		placed[i] = o.onceKey(key)
	}
	notes, err := store.ReadAll[sentNote](ctx, o.Store, placed)
	if err != nil {
		return nil, fmt.Errorf("read what was sent: %w", err)
	}
	times := map[string]time.Time{}
	for i, key := range keys {
		if at := notes[placed[i]].Value.Sent; !at.IsZero() {
			times[key] = at
		}
	}
	return times, nil
}
