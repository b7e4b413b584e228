package escalation_test

import (
	"strings"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/adapter/slack"
	"github.com/driftledger/driftledger/internal/escalation"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/notify"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/testkit/slacktest"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

const (
	day   = 24 * time.Hour
	web   = "sg-0aaaaaaaaaaaaaaa1"
	never = "escalation: {slack: '#escalations', deadlines: {critical: 900d, high: 900d, medium: 900d, low: 900d}}\n"
	week  = "escalation: {slack: '#escalations', deadlines: {critical: 7d, high: 7d, medium: 7d, low: 7d}}\n"
)

var dana = story.Console("dana@example.com")

// world is an estate with a security group and a log group, and a Slack.
type world struct {
	*story.Stage
	t         *testing.T
	slack     *slacktest.Server
	seen      int
	readLimit int
}

func onEachStore(t *testing.T, settings string, test func(w *world)) {
	t.Helper()
	storetest.Each(t, func(t *testing.T, store store.Store) {
		w := &world{Stage: story.New(t, store), t: t, slack: slacktest.New(t)}
		w.Configure(story.Configuration + settings)
		w.Clock = story.At(0)
		w.Save("network", story.At(-60), story.Group("web", web))
		w.Save("shop", story.At(-60), story.Logs("orders", "orders", 30))
		test(w)
	})
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// after moves the clock on, and gives the new time.
func (w *world) after(d time.Duration) time.Time {
	w.Clock = w.Clock.Add(d)
	return w.Clock
}

func (w *world) run() error {
	e := &escalation.Escalator{Ledger: w.Ledger, Config: w.Config, Now: w.Now, ReadLimit: w.readLimit, OnlyNews: true}
	survey, err := e.Survey(w.t.Context(), outbox.Slack)
	if err == nil {
		notifier := &notify.Notifier{Ledger: w.Ledger, Config: w.Config, Sink: slack.New("xoxb-test", w.slack.URL), Now: w.Now}
		_, err = notifier.Escalate(w.t.Context(), survey)
	}
	return err
}

// expect fires the schedule twice. Each want is a new message: parts of its text, parted by "|".
func (w *world) expect(want ...string) {
	w.t.Helper()
	w.must(w.run())
	w.must(w.run())
	got := w.slack.Messages()[w.seen:]
	if w.seen += len(got); len(got) != len(want) {
		w.t.Fatalf("at %s got %d messages, want %d: %v", w.Clock, len(got), len(want), got)
	}
	for i, m := range got {
		text := m.Channel + "\n" + m.String()
		w.t.Log(text)
		for part := range strings.SplitSeq(want[i], "|") {
			if !strings.Contains(text, part) {
				w.t.Errorf("the message lacks %q", part)
			}
		}
	}
}

// decide acts on the latest finding.
func (w *world) decide(d finding.Decision) {
	w.t.Helper()
	findings := w.Findings()
	d.Via = "cli"
	_, _, err := w.Ledger.Decide(w.t.Context(), findings[len(findings)-1].ID, d, func(string, string) bool { return true })
	w.must(err)
}

func (w *world) except(term time.Duration) {
	w.t.Helper()
	w.after(time.Minute)
	w.decide(finding.Decision{Verb: finding.RequestException, By: "omar", Reason: "vendor <!channel>\naccess", Until: w.Clock.Add(term)})
	w.decide(finding.Decision{Verb: finding.Approve, By: "lee"})
}

func (w *world) close() {
	w.t.Helper()
	w.after(time.Minute)
	w.decide(finding.Decision{Verb: finding.Close, By: "omar", Reason: "dealt with"})
}
