package notify_test

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/adapter/slack"
	"github.com/driftledger/driftledger/internal/digest"
	"github.com/driftledger/driftledger/internal/lookup"
	"github.com/driftledger/driftledger/internal/notify"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/testkit/slacktest"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
	"github.com/driftledger/driftledger/internal/view/message"
)

// memorySink keeps the headlines that it is sent.
type memorySink struct {
	down      bool
	headlines []string
}

func (*memorySink) Name() outbox.Sink { return "memory" }

func (s *memorySink) Post(_ context.Context, channel string, m message.Message) (notify.Ref, error) {
	if s.down {
		return notify.Ref{}, &notify.Error{Op: "memory: post", Fault: notify.BadToken, Code: "down"}
	}
	s.headlines = append(s.headlines, m.Headline.String())
	return notify.Ref{ChannelID: channel, TS: strconv.Itoa(len(s.headlines))}, nil
}

func (*memorySink) Update(context.Context, notify.Ref, message.Message) error {
	return &notify.Error{Op: "memory: update", Fault: notify.Gone}
}

func (s *memorySink) Broadcast(ctx context.Context, ref notify.Ref, m message.Message) error {
	_, err := s.Post(ctx, ref.ChannelID, m)
	return err
}

func (*memorySink) UserByEmail(context.Context, string) (string, error) { return "", nil }

func TestASecondSinkGetsEveryAlertAndTakesNoneFromSlack(t *testing.T) {
	const group = "sg-0123456789abcdef0"
	storetest.Each(t, func(t *testing.T, store store.Store) {
		s, server, memory := story.New(t, store), slacktest.New(t), &memorySink{}
		s.Ledger.Sinks = append(s.Ledger.Sinks, memory.Name())
		s.Save("network", story.At(-60), story.Group("web", group))

		// step records one person's change, lets each sink try, and counts what each then shows.
		port := 20
		step := func(person string, wantSlack, wantMemory int) {
			t.Helper()
			port++
			s.Play(story.Console(person).OpenPort(story.At(float64(port)), group, port))
			var failures error
			for _, sink := range []notify.Sink{memory, slack.New(token, server.URL)} {
				_, err := (&notify.Notifier{Ledger: s.Ledger, Config: s.Config, Sink: sink, Now: s.Now}).DeliverAll(t.Context())
				failures = errors.Join(failures, err)
			}
			if len(server.Messages()) != wantSlack || len(memory.headlines) != wantMemory || (failures == nil) != (wantSlack == wantMemory) {
				t.Fatalf("after %s: Slack has %d and memory %d, want %d and %d; errors: %v",
					person, len(server.Messages()), len(memory.headlines), wantSlack, wantMemory, failures)
			}
		}
		step("dana", 1, 1)
		memory.down = true
		step("omar", 2, 1)
		memory.down = false
		server.FailAll(slacktest.Failure{Code: "invalid_auth"})
		step("lee", 2, 3)
		server.FailAll(slacktest.Failure{})
		step("kim", 4, 4)

		for i, m := range server.Messages() {
			if m.Text != memory.headlines[i] {
				t.Errorf("Slack shows %q, and memory %q", m.Text, memory.headlines[i])
			}
		}
	})
}

func TestShowAndTheDigestSeeEverySink(t *testing.T) {
	s, memory := story.New(t, storetest.SQLite(t)), &memorySink{}
	s.Configure("owners: [{name: ops, slack: '#ops'}]\ndefault_owner: ops") // with no pipeline, alerts are held
	s.Ledger.Sinks = append(s.Ledger.Sinks, memory.Name())
	s.Play(story.Console("dana").OpenPort(story.At(1), "sg-0123456789abcdef0", 22))

	for _, step := range []struct {
		sink notify.Sink
		want string
	}{
		{memory, "slack queued, memory held"},
		{slack.New(token, slacktest.New(t).URL), "slack held, memory held"},
	} {
		_, deliverErr := (&notify.Notifier{Ledger: s.Ledger, Config: s.Config, Sink: step.sink, Now: s.Now}).DeliverAll(t.Context())
		f := s.Findings()[0]
		ofFinding, findingErr := lookup.Finding(t.Context(), s.Ledger, f.ID)
		ofChange, changeErr := lookup.Change(t.Context(), s.Ledger, f.EventIDs[0], time.Time{}, time.Time{})
		digests, digestErr := digest.Compute(t.Context(), s.Ledger, s.Config, digest.WeekOf(story.At(1), time.UTC), s.Now())
		if err := errors.Join(deliverErr, findingErr, changeErr, digestErr); err != nil {
			t.Fatal(err)
		}
		for _, details := range []*lookup.Details{ofFinding, ofChange} {
			var fates []string
			for _, d := range details.Alerts {
				fates = append(fates, string(d.Sink)+" "+string(d.Fate))
			}
			if got := strings.Join(fates, ", "); got != step.want {
				t.Errorf("show gives %q, want %q", got, step.want)
			}
		}
		if held := digests[""].Held; held.Total() != 1 {
			t.Errorf("the digest has %+v held, want the one alert", held)
		}
	}
}
