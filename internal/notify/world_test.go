package notify_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/adapter/slack"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/notify"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/store/sqlite"
	"github.com/driftledger/driftledger/internal/testkit/slacktest"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
)

const token = "xoxb-not-to-be-shown"

var nine = time.Date(2026, 12, 1, 9, 0, 0, 0, time.UTC)

// A world is a notifier with its ledger, its Slack and a fake clock.
type world struct {
	*notify.Notifier
	t       *testing.T
	store   store.Store
	slack   *slacktest.Server
	elapsed atomic.Int64
}

func newWorld(t *testing.T, store store.Store) *world {
	w := &world{t: t, store: store, slack: slacktest.New(t)}
	now := func() time.Time { return nine.Add(time.Duration(w.elapsed.Load())) }
	w.Notifier = &notify.Notifier{
		Ledger: ledger.New(store, now),
		Sink:   slack.New(token, w.slack.URL),
		Now:    now,
		Config: &config.Config{
			Accounts:     map[string]string{"111111111111": "prod"},
			Owners:       []config.Owner{{Name: "payments", Slack: "#payments"}, {Name: "platform", Slack: "#platform"}, {Name: "data"}},
			DefaultOwner: "platform",
			Pipelines:    []config.Pipeline{{Name: "infra-ci", Roles: config.Globs{"arn:aws:iam::*:role/apply"}}},
		},
	}
	return w
}

func onEachStore(t *testing.T, test func(*testing.T, *world)) {
	storetest.Each(t, func(t *testing.T, s store.Store) { test(t, newWorld(t, s)) })
}

func inMemory(t *testing.T) *world {
	store, err := sqlite.Open(t.Context(), ":memory:")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := store.Close(); err != nil {
			t.Error(err)
		}
	})
	return newWorld(t, store)
}

// change is a console edit to the queue of a name, some minutes after nine.
func change(name string, minute int, edits ...func(*finding.Alert)) *finding.Alert {
	a := &finding.Alert{
		ID: fmt.Sprintf("%s@%d", name, minute), EventID: fmt.Sprintf("5f0c1d2e-0000-4000-8000-%012d", minute),
		Time:    nine.Add(time.Duration(minute) * time.Minute),
		Account: "111111111111", Region: "eu-west-1", Service: "sqs", Call: "SetQueueAttributes",
		Origin: origin.Console, Actor: origin.Actor{Name: "dana@example.com", Person: true},
		Kind: finding.Drift, Match: ownership.Exact, Severity: severity.Medium, Summary: "delay_seconds 0 → 30",
		Resource: finding.Resource{
			ID: name, ARN: "arn:aws:sqs:eu-west-1:111111111111:" + name, Type: "queue",
			State: "payments-prod", Address: "aws_sqs_queue." + name, Owner: "payments",
		},
	}
	for _, edit := range edits {
		edit(a)
	}
	return a
}

func withdrawn(a *finding.Alert) { a.Withdrawn = true }

func by(actor string) func(*finding.Alert) { return func(a *finding.Alert) { a.Actor.Name = actor } }

func ownedBy(owner string) func(*finding.Alert) {
	return func(a *finding.Alert) { a.Resource.Owner = owner }
}

func ranked(level severity.Level, summary string) func(*finding.Alert) {
	return func(a *finding.Alert) { a.Severity, a.Summary = level, summary }
}

func (w *world) queue(alerts ...*finding.Alert) {
	w.t.Helper()
	if err := w.Ledger.Outbox(outbox.Slack).Queue(w.t.Context(), alerts...); err != nil {
		w.t.Fatal(err)
	}
}

// delivers expects a run to do just this, and to leave nothing queued.
func (w *world) delivers(want notify.Sent) {
	w.t.Helper()
	if got, err := w.DeliverAll(w.t.Context()); err != nil || got != want {
		w.t.Fatalf("DeliverAll = %+v, %v; want %+v", got, err, want)
	}
	if left := w.waiting(); len(left) > 0 {
		w.t.Fatalf("still queued: %q", left)
	}
}

// fails expects a run's error to hold each phrase.
func (w *world) fails(phrases ...string) {
	w.t.Helper()
	_, err := w.DeliverAll(w.t.Context())
	if err == nil {
		w.t.Fatal("DeliverAll did not fail")
	}
	contains(w.t, err.Error(), phrases...)
}

func (w *world) waiting() []outbox.Conversation {
	w.t.Helper()
	waiting, err := w.Ledger.Outbox(outbox.Slack).Waiting(w.t.Context())
	if err != nil {
		w.t.Fatal(err)
	}
	return waiting
}

// shows expects Slack's messages to be these: each a channel, then its queues in order.
func (w *world) shows(want ...string) {
	w.t.Helper()
	var got []string
	for _, m := range w.slack.Messages() {
		outline := m.Channel
		_, body, _ := strings.Cut(m.String(), "\n")
		for line := range strings.Lines(body) {
			if name, ok := strings.CutPrefix(line, "`aws_sqs_queue."); ok {
				outline += " " + strings.Trim(name, "`\n")
			}
		}
		got = append(got, outline)
	}
	if fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
		w.t.Fatalf("Slack shows %q, want %q", got, want)
	}
}

func (w *world) wantCalls(want int) {
	w.t.Helper()
	if got := w.slack.Calls(); got != want {
		w.t.Fatalf("Slack was called %d times, want %d", got, want)
	}
}

func contains(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("missing %q in:\n%s", phrase, text)
		}
	}
}
