package notify_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/notify"
	"github.com/driftledger/driftledger/internal/testkit/slacktest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

const group = "sg-0aaaaaaaaaaaaaaaa"

var dana = story.Console("dana@example.com")

// stage has the world's notifier follow a story, in which a state holds one security group.
func (w *world) stage() *story.Stage {
	s := story.New(w.t, w.store)
	w.Ledger, w.Config, w.Now = s.Ledger, s.Config, s.Now
	s.Save("network", story.At(0), story.Group("web", group))
	return s
}

// only delivers what is queued, and gives the one message that Slack should then have.
func (w *world) only() slacktest.Message {
	w.t.Helper()
	if _, err := w.DeliverAll(w.t.Context()); err != nil {
		w.t.Fatal(err)
	}
	messages := w.slack.Messages()
	if len(messages) != 1 {
		w.t.Fatalf("Slack has %d messages, want 1", len(messages))
	}
	return messages[0]
}

func (w *world) decide(id string, d finding.Decision) {
	w.t.Helper()
	d.Via = "slack"
	if _, _, err := w.Ledger.Decide(w.t.Context(), id, d, func(_, _ string) bool { return true }); err != nil {
		w.t.Fatal(err)
	}
}

func TestAMessageFollowsItsFinding(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		s := w.stage()
		s.Play(dana.OpenPort(story.At(2), group, 22))
		id := s.Findings()[0].ID
		for _, b := range w.only().Buttons() {
			if b.Value != id {
				t.Errorf("%+v is not about %s", b, id)
			}
		}
		got := fmt.Sprintf("== posted\n%s\n", w.only())
		for _, d := range []finding.Decision{
			{Verb: finding.Acknowledge, By: "lee@example.com"},
			{Verb: finding.Take, By: "sam@example.com"},
			{Verb: finding.RequestException, By: "sam@example.com", Reason: "a vendor <!channel> needs it", Until: s.Clock.Add(48 * time.Hour)},
			{Verb: finding.Approve, By: "lee@example.com"},
			{Verb: finding.Close, By: "sam@example.com", Reason: "the group is retired"},
		} {
			if buttons := w.only().Buttons(); !slices.ContainsFunc(buttons, func(b slacktest.Button) bool { return b.Action == string(d.Verb) }) {
				t.Fatalf("no button to %s among %v", d.Verb, buttons)
			}
			w.decide(id, d)
			got += fmt.Sprintf("\n== after %s\n%s\n", d.Verb, w.only())
		}
		golden(t, "lifecycle", got)
	})
}

func TestAnAlertIsSentThoughItsFindingHasClosed(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		s := w.stage()
		s.Play(dana.OpenPort(story.At(2), group, 22))
		s.Play(story.Pipeline("infra-apply", "ASIAINFRA").ClosePort(story.At(3), group, 22))
		m := w.only()
		contains(t, m.Text, "Reconciled: ")
		if len(m.Buttons()) > 0 || strings.Contains(m.String(), "Next apply") {
			t.Errorf("it still asks for work:\n%s", m)
		}
	})
}

func TestADecisionDuringDeliveryIsShown(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		s := w.stage()
		s.Play(dana.OpenPort(story.At(2), group, 22))
		// Lag is called after the post, and before the alert leaves the queue.
		w.Lag = func(time.Duration) { w.decide(s.Findings()[0].ID, finding.Decision{Verb: finding.Take, By: "lee"}) }
		w.only()
		contains(t, w.only().String(), "taken by lee")
	})
}

func TestClosingDoesNotBringBackADeletedMessage(t *testing.T) {
	w := inMemory(t)
	s := w.stage()
	s.Play(dana.OpenPort(story.At(2), group, 22))
	w.slack.Delete(w.only().TS)
	w.decide(s.Findings()[0].ID, finding.Decision{Verb: finding.Close, By: "lee", Reason: "done"})
	w.delivers(notify.Sent{Alerts: 1})
	w.shows()
}

func TestAnUnmanagedResourceComesWithItsImportBlock(t *testing.T) {
	w := inMemory(t)
	w.stage().Play(dana.CreateLogs(story.At(2), "scratch", "platform"))
	golden(t, "import", w.only().String()+"\n")
}

func TestManyFindingsFitOneMessage(t *testing.T) {
	w := inMemory(t)
	s := w.stage()
	for i := range 30 {
		s.Play(dana.CreateLogs(story.At(2), fmt.Sprint("scratch-", i), "platform"))
	}
	m := w.only()
	w.wantCalls(1)
	if rows, steps := strings.Count(m.String(), "[Close]"), strings.Count(m.String(), "Next step"); rows != 24 || steps < 1 || steps > 3 {
		t.Errorf("%d rows of buttons and %d next steps in:\n%s", rows, steps, m)
	}
}

func TestAMessageFollowsKeepAndUndo(t *testing.T) {
	const link = "https://github.example/acme/infra/pull/7"
	w := inMemory(t)
	s := w.stage()
	s.Play(dana.OpenPort(story.At(10), group, 22))
	id := s.Findings()[0].ID
	shows := func(buttons, has, lacks string) {
		t.Helper()
		m := w.only()
		first := m.Buttons()[0].Action + " " + m.Buttons()[1].Action
		if first != buttons || !strings.Contains(m.String(), has) || strings.Contains(m.String(), lacks) {
			t.Errorf("want the buttons %s first, %q and no %q:\n%s", buttons, has, lacks, m)
		}
	}
	shows("keep undo", "Open", "chose")
	w.decide(id, finding.Decision{Verb: finding.Undo, By: "lee"})
	shows("keep acknowledge", "lee chose to undo it.", link)
	w.decide(id, finding.Decision{Verb: finding.Keep, By: "sam", Link: link})
	shows("undo acknowledge", link, "chose")
	w.decide(id, finding.Decision{Verb: finding.Undo, By: "sam"})
	shows("keep acknowledge", "sam chose to undo it.", link)

	s.Play(dana.OpenPort(s.Clock.Add(time.Minute), group, 23))
	if f := s.Findings()[0]; f.Undo != nil {
		t.Errorf("a new change left the choice of %s standing", f.Undo.By)
	}
}
