package notify_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/notify"
	"github.com/driftledger/driftledger/internal/outbox"
)

func TestABurstSharesAMessage(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		w.queue(change("a", 0))
		conversation := w.waiting()[0]
		w.delivers(notify.Sent{Alerts: 1, Posted: 1})

		w.elapsed.Add(int64(time.Hour)) // the window is of event time
		w.queue(change("b", 15), change("c", 16), change("d", 1, by("lee")), change("e", 2, ownedBy("platform")))
		w.delivers(notify.Sent{Alerts: 4, Posted: 3, Updated: 1})
		w.shows("#payments a b", "#payments d", "#platform e", "#payments c")
		w.delivers(notify.Sent{})

		stored, err := w.Ledger.Outbox(outbox.Slack).Messages(t.Context(), conversation, nine, nine.Add(time.Hour))
		if err != nil || len(stored) != 2 {
			t.Fatalf("Messages = %+v, %v", stored, err)
		}
		if m := stored[0]; m.TS != w.slack.Messages()[0].TS || !m.SentAt.Equal(nine) || !m.UpdatedAt.Equal(nine.Add(time.Hour)) {
			t.Errorf("the first message is stored as %+v", m)
		}
	})
}

func TestALateChangeJoinsIfTheSpanAllows(t *testing.T) {
	onEachStore(t, func(_ *testing.T, w *world) {
		w.queue(change("c", 20), change("d", 25))
		w.delivers(notify.Sent{Alerts: 2, Posted: 1})
		w.queue(change("b", 10))
		w.delivers(notify.Sent{Alerts: 1, Updated: 1})
		w.queue(change("a", 9), change("between", 12), change("e", 26))
		w.delivers(notify.Sent{Alerts: 3, Posted: 2, Updated: 1})
		w.shows("#payments b between c d", "#payments a", "#payments e")
	})
}

func TestAnAmendmentUpdatesOnlyIfItShows(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		w.queue(change("a", 0))
		w.delivers(notify.Sent{Alerts: 1, Posted: 1})
		w.queue(change("a", 0, func(a *finding.Alert) { a.Actor.Role = "arn:aws:iam::111111111111:role/admin" }))
		w.delivers(notify.Sent{Alerts: 1})
		w.wantCalls(1)

		w.queue(change("a", 0, ranked(severity.High, "removed its policy")))
		w.delivers(notify.Sent{Alerts: 1, Updated: 1})
		if text := w.slack.Messages()[0].Text; !strings.HasSuffix(text, ": removed its policy, by dana@example.com via the console") {
			t.Errorf("the first line is %q", text)
		}
	})
}

func TestWithdrawal(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		w.queue(change("a", 0), change("b", 10))
		w.queue(change("a", 0, withdrawn))
		w.delivers(notify.Sent{Alerts: 1, Posted: 1, Cancelled: 1})
		w.shows("#payments b")

		w.queue(change("b", 10, withdrawn))
		w.delivers(notify.Sent{Alerts: 1, Updated: 1})
		contains(t, w.slack.Messages()[0].Text, "Withdrawn: aws_sqs_queue.b")

		w.queue(change("b", 10))
		w.delivers(notify.Sent{Alerts: 1, Updated: 1})
		w.shows("#payments b")
	})
}

func TestADeletedMessageIsPostedAnew(t *testing.T) {
	onEachStore(t, func(_ *testing.T, w *world) {
		w.queue(change("a", 0))
		w.delivers(notify.Sent{Alerts: 1, Posted: 1})
		w.slack.Delete(w.slack.Messages()[0].TS)
		w.queue(change("b", 1))
		w.delivers(notify.Sent{Alerts: 1, Posted: 1})
		w.shows("#payments a b")

		w.slack.Delete(w.slack.Messages()[0].TS)
		w.queue(change("a", 0, withdrawn), change("b", 1, withdrawn))
		w.delivers(notify.Sent{Alerts: 2})
		w.shows()
	})
}

func TestTenThousandChangesInAWindow(t *testing.T) {
	w := inMemory(t)
	var alerts []*finding.Alert
	for i := range 9999 {
		alerts = append(alerts, change(fmt.Sprint("q", i), i%15))
	}
	w.queue(alerts...)
	w.delivers(notify.Sent{Alerts: 9999, Posted: 1})

	reads := &faultyStore{Store: w.store}
	w.use(reads)
	w.queue(change("worst", 14, ranked(severity.Critical, "opened it to everyone")))
	w.delivers(notify.Sent{Alerts: 1, Updated: 1, Escalated: 1})
	if reads.queried > 5 {
		t.Errorf("one more change read %d items", reads.queried)
	}
	m := w.slack.Messages()[0]
	contains(t, m.Text, "aws_sqs_queue.worst", "(and 9,999 more changes)")
	contains(t, m.String(), "9,976 more changes not shown",
		"driftledger changes --actor dana@example.com --owner payments --since 2026-12-01 --until 2026-12-01")

	w.queue(change("worst", 14, withdrawn))
	w.delivers(notify.Sent{Alerts: 1, Updated: 1})
	contains(t, w.slack.Messages()[0].String(), "9,975 more changes not shown", "1 change withdrawn")
}

func TestInAnyOrderEachChangeIsInOneMessage(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		w := inMemory(t)
		minutes := random.Perm(90)[:20]
		for range 30 {
			for _, i := range random.Perm(len(minutes))[:1+random.IntN(3)] {
				w.queue(change(fmt.Sprintf("m%d_", minutes[i]), minutes[i]))
			}
			if _, err := w.DeliverAll(t.Context()); err != nil {
				t.Fatal(err)
			}
		}
		for _, minute := range minutes {
			w.queue(change(fmt.Sprintf("m%d_", minute), minute))
		}
		if _, err := w.DeliverAll(t.Context()); err != nil {
			t.Fatal(err)
		}
		var all []int
		for _, m := range w.slack.Messages() {
			text := m.String()
			shown := slices.DeleteFunc(slices.Clone(minutes), func(minute int) bool {
				return !strings.Contains(text, fmt.Sprintf(".m%d_", minute))
			})
			if slices.Max(shown)-slices.Min(shown) > 15 || strings.Count(text, "[CloudTrail]") != len(shown) || strings.Contains(text, "not shown") {
				t.Errorf("seed %d: wrong span or count in:\n%s", seed, text)
			}
			all = append(all, shown...)
		}
		if !slices.Equal(slices.Sorted(slices.Values(all)), slices.Sorted(slices.Values(minutes))) {
			t.Errorf("seed %d: shown %v, want each of %v once", seed, all, minutes)
		}
	}
}

func TestPreviewSendsNothing(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		w.queue(change("a", 0), change("b", 1, ownedBy("data")), change("c", 2, withdrawn))
		texts, err := notify.Preview(t.Context(), w.Ledger, w.Config)
		if err != nil || len(texts) != 2 {
			t.Fatalf("Preview = %+v, %v", texts, err)
		}
		w.delivers(notify.Sent{Alerts: 2, Posted: 2, Cancelled: 1})
		for i, m := range w.slack.Messages() {
			if texts[i].Channel != m.Channel || texts[i].Lines[0] != m.Text {
				t.Errorf("previewed %+v, but sent %+v", texts[i], m)
			}
		}
	})
}
