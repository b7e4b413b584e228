package notify

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/driftledger/driftledger/internal/escalation"
	"github.com/driftledger/driftledger/internal/view"
	"github.com/driftledger/driftledger/internal/view/message"
)

var errNoEscalationChannel = errors.New(`there is no channel to send it to: set "slack" for the default_owner in the configuration`)

// Escalate posts a survey's unsent signs, a message for each topic, and notes in it when each was sent.
// It counts the messages. What it could not send is sent after the next survey.
func (n *Notifier) Escalate(ctx context.Context, survey *escalation.Survey) (messages int, err error) {
	var topics []escalation.Topic
	unsent := map[escalation.Topic][]*escalation.Sign{}
	for i, s := range survey.Signs {
		if t := s.Topic(); s.SentAt.IsZero() {
			if unsent[t] == nil {
				topics = append(topics, t)
			}
			unsent[t] = append(unsent[t], &survey.Signs[i])
		}
	}
	var failures []error
	for _, t := range topics {
		sent, err := n.sendTopic(ctx, t, unsent[t])
		if sent {
			messages++
		}
		if err == nil {
			continue
		}
		failures = append(failures, fmt.Errorf("send %q: %w", view.EscalationHeadline(t, len(unsent[t])), err))
		if !errors.Is(err, errNoEscalationChannel) && !Permanent(err) && FaultOf(err) != BadChannel { // the sink is at fault, not this message or its channel
			break
		}
	}
	return messages, errors.Join(append(failures, survey.SaveProgress(ctx, n.Ledger))...)
}

func (n *Notifier) sendTopic(ctx context.Context, t escalation.Topic, signs []*escalation.Sign) (bool, error) {
	var keys []string
	byKey := map[string]*escalation.Sign{}
	for _, s := range signs {
		if byKey[s.Key] == nil {
			keys, byKey[s.Key] = append(keys, s.Key), s
		}
	}
	sent, err := n.Ledger.Outbox(n.Sink.Name()).OnceEach(ctx, keys, func(ctx context.Context, claimed []string) error {
		news := make([]escalation.Sign, len(claimed))
		for i, key := range claimed {
			news[i] = *byKey[key]
			if t.Kind != escalation.Expired {
				continue
			}
			// The finding's messages still show it as excepted, so have them updated.
			if err := n.Ledger.Under(n.Config).Refresh(ctx, news[i].Finding); err != nil {
				return err
			}
		}
		return n.postTopic(ctx, t, news)
	})
	for _, key := range sent {
		byKey[key].SentAt = n.Now().UTC()
	}
	return len(sent) > 0, err
}

// maxSigns is the most that one message lists.
const maxSigns = 10

// postTopic tries the topic's own channel, then the default owner's. A message that is too long lists fewer signs.
func (n *Notifier) postTopic(ctx context.Context, t escalation.Topic, signs []escalation.Sign) error {
	own := n.Config.Escalation.Slack
	if t.Kind.ForOwner() {
		owner, _ := n.Config.Owner(t.Owner)
		own = owner.Slack
	}
	fallback, _ := n.Config.Owner(n.Config.DefaultOwner)
	users := n.usersIn(ctx, signs[:min(len(signs), maxSigns)])
	_, err := scheduled(n.Sink).post(ctx, []string{own, fallback.Slack}, func(_ string, refusal error) (forms []message.Message) {
		var refused string
		if refusal != nil {
			refused = own
		}
		for _, listed := range []int{maxSigns, 3, 1} {
			forms = append(forms, view.Escalation(t, signs, users, listed, refused))
		}
		return forms
	})
	if errors.Is(err, errNoChannel) {
		return errNoEscalationChannel
	}
	return err
}

// usersIn gives the sink's ids for the signs' people. Someone who cannot be looked up is named without a mention.
func (n *Notifier) usersIn(ctx context.Context, signs []escalation.Sign) map[string]string {
	users := map[string]string{}
	for _, s := range signs {
		for _, person := range s.People[:min(len(s.People), view.MaxMentions)] {
			if !strings.Contains(person, "@") {
				continue
			}
			if id, err := n.Sink.UserByEmail(ctx, person); err == nil {
				users[person] = id
			}
		}
	}
	return users
}
