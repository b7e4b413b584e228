package notify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/outbox"
)

// progress is what one run has done so far at one sink, and what has gone wrong.
type progress struct {
	sender   sender
	sent     Sent
	failures []error
	warnings []string
}

func newProgress(patience time.Duration) *progress {
	return &progress{sender: sender{patience: cmp.Or(patience, defaultPatience), attempts: alertAttempts}}
}

// A delivery leases a conversation, and sends what is queued in it.
type delivery func(context.Context, outbox.Conversation) error

// each delivers conversations until none is left, or the sink is not worth another call.
func (p *progress) each(ctx context.Context, waiting []outbox.Conversation, deliver delivery) {
	// Another notifier may have read its conversation before our alerts were in it, so wait our turn.
	for waiting = p.pass(ctx, waiting, deliver); len(waiting) > 0; waiting = p.pass(ctx, waiting, deliver) {
		if !p.sender.affords(leasePoll) || sleep(ctx, leasePoll) != nil {
			p.fail(outbox.ErrLeased)
			return
		}
		p.sender.wasted += leasePoll
	}
}

// pass tries each conversation, and gives those that another notifier has leased.
func (p *progress) pass(ctx context.Context, waiting []outbox.Conversation, deliver delivery) (leased []outbox.Conversation) {
	for _, c := range waiting {
		switch err := deliver(ctx, c); {
		case errors.Is(err, outbox.ErrLeased):
			leased = append(leased, c)
		case err != nil:
			p.fail(err)
			if p.sender.gaveUp || ctx.Err() != nil {
				return nil
			}
		}
	}
	return leased
}

// fail notes a failure once, however many conversations it stops.
func (p *progress) fail(err error) {
	if !slices.ContainsFunc(p.failures, func(known error) bool { return known.Error() == err.Error() }) {
		p.failures = append(p.failures, err)
	}
}

func (p *progress) warn(text string) {
	if !slices.Contains(p.warnings, text) {
		p.warnings = append(p.warnings, text)
	}
}

// finish gives the run's result, and its warnings to warn, which may be nil.
func (p *progress) finish(warn func(string)) (Sent, error) {
	if warn != nil {
		for _, text := range p.warnings {
			warn(text)
		}
	}
	if len(p.failures) > 0 {
		return p.sent, fmt.Errorf("alerts stay queued: %w", errors.Join(p.failures...))
	}
	return p.sent, nil
}
