package notify

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/driftledger/driftledger/internal/adapter/slack"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/config"
)

const (
	maxAttempts = 3 // at one call while Slack is unavailable
	maxOutages  = 3 // calls in a row that find Slack down, before a run ends
)

var errNoChannel = errors.New("no working channel")

// A courier makes one run's calls to Slack, and knows when to give up.
type courier struct {
	slack    *slack.Client
	config   *config.Config
	patience time.Duration

	// Since the last call that worked:
	wasted  time.Duration
	outages int
	// gaveUp means that no further call is worth making.
	gaveUp bool
}

// An outcome is what it took to make Slack show a message.
type outcome uint8

const (
	unchanged outcome = iota
	posted
	updated
)

// show makes Slack show a message, and notes in it where it now is.
func (c *courier) show(ctx context.Context, m *view) (outcome, error) {
	if m.TS != "" {
		forms := render(*m, c.config)
		if digest(forms[0]) == m.Digest {
			return unchanged, nil
		}
		err := c.offer(ctx, forms, true, func(ctx context.Context, form slack.Message) error {
			return c.slack.Update(ctx, slack.Ref{ChannelID: m.ChannelID, TS: m.TS}, form)
		})
		if fault := slack.FaultOf(err); fault != slack.Gone && fault != slack.BadChannel {
			m.Digest = digest(forms[0])
			return updated, err
		}
		if m.Standing == 0 || m.settled() {
			return unchanged, nil // a new message that leaves nothing to do would be noise
		}
	}
	m.Mention = c.userOf(ctx, m.Leading[0])
	return posted, c.post(ctx, m)
}

// post tries the owner's channel, then the default owner's.
func (c *courier) post(ctx context.Context, m *view) error {
	r := routeOf(c.config, m.Leading[0].Resource.Owner)
	detour := r.unset()
	if r.own != "" {
		err := c.postIn(ctx, m, r.own, "")
		if slack.FaultOf(err) != slack.BadChannel {
			return err
		}
		detour = r.refused(err)
	}
	if r.fallback == "" {
		return fmt.Errorf("%w: %s", errNoChannel, text.OneLine(detour, longText))
	}
	err := c.postIn(ctx, m, r.fallback, detour)
	if slack.FaultOf(err) == slack.BadChannel {
		return fmt.Errorf("%w: %s; the default owner's channel failed too: %w", errNoChannel, text.OneLine(detour, longText), err)
	}
	return err
}

func (c *courier) postIn(ctx context.Context, m *view, channel, detour string) error {
	m.Channel, m.Detour = channel, detour
	forms := render(*m, c.config)
	m.Digest = digest(forms[0])
	return c.offer(ctx, forms, false, func(ctx context.Context, form slack.Message) error {
		ref, err := c.slack.Post(ctx, channel, form)
		m.ChannelID, m.TS = ref.ChannelID, ref.TS
		return err
	})
}

// offer sends the fullest form of a message that Slack takes.
func (c *courier) offer(ctx context.Context, forms []slack.Message, repeatable bool, send func(context.Context, slack.Message) error) error {
	var err error
	for _, form := range forms {
		err = c.call(ctx, repeatable, func(ctx context.Context) error { return send(ctx, form) })
		if slack.FaultOf(err) != slack.BadPayload {
			break
		}
	}
	return err
}

// call makes one call, with what patience is left. Only a repeatable one is tried again after a
// failure in which Slack may have acted.
func (c *courier) call(ctx context.Context, repeatable bool, do func(context.Context) error) error {
	start := time.Now()
	ctx, cancel := context.WithTimeout(ctx, c.patience-c.wasted)
	defer cancel()
	for attempt := 1; ; attempt++ {
		err := do(ctx)
		failure, ok := errors.AsType[*slack.Error](err)
		if !ok {
			c.wasted, c.outages = 0, 0
			return err
		}
		pause := max(failure.RetryAfter, time.Duration(attempt)*c.patience/32)
		again := failure.Fault == slack.Throttled ||
			attempt < maxAttempts && (failure.Fault == slack.Unavailable || failure.Fault == slack.Uncertain && repeatable)
		if !again || !c.affords(time.Since(start)+pause) || sleep(ctx, pause) != nil {
			c.failed(failure.Fault, time.Since(start))
			return err
		}
	}
}

// affords reports whether a call would still have time to finish after a delay. One that is cut
// short may have posted, and would be posted again.
func (c *courier) affords(delay time.Duration) bool { return c.wasted+delay < c.patience*3/4 }

func (c *courier) failed(fault slack.Fault, took time.Duration) {
	switch fault {
	case slack.BadToken, slack.Throttled:
		c.gaveUp = true
	case slack.Unavailable, slack.Uncertain:
		c.wasted += took
		c.outages++
		c.gaveUp = c.outages >= maxOutages || !c.affords(0)
	default: // Slack is up, and the fault is this message's or channel's
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
