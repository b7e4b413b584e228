// Package notify delivers alerts, digests and escalations to a sink, each once.
package notify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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
	Cancelled int // alerts that were withdrawn before they were sent
	Held      int // alerts that left the queue for the digest
	Escalated int // replies that told a channel of a critical change in an updated message
}

// DeliverAll sends every unsent alert. also names conversations that the ledger's index may not
// show yet. One conversation's failure does not stop the others, unless the sink is down or refuses
// the token. Whatever is not sent stays queued.
func (n *Notifier) DeliverAll(ctx context.Context, also ...outbox.Conversation) (Sent, error) {
	waiting, err := n.Ledger.Outbox(n.Sink.Name()).Waiting(ctx)
	if err != nil {
		return Sent{}, err
	}
	listed := map[outbox.Conversation]bool{}
	return n.deliver(ctx, slices.DeleteFunc(append(waiting, also...), func(c outbox.Conversation) bool {
		repeated := listed[c]
		listed[c] = true
		return repeated
	}))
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
	outbox   outbox.Outbox
	sender   sender
	sent     Sent
	failures []error
	warnings []string
}

func (n *Notifier) deliver(ctx context.Context, waiting []outbox.Conversation) (Sent, error) {
	r := &run{Notifier: n, outbox: n.Ledger.Outbox(n.Sink.Name())}
	r.sender = sender{sink: n.Sink, patience: cmp.Or(n.Patience, defaultPatience), attempts: alertAttempts}
	// Another notifier may have read its conversation before our alerts were in it, so wait our turn.
	for waiting = r.pass(ctx, waiting); len(waiting) > 0; waiting = r.pass(ctx, waiting) {
		if !r.sender.affords(leasePoll) || sleep(ctx, leasePoll) != nil {
			r.fail(outbox.ErrLeased)
			break
		}
		r.sender.wasted += leasePoll
	}
	if n.Warn != nil {
		for _, text := range r.warnings {
			n.Warn(text)
		}
	}
	if len(r.failures) > 0 {
		return r.sent, fmt.Errorf("alerts stay queued: %w", errors.Join(r.failures...))
	}
	return r.sent, nil
}

// pass tries each conversation, and gives those that another notifier has leased.
func (r *run) pass(ctx context.Context, waiting []outbox.Conversation) (leased []outbox.Conversation) {
	for _, c := range waiting {
		switch err := r.deliverConversation(ctx, c); {
		case errors.Is(err, outbox.ErrLeased):
			leased = append(leased, c)
		case err != nil:
			r.fail(err)
			if r.sender.gaveUp || ctx.Err() != nil {
				return nil
			}
		}
	}
	return leased
}

// fail notes a failure once, however many conversations it stops.
func (r *run) fail(err error) {
	if !slices.ContainsFunc(r.failures, func(known error) bool { return known.Error() == err.Error() }) {
		r.failures = append(r.failures, err)
	}
}

func (r *run) warn(text string) {
	if !slices.Contains(r.warnings, text) {
		r.warnings = append(r.warnings, text)
	}
}

func (r *run) deliverConversation(ctx context.Context, c outbox.Conversation) (err error) {
	lease, err := r.outbox.Lease(ctx, c)
	if err != nil {
		return err
	}
	defer release(ctx, lease, &err)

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
	for d, err := range drafts(ctx, r.Ledger, r.outbox, c, t.due) {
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
	if err := lease.Keep(ctx); err != nil {
		return err
	}
	return r.hold(ctx, t)
}

// release ends a lease even after an interrupt, and adds any failure to *err.
func release(ctx context.Context, lease *outbox.Lease, err *error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), releaseTimeout)
	defer cancel()
	*err = errors.Join(*err, lease.Release(ctx))
}
