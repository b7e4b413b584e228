// Package notify delivers alerts, digests, escalations and the updates to findings to sinks.
package notify

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/outbox"
)

const (
	defaultPatience = 8 * time.Second
	leasePoll       = 100 * time.Millisecond
	releaseTimeout  = time.Second
)

// Notifier sends queued alerts. It is safe for concurrent use, and beside others on the same ledger.
type Notifier struct {
	Ledger *ledger.Ledger
	Config *config.Config
	Sink   Sink
	Now    func() time.Time
	// Patience is how long a run waits on the sink with no call working. Zero means 8 seconds.
	// It must be well under half of outbox.LeaseTerm.
	Patience time.Duration
	// Warn, if set, is told why messages went to the default owner's channel, or why all alerts are
	// held, and how to fix that. It hears each reason once in a run.
	Warn func(text string)
	// Lag, if set, is told how long after its change each alert first reached the sink.
	Lag func(time.Duration)
}

// Sent counts what a run did. It is good even when the run also fails.
type Sent struct {
	Alerts    int // that the sink now shows or counts
	Posted    int // messages
	Updated   int // messages
	Cancelled int // alerts that were withdrawn before they were sent, or left to other sinks
	Held      int // alerts that left the queue for the digest
	Escalated int // replies that told a channel of a critical change in an updated message
	Events    int // of findings, that a sink was sent or shown
	Deferred  int // findings that wait for a later summary
}

// DeliverAll sends every unsent alert. also names conversations that the ledger's index may not
// show yet. One conversation's failure does not stop the others, unless the sink is down or refuses
// the token. Whatever is not sent stays queued.
func (n *Notifier) DeliverAll(ctx context.Context, also ...outbox.Conversation) (Sent, error) {
	waiting, err := n.Ledger.Outbox(n.Sink.Name()).Waiting(ctx)
	if err != nil {
		return Sent{}, err
	}
	return n.deliver(ctx, distinct(n.Sink.Name(), waiting, also))
}

// distinct joins lists of conversations, without repeats or those of other sinks.
func distinct(sink outbox.Sink, lists ...[]outbox.Conversation) []outbox.Conversation {
	listed := map[outbox.Conversation]bool{}
	return slices.DeleteFunc(slices.Concat(lists...), func(c outbox.Conversation) bool {
		repeated := listed[c]
		listed[c] = true
		return repeated || c.Sink() != sink
	})
}

// Deliver sends one conversation's unsent alerts. It fails with outbox.ErrLeased if another
// notifier has leased the conversation for longer than it can wait.
func (n *Notifier) Deliver(ctx context.Context, c outbox.Conversation) (Sent, error) {
	return n.deliver(ctx, []outbox.Conversation{c})
}

// Permanent reports whether an error of Deliver is that conversation's own, and will come again until
// someone changes the configuration or the sink. A bad token is not: it stops every conversation alike.
func Permanent(err error) bool {
	fault := FaultOf(err)
	return errors.Is(err, errNoChannel) || fault == Refused || fault == BadPayload
}

// A run is one call of Deliver or DeliverAll.
type run struct {
	*Notifier
	*progress
	outbox outbox.Outbox
}

func (n *Notifier) deliver(ctx context.Context, waiting []outbox.Conversation) (Sent, error) {
	r := &run{Notifier: n, progress: newProgress(n.Patience), outbox: n.Ledger.Outbox(n.Sink.Name())}
	r.sender.sink = n.Sink
	r.each(ctx, waiting, r.deliverConversation)
	return r.finish(n.Warn)
}

func (r *run) deliverConversation(ctx context.Context, c outbox.Conversation) (err error) {
	lease, err := r.outbox.Lease(ctx, c)
	if err != nil {
		return err
	}
	defer release(ctx, lease, &err)
	if c.OfHandovers() {
		return r.handOver(ctx, lease, c)
	}

	unsent, err := r.outbox.Unsent(ctx, c)
	if err != nil {
		return err
	}
	t, err := sortUnsent(ctx, r.Config, r.outbox.UpdateQuota, unsent)
	if err != nil {
		return err
	}
	if err := r.outbox.Dequeue(ctx, t.cancelled); err != nil {
		return err
	}
	r.sent.Cancelled += len(t.cancelled)
	var refusals []error
	for _, due := range byRoute(t.due) {
		// One route's channel must not keep another's from its alerts.
		switch err := r.sendAll(ctx, lease, c, due); {
		case Permanent(err):
			refusals = append(refusals, err)
		case err != nil:
			return err
		}
	}
	if len(refusals) > 0 {
		return errors.Join(refusals...)
	}
	if err := lease.Keep(ctx); err != nil {
		return err
	}
	return r.hold(ctx, t)
}

func (r *run) sendAll(ctx context.Context, lease *outbox.Lease, c outbox.Conversation, due []outbox.Queued) error {
	for d, err := range drafts(ctx, r.Ledger, r.outbox, c, due) {
		if err != nil {
			return err
		}
		if err := lease.Keep(ctx); err != nil {
			return err
		}
		if err := r.send(ctx, d); err != nil {
			return err
		}
	}
	return nil
}

// release ends a lease even after an interrupt, and adds any failure to *err.
func release(ctx context.Context, lease *outbox.Lease, err *error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), releaseTimeout)
	defer cancel()
	*err = errors.Join(*err, lease.Release(ctx))
}
