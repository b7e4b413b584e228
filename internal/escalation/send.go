package escalation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/adapter/slack"
	"github.com/driftledger/driftledger/internal/outbox"
)

// longestWait is the longest Retry-After that is sat out. Past it, the next run sends the rest.
const longestWait = 30 * time.Second

var errNoChannel = errors.New(`there is no channel to send it to: set "slack" for the default_owner in the configuration`)

// A topic is what the signs in one message share.
type topic struct {
	kind          Kind
	owner, review string
}

func topicOf(s Sign) topic {
	if s.Kind == Expired || s.Kind == ReviewDue {
		return topic{s.Kind, s.Resource.Owner, s.Review}
	}
	return topic{kind: s.Kind}
}

// Send posts a survey's unsent signs, a message for each topic, and notes in it when each was sent.
// It counts the messages. What it could not send is sent after the next survey.
func (e *Escalator) Send(ctx context.Context, client *slack.Client, survey *Survey) (messages int, err error) {
	var topics []topic
	unsent := map[topic][]*Sign{}
	for i, s := range survey.Signs {
		if t := topicOf(s); s.SentAt.IsZero() {
			if unsent[t] == nil {
				topics = append(topics, t)
			}
			unsent[t] = append(unsent[t], &survey.Signs[i])
		}
	}
	var failures []error
	for _, t := range topics {
		sent, err := e.sendTopic(ctx, client, t, unsent[t])
		if sent {
			messages++
		}
		if err == nil {
			continue
		}
		failures = append(failures, fmt.Errorf("send %q: %w", t.headline(len(unsent[t])), err))
		// Only a fault of one channel or message leaves the others worth trying.
		if !errors.Is(err, errNoChannel) && !slices.Contains([]slack.Fault{slack.BadChannel, slack.BadPayload, slack.Refused}, slack.FaultOf(err)) {
			break
		}
	}
	return messages, errors.Join(append(failures, watches(e.Ledger).Put(ctx, failuresName, survey.watch))...)
}

func (e *Escalator) sendTopic(ctx context.Context, client *slack.Client, t topic, signs []*Sign) (bool, error) {
	var keys []string
	byKey := map[string]*Sign{}
	for _, s := range signs {
		if byKey[s.key] == nil {
			keys, byKey[s.key] = append(keys, s.key), s
		}
	}
	sent, err := e.Ledger.Outbox(outbox.Slack).OnceEach(ctx, keys, func(ctx context.Context, claimed []string) error {
		news := make([]Sign, len(claimed))
		for i, key := range claimed {
			if news[i] = *byKey[key]; t.kind != Expired {
				continue
			}
			// Its alerts still say that it is excepted.
			if err := e.Ledger.Refresh(ctx, news[i].Finding); err != nil {
				return err
			}
		}
		return e.post(ctx, client, t, news)
	})
	for _, key := range sent {
		byKey[key].SentAt = e.Now().UTC()
	}
	return len(sent) > 0, err
}

// post tries the topic's own channel, then the default owner's.
func (e *Escalator) post(ctx context.Context, client *slack.Client, t topic, signs []Sign) error {
	own := e.Config.Escalation.Slack
	if t.kind == Expired || t.kind == ReviewDue {
		owner, _ := e.Config.Owner(t.owner)
		own = owner.Slack
	}
	fallback, _ := e.Config.Owner(e.Config.DefaultOwner)
	channel := cmp.Or(own, fallback.Slack)
	if channel == "" {
		return errNoChannel
	}
	err := offer(ctx, client, channel, t, signs, "")
	if slack.FaultOf(err) == slack.BadChannel && fallback.Slack != "" && fallback.Slack != channel {
		return offer(ctx, client, fallback.Slack, t, signs, channel)
	}
	return err
}

// offer posts a message, waiting a little if Slack is busy, and listing less if it is too long.
func offer(ctx context.Context, client *slack.Client, channel string, t topic, signs []Sign, refused string) error {
	const attempts = 3
	listed := maxListed
	for attempt := 1; ; attempt++ {
		_, err := client.Post(ctx, channel, render(t, signs, listed, refused))
		failure, ok := errors.AsType[*slack.Error](err)
		switch {
		case !ok || attempt == attempts:
			return err
		case failure.Fault == slack.BadPayload:
			listed /= 3
		case failure.Fault == slack.Throttled && failure.RetryAfter <= longestWait:
			select {
			case <-time.After(failure.RetryAfter):
			case <-ctx.Done():
				return err
			}
		default:
			return err
		}
	}
}
