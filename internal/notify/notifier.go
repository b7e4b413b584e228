// Package notify turns the ledger's queued alerts into Slack messages, and sends each once.
package notify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/adapter/slack"
	"github.com/driftledger/driftledger/internal/base/text"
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
	Slack  *slack.Client
	Now    func() time.Time
	// Patience is how long a run waits on Slack with no call working. Zero means 8 seconds.
	// It must be well under half of outbox.LeaseTerm.
	Patience time.Duration
	// Warn, if set, is told why messages went to the default owner's channel, or why all alerts are
	// held, and how to fix that. It hears each reason once in a run.
	Warn func(text string)
	// Lag, if set, is told how long after its change each alert first reached Slack.
	Lag func(time.Duration)
}

// Sent counts what a run did. It is good even when the run also fails.
type Sent struct {
	Alerts    int // that Slack now shows or counts
	Posted    int // messages
	Updated   int // messages
	Cancelled int // alerts that were withdrawn before they were sent
	Held      int // alerts that left the queue for the digest
	Escalated int // replies that told a channel of a critical change in an updated message
}

// DeliverAll sends every unsent alert. also names conversations that the ledger's index may not
// show yet. One conversation's failure does not stop the others, unless Slack is down or refuses
// the token. Whatever is not sent stays queued.
func (n *Notifier) DeliverAll(ctx context.Context, also ...outbox.Conversation) (Sent, error) {
	waiting, err := waitingWith(ctx, n.Ledger, also)
	if err != nil {
		return Sent{}, err
	}
	return n.deliver(ctx, waiting)
}

// Deliver sends one conversation's unsent alerts. It fails with outbox.ErrLeased if another
// notifier holds the conversation for longer than it can wait.
func (n *Notifier) Deliver(ctx context.Context, c outbox.Conversation) (Sent, error) {
	return n.deliver(ctx, []outbox.Conversation{c})
}

// Permanent reports whether an error of Deliver is that conversation's own, and will come again until
// someone changes the configuration or Slack. A bad token is not: it stops every conversation alike.
func Permanent(err error) bool {
	fault := slack.FaultOf(err)
	return errors.Is(err, errNoChannel) || fault == slack.Refused || fault == slack.BadPayload
}

func waitingWith(ctx context.Context, l *ledger.Ledger, also []outbox.Conversation) ([]outbox.Conversation, error) {
	waiting, err := l.Outbox(outbox.Slack).Waiting(ctx)
	if err != nil {
		return nil, err
	}
	listed := map[outbox.Conversation]bool{}
	return slices.DeleteFunc(append(waiting, also...), func(c outbox.Conversation) bool {
		repeated := listed[c]
		listed[c] = true
		return repeated
	}), nil
}

// A run is one call of Deliver or DeliverAll.
type run struct {
	ledger   *ledger.Ledger
	now      func() time.Time
	lag      func(time.Duration)
	courier  courier
	sent     Sent
	failures []error
	warnings []string
}

func (n *Notifier) deliver(ctx context.Context, waiting []outbox.Conversation) (Sent, error) {
	r := &run{ledger: n.Ledger, now: n.Now, lag: n.Lag}
	r.courier = courier{slack: n.Slack, config: n.Config, patience: cmp.Or(n.Patience, defaultPatience)}
	// Another notifier may have read its conversation before our alerts were in it, so wait our turn.
	for waiting = r.pass(ctx, waiting); len(waiting) > 0; waiting = r.pass(ctx, waiting) {
		if !r.courier.affords(leasePoll) || sleep(ctx, leasePoll) != nil {
			r.fail(outbox.ErrLeased)
			break
		}
		r.courier.wasted += leasePoll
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

// pass tries each conversation, and gives those that another notifier holds.
func (r *run) pass(ctx context.Context, waiting []outbox.Conversation) (held []outbox.Conversation) {
	for _, c := range waiting {
		switch err := r.converse(ctx, c); {
		case errors.Is(err, outbox.ErrLeased):
			held = append(held, c)
		case err != nil:
			r.fail(err)
			if r.courier.gaveUp || ctx.Err() != nil {
				return nil
			}
		}
	}
	return held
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

func (r *run) converse(ctx context.Context, c outbox.Conversation) (err error) {
	lease, err := r.ledger.Outbox(outbox.Slack).Lease(ctx, c)
	if err != nil {
		return err
	}
	defer release(ctx, lease, &err)

	unsent, err := r.ledger.Outbox(outbox.Slack).Unsent(ctx, c)
	if err != nil {
		return err
	}
	t, err := sift(ctx, r.courier.config, r.ledger.Outbox(outbox.Slack).UpdateQuota, unsent)
	if err != nil {
		return err
	}
	if err := r.ledger.Outbox(outbox.Slack).Dequeue(ctx, t.cancelled); err != nil {
		return err
	}
	r.sent.Cancelled += len(t.cancelled)
	for d, err := range drafts(ctx, r.ledger, c, t.due) {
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

func (r *run) send(ctx context.Context, d *draft) error {
	did, err := r.courier.show(ctx, &d.view)
	if err != nil {
		return err
	}
	switch did {
	case posted:
		d.SentAt = r.now()
		r.sent.Posted++
		if d.Detour != "" {
			r.warn(fmt.Sprintf("alerts went to %s instead: %s", text.OneLine(d.Channel, nameText), text.OneLine(d.Detour, longText)))
		}
	case updated:
		d.UpdatedAt = r.now()
		r.sent.Updated++
	case unchanged:
	}
	if unheard(d.Message) {
		if did != posted {
			if err := r.escalate(ctx, d.Message); err != nil {
				return err
			}
		}
		d.Escalated = true
	}
	r.sent.Alerts += len(d.queued)
	for _, q := range d.queued {
		if r.lag != nil && !q.Told && !q.Withdrawn {
			r.lag(max(0, r.now().Sub(q.Time)))
		}
	}
	// Slack has the message: were an interrupt to stop this write, it would be posted again.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), outbox.LeaseTerm/2)
	defer cancel()
	if err := r.ledger.Outbox(outbox.Slack).MarkSent(ctx, d.Message, d.queued); err != nil {
		return err
	}
	return catchUp(ctx, r.ledger, d.view)
}
