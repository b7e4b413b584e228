package notify

import (
	"context"

	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/view"
)

// Text is a message in plain text.
type Text struct {
	Channel string   // empty if the configuration gives it none
	Lines   []string // the first is the notification; none holds a control character
}

// Preview gives the messages that DeliverAll would post or update in Slack. It changes nothing.
func Preview(ctx context.Context, l *ledger.Ledger, cfg *config.Config) ([]Text, error) {
	box := l.Outbox(outbox.Slack)
	waiting, err := box.Waiting(ctx)
	if err != nil {
		return nil, err
	}
	var texts []Text
	quotas := trialQuotas{box: box, edited: map[outbox.RoleDay]*outbox.Quota{}}
	for _, c := range waiting {
		if c.OfHandovers() {
			posts, err := previewHandovers(ctx, l, cfg, c)
			if err != nil {
				return nil, err
			}
			texts = append(texts, posts...)
			continue
		}
		unsent, err := box.Unsent(ctx, c)
		if err != nil {
			return nil, err
		}
		t, err := sortUnsent(ctx, cfg, quotas.update, unsent)
		if err != nil {
			return nil, err
		}
		for _, due := range byRoute(t.due) {
			for d, err := range drafts(ctx, l, box, c, due) {
				if err != nil {
					return nil, err
				}
				texts = append(texts, d.texts(cfg)...)
			}
		}
		for _, n := range t.notices {
			quotas.edited[n.RoleDay].Announced = true
			text := Text{Lines: view.QuotaNotice(cfg, n.RoleDay, dailyQuota, n.services).Lines()}
			if channels := n.channels(cfg); len(channels) > 0 {
				text.Channel = channels[0]
			}
			texts = append(texts, text)
		}
	}
	return texts, nil
}

func previewHandovers(ctx context.Context, l *ledger.Ledger, cfg *config.Config, c outbox.Conversation) (texts []Text, _ error) {
	box := l.Outbox(c.Sink())
	queued, err := box.Handovers(ctx, c)
	if err != nil {
		return nil, err
	}
	all, err := handoverPosts(ctx, l, cfg, box, queued)
	for _, p := range all {
		if len(p.moved) > 0 {
			texts = append(texts, Text{Channel: p.to.recipient().Channel, Lines: p.forms(cfg, nil)[0].Lines()})
		}
	}
	return texts, err
}

// texts gives what sending a draft would show.
func (d *draft) texts(cfg *config.Config) []Text {
	if d.TS == "" {
		r := routeFor(cfg, d.Message)
		d.Channel = r.own
		if r.own == "" && r.fallback != "" {
			d.Channel, d.Detour = r.fallback, r.unset()
		}
	}
	var texts []Text
	if form := d.Forms(cfg)[0]; view.Fingerprint(form) != d.Digest {
		texts = append(texts, Text{Channel: d.Channel, Lines: form.Lines()})
	}
	if d.TS != "" && needsCriticalReply(d.Message) {
		texts = append(texts, Text{Channel: d.Channel, Lines: view.CriticalReply(d.Message, cfg).Lines()})
	}
	return texts
}

// trialQuotas edits copies of a ledger's quotas.
type trialQuotas struct {
	box    outbox.Outbox
	edited map[outbox.RoleDay]*outbox.Quota
}

func (t trialQuotas) update(ctx context.Context, day outbox.RoleDay, edit func(*outbox.Quota) bool) (outbox.Quota, error) {
	if t.edited[day] == nil {
		quota, err := t.box.Quota(ctx, day)
		if err != nil {
			return quota, err
		}
		t.edited[day] = &quota
	}
	edit(t.edited[day])
	return *t.edited[day], nil
}
