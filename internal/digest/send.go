package digest

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/driftledger/driftledger/internal/adapter/slack"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/outbox"
)

const (
	sendingHour = 8
	maxTries    = 3
	longestWait = 30 * time.Second
)

// ErrNoChannel means that the configuration gives a digest nowhere to go.
var ErrNoChannel = errors.New(`there is no Slack channel for the digest: set digest.slack, or an owner's "slack", in the configuration`)

// Sender posts digests, each once however many senders share the ledger.
type Sender struct {
	Ledger *ledger.Ledger
	Config *config.Config
	// Slack is called only when there is something to post.
	Slack func(context.Context) (*slack.Client, error)
	// Report, if set, gives Weekly the address of a week's report, or "" if there is none.
	Report func(context.Context, Week) (string, error)
}

// Weekly stores and sends last week's digests, from Monday at 08:00 on. Once they have gone it
// costs one read. After a failure it sends the rest from what it stored.
func (s Sender) Weekly(ctx context.Context, now time.Time) (posted int, err error) {
	week := LastComplete(now, s.Config.Zone())
	if now.Before(week.Due(s.Config.Zone())) {
		return 0, nil
	}
	_, err = s.Ledger.Outbox(outbox.Slack).Once(ctx, "digests "+week.String(), func(ctx context.Context) error {
		set, err := Load(ctx, s.Ledger, week)
		if err == nil && (set == nil || set[""].unfinished()) {
			set, err = s.prepare(ctx, week, now)
		}
		if err != nil {
			return err
		}
		if posted, err = s.Send(ctx, set); errors.Is(err, ErrNoChannel) {
			return nil // a deployment may only record
		}
		return err
	})
	return posted, err
}

// prepare works out a week's digests, links them to its report, and stores them.
func (s Sender) prepare(ctx context.Context, week Week, now time.Time) (Set, error) {
	set, err := Compute(ctx, s.Ledger, s.Config, week, now)
	if err != nil {
		return nil, err
	}
	if s.Report != nil {
		link, err := s.Report(ctx, week)
		if err != nil {
			return nil, fmt.Errorf("find the report of %s: %w", week, err)
		}
		for _, d := range set {
			d.Report = link
		}
	}
	return set, set.Save(ctx, s.Ledger)
}

// Send posts those of a set's digests that have a channel and have not gone before. One channel's
// refusal does not stop the others.
func (s Sender) Send(ctx context.Context, set Set) (posted int, err error) {
	var failures []error
	routed := false
	for _, owner := range set.owners() {
		d, channel := set[owner], s.channel(owner)
		if channel == "" {
			continue
		}
		routed = true
		key := "digest " + d.Week.String() + " " + owner
		if d.unfinished() {
			key = "early " + key // it must not stand in for the whole week's
		}
		sent, err := s.Ledger.Outbox(outbox.Slack).Once(ctx, key, func(ctx context.Context) error { return s.deliver(ctx, d, channel) })
		if sent {
			posted++
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("send the digest to %s: %w", channel, err))
			if slack.FaultOf(err) != slack.BadChannel {
				break
			}
		}
	}
	if !routed {
		return 0, ErrNoChannel
	}
	return posted, errors.Join(failures...)
}

func (s Sender) channel(name string) string {
	if name == "" {
		if s.Config.Digest.Slack != "" {
			return s.Config.Digest.Slack
		}
		name = s.Config.DefaultOwner
	}
	owner, _ := s.Config.Owner(name)
	return owner.Slack
}

// deliver turns to the organisation's channel, then the default owner's, if a channel refuses.
func (s Sender) deliver(ctx context.Context, d *Digest, channel string) error {
	client, err := s.Slack(ctx)
	if err != nil {
		return err
	}
	message := d.Message()
	err = post(ctx, client, channel, message)
	message.Paragraphs = append(message.Paragraphs, []slack.Line{{{
		Text: "This is here because " + clip(channel, longestName) + " refused it. Add this app there with /invite, or change the channel in the configuration.",
	}}})
	for _, fallback := range []string{s.channel(""), s.channel(s.Config.DefaultOwner)} {
		if slack.FaultOf(err) == slack.BadChannel && fallback != "" && fallback != channel {
			err = post(ctx, client, fallback, message)
		}
	}
	return err
}

// post waits out short throttling.
func post(ctx context.Context, client *slack.Client, channel string, message slack.Message) error {
	for try := 1; ; try++ {
		_, err := client.Post(ctx, channel, message)
		failure, ok := errors.AsType[*slack.Error](err)
		if !ok || failure.Fault != slack.Throttled || failure.RetryAfter > longestWait || try == maxTries {
			return err
		}
		select {
		case <-time.After(failure.RetryAfter):
		case <-ctx.Done():
			return err
		}
	}
}
