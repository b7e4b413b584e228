package notify

import (
	"context"
	"fmt"

	"github.com/driftledger/driftledger/internal/adapter/slack"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/outbox"
)

// unheard reports whether a message shows a critical change, and has notified nobody of one.
func unheard(m outbox.Message) bool {
	return !m.Escalated && !m.Leading[0].Withdrawn && m.Leading[0].Severity == severity.Critical
}

// escalation is the reply that tells a channel of a message's leading change.
func escalation(m outbox.Message, cfg *config.Config) slack.Message {
	m.Standing = 1 // the reply is about no other
	return slack.Message{Headline: append(slack.Line{{Text: badge(severity.Critical) + ": ", Bold: true}}, headline(m, cfg)...)}
}

// escalate replies to a message that has become critical, since Slack notifies nobody of an update.
func (r *run) escalate(ctx context.Context, m outbox.Message) error {
	err := r.courier.call(ctx, false, func(ctx context.Context) error {
		return r.courier.slack.Broadcast(ctx, slack.Ref{ChannelID: m.ChannelID, TS: m.TS}, escalation(m, r.courier.config))
	})
	switch fault := slack.FaultOf(err); {
	case err == nil:
		r.sent.Escalated++
	case Permanent(err), fault == slack.BadChannel, fault == slack.Gone:
		// A thread that takes no replies must not hold up the alerts behind it.
		r.warn(fmt.Sprintf("a message in %s now shows a critical change, but nobody was notified: %v", text.OneLine(m.Channel, nameText), err))
	default:
		return err
	}
	return nil
}
