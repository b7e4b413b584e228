package notify

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/view"
	"github.com/driftledger/driftledger/internal/view/message"
)

// An outcome is what it took to make the sink show a message.
type outcome uint8

const (
	unchanged outcome = iota
	posted
	updated
)

func (r *run) send(ctx context.Context, d *draft) error {
	did, err := r.show(ctx, &d.Alert)
	if err != nil {
		return err
	}
	switch did {
	case posted:
		d.SentAt = r.Now()
		r.sent.Posted++
		if d.Detour != "" {
			r.warn(fmt.Sprintf("alerts went to %s instead: %s", text.OneLine(d.Channel, view.MaxName), text.OneLine(d.Detour, view.MaxLong)))
		}
	case updated:
		d.UpdatedAt = r.Now()
		r.sent.Updated++
	case unchanged:
	}
	if needsCriticalReply(d.Message) {
		if did != posted {
			if err := r.replyCritical(ctx, d.Message); err != nil {
				return err
			}
		}
		d.Escalated = true
	}
	r.sent.Alerts += len(d.queued)
	for _, q := range d.queued {
		if r.Lag != nil && !q.Told && !q.Withdrawn {
			r.Lag(max(0, r.Now().Sub(q.Time)))
		}
	}
	// The sink has the message now. Record that even after an interrupt, or it would be posted again.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), outbox.LeaseTerm/2)
	defer cancel()
	if err := r.outbox.MarkSent(ctx, d.Message, d.queued); err != nil {
		return err
	}
	return catchUp(ctx, r.Ledger, d.Alert)
}

// show makes the sink show a message, and notes in it where it now is.
func (r *run) show(ctx context.Context, m *view.Alert) (outcome, error) {
	if m.TS != "" {
		forms := m.Forms(r.Config)
		if view.Fingerprint(forms[0]) == m.Digest {
			return unchanged, nil
		}
		err := r.sender.offer(ctx, forms, true, func(ctx context.Context, form message.Message) error {
			return r.Sink.Update(ctx, Ref{ChannelID: m.ChannelID, TS: m.TS}, form)
		})
		if fault := FaultOf(err); fault != Gone && fault != BadChannel {
			m.Digest = view.Fingerprint(forms[0])
			return updated, err
		}
		if m.Standing == 0 || m.Settled() {
			return unchanged, nil // a new message that leaves nothing to do would be noise
		}
	}
	m.Mention = r.userOf(ctx, m.Leading[0])
	return posted, r.post(ctx, m)
}

// post tries the message's own channel, then its fallback.
func (r *run) post(ctx context.Context, m *view.Alert) error {
	to := routeFor(r.Config, m.Message)
	ref, err := r.sender.post(ctx, []string{to.own, to.fallback}, func(channel string, refusal error) []message.Message {
		m.Channel, m.Detour = channel, to.detour(refusal)
		forms := m.Forms(r.Config)
		m.Digest = view.Fingerprint(forms[0])
		return forms
	})
	m.ChannelID, m.TS = ref.ChannelID, ref.TS
	switch {
	case errors.Is(err, errNoChannel):
		return fmt.Errorf("%w: %s", err, text.OneLine(to.unset(), view.MaxLong))
	case FaultOf(err) != BadChannel:
		return err
	case to.fallback == "":
		return fmt.Errorf("%w: %s", errNoChannel, text.OneLine(to.refused(err), view.MaxLong))
	}
	return fmt.Errorf("%w: %s; the default owner's channel failed too: %w", errNoChannel, text.OneLine(m.Detour, view.MaxLong), err)
}

// lookupTimeout is the longest that a post waits to learn whom to mention. The mention cannot be
// added later, since an update notifies nobody.
const lookupTimeout = 500 * time.Millisecond

// userOf gives the sink's id for the user who made a change, or "" if that is not known in time.
func (r *run) userOf(ctx context.Context, a *finding.Alert) string {
	if !strings.Contains(a.Actor.Name, "@") {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	id, err := r.Sink.UserByEmail(ctx, a.Actor.Name)
	if err != nil {
		return "" // the alert names the actor all the same
	}
	return id
}

// needsCriticalReply reports whether a message shows a critical change, and has notified nobody of one.
func needsCriticalReply(m outbox.Message) bool {
	return !m.Escalated && !m.Leading[0].Withdrawn && m.Leading[0].Severity == severity.Critical
}

// replyCritical replies to a message that has become critical, since the sink notifies nobody of an update.
func (r *run) replyCritical(ctx context.Context, m outbox.Message) error {
	err := r.sender.call(ctx, false, func(ctx context.Context) error {
		return r.Sink.Broadcast(ctx, Ref{ChannelID: m.ChannelID, TS: m.TS}, view.CriticalReply(m, r.Config))
	})
	switch fault := FaultOf(err); {
	case err == nil:
		r.sent.Escalated++
	case Permanent(err), fault == BadChannel, fault == Gone:
		// A thread that takes no replies must not block the alerts behind it.
		r.warn(fmt.Sprintf("a message in %s now shows a critical change, but nobody was notified: %v", text.OneLine(m.Channel, view.MaxName), err))
	default:
		return err
	}
	return nil
}
