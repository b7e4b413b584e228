// Package outbox keeps what is to be sent to a sink, and what has been. An alert is queued in the same
// transaction as its finding, so a sink that is down blocks and loses nothing.
package outbox

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/driftledger/driftledger/internal/store"
)

// Sink names a place that messages go to. Each has its own queue, leases and record of what was sent.
type Sink string

// Slack is the first sink, whose keys do not carry its name.
const Slack Sink = "slack"

// named gives the start of the sink's partitions of one kind.
func (s Sink) named(kind string) string {
	if s == Slack {
		return kind
	}
	return kind + ":" + string(s)
}

// Outbox is one sink's part of a store.
type Outbox struct {
	Store store.Store
	Now   func() time.Time
	Sink  Sink
}

// LeaseTerm is how long a notifier that dies keeps others out of a conversation.
const LeaseTerm = time.Minute

// ErrLeased means that another notifier has leased the conversation.
var ErrLeased = errors.New("another notifier is sending these alerts; if it has died, they are free again within a minute")

// Lease is the sole right to send a conversation's alerts.
type Lease struct{ lease *store.Lease[noNote] }

type noNote struct{}

// Lease takes a conversation, or fails with ErrLeased.
func (o Outbox) Lease(ctx context.Context, c Conversation) (*Lease, error) {
	lease, err := store.ReadLease[noNote](ctx, o.Store, store.At(string(c), leaseSort), o.Now)
	if err == nil {
		err = lease.Take(ctx, LeaseTerm, noNote{})
	}
	return &Lease{lease}, leaseError(err)
}

// Keep makes sure that at least half of LeaseTerm is left. It fails with ErrLeased if the lease
// ran out and another notifier took it.
func (l *Lease) Keep(ctx context.Context) error {
	if l.lease.Left() >= LeaseTerm/2 {
		return nil
	}
	return leaseError(l.lease.Take(ctx, LeaseTerm, noNote{}))
}

// Release ends the lease, unless it has already passed to another notifier.
func (l *Lease) Release(ctx context.Context) error {
	err := l.lease.Release(ctx, noNote{})
	if errors.Is(err, store.ErrConflict) {
		return nil
	}
	return leaseError(err)
}

func leaseError(err error) error {
	switch {
	case errors.Is(err, store.ErrConflict):
		return ErrLeased
	case err != nil:
		return fmt.Errorf("the lease on alerts: %w", err)
	}
	return nil
}
