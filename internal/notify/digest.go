package notify

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/digest"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/view"
	"github.com/driftledger/driftledger/internal/view/message"
)

// errNoDigestChannel means that the configuration gives a digest nowhere to go.
var errNoDigestChannel = errors.New(`there is no Slack channel for the digest: set digest.slack, or an owner's "slack", in the configuration`)

// DigestSender posts digests, each once however many senders share the ledger.
type DigestSender struct {
	Ledger *ledger.Ledger
	Config *config.Config
	// SinkName names the sink that Connect gives. Connect is called only when there is something to post.
	SinkName outbox.Sink
	Connect  func(context.Context) (Sink, error)
	// Report, if set, gives Weekly the address of a week's report, or "" if there is none.
	Report func(context.Context, digest.Week) (string, error)
}

// Weekly stores and sends last week's digests, from Monday at 08:00 on. Once they have gone it
// costs one read. After a failure it sends the rest from what it stored.
func (s DigestSender) Weekly(ctx context.Context, now time.Time) (posted int, err error) {
	week := digest.LastComplete(now, s.Config.Zone())
	if now.Before(week.Due(s.Config.Zone())) {
		return 0, nil
	}
	_, err = s.Ledger.Outbox(s.SinkName).Once(ctx, "digests "+week.String(), func(ctx context.Context) error {
		set, err := digest.Load(ctx, s.Ledger, week)
		if err == nil && (set == nil || set[""].Unfinished()) {
			set, err = s.prepare(ctx, week, now)
		}
		if err != nil {
			return err
		}
		posted, err = s.Send(ctx, set)
		if errors.Is(err, errNoDigestChannel) {
			return nil // a deployment may only record
		}
		return err
	})
	return posted, err
}

// prepare works out a week's digests, links them to its report, and stores them.
func (s DigestSender) prepare(ctx context.Context, week digest.Week, now time.Time) (digest.Set, error) {
	set, err := digest.Compute(ctx, s.Ledger, s.Config, week, now)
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
func (s DigestSender) Send(ctx context.Context, set digest.Set) (posted int, err error) {
	var failures []error
	routed := false
	for _, owner := range set.Owners() {
		d, channel := set[owner], s.channel(owner)
		if channel == "" {
			continue
		}
		routed = true
		key := "digest " + d.Week.String() + " " + owner
		if d.Unfinished() {
			key = "early " + key // it must not stand in for the whole week's
		}
		sent, err := s.Ledger.Outbox(s.SinkName).Once(ctx, key, func(ctx context.Context) error { return s.deliver(ctx, d, channel) })
		if sent {
			posted++
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("send the digest to %s: %w", channel, err))
			if FaultOf(err) != BadChannel {
				break
			}
		}
	}
	if !routed {
		return 0, errNoDigestChannel
	}
	return posted, errors.Join(failures...)
}

func (s DigestSender) channel(name string) string {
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
func (s DigestSender) deliver(ctx context.Context, d *digest.Digest, channel string) error {
	sink, err := s.Connect(ctx)
	if err != nil {
		return err
	}
	channels := []string{channel, s.channel(""), s.channel(s.Config.DefaultOwner)}
	_, err = scheduled(sink).post(ctx, channels, func(_ string, refusal error) []message.Message {
		m := view.Digest(d, s.Config)
		if refusal != nil {
			m.Add(view.DigestDetour(channel))
		}
		return []message.Message{m}
	})
	return err
}
