package notify_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/notify"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/testkit/slacktest"
)

const scaler = "arn:aws:iam::111111111111:role/ops/scaler"

var critical = ranked(severity.Critical, "made it public")

// scaling is the controller's nth change, all within one minute.
func scaling(n int, edits ...func(*finding.Alert)) *finding.Alert {
	a := change(fmt.Sprint("q", n), 0, edits...)
	a.EventID, a.Time = fmt.Sprint("event-", n), a.Time.Add(time.Duration(n)*time.Millisecond)
	a.Origin, a.Actor = origin.SDK, origin.Actor{Name: "scaler", Role: scaler}
	return a
}

func (w *world) scale(from, to int, edits ...func(*finding.Alert)) {
	w.t.Helper()
	var alerts []*finding.Alert
	for n := from; n < to; n++ {
		alerts = append(alerts, scaling(n, edits...))
	}
	w.queue(alerts...)
}

// holds expects the held alerts, oldest first, to have these phrases in "ID: reason".
func (w *world) holds(want ...string) {
	w.t.Helper()
	var got []string
	for hold, err := range w.Ledger.Outbox(outbox.Slack).Holds(w.t.Context(), nine, nine.Add(48*time.Hour)) {
		if err != nil {
			w.t.Fatal(err)
		}
		got = append(got, hold.Alert.ID+": "+hold.Reason)
	}
	if !slices.EqualFunc(got, want, strings.Contains) {
		w.t.Fatalf("held: %q, want %q", got, want)
	}
}

// deliversAsPreviewed also expects Preview to foretell each call to Slack.
func (w *world) deliversAsPreviewed(want notify.Sent) {
	w.t.Helper()
	texts, err := notify.Preview(w.t.Context(), w.Ledger, w.Config)
	if err != nil || len(texts) != want.Posted+want.Updated+want.Escalated {
		w.t.Fatalf("Preview = %q, %v; want %+v", texts, err, want)
	}
	w.delivers(want)
	for _, text := range texts {
		if !slices.ContainsFunc(w.slack.Messages(), func(m slacktest.Message) bool { return m.Channel == text.Channel && m.Text == text.Lines[0] }) {
			w.t.Errorf("previewed but not sent: %q", text)
		}
	}
}

func (w *world) theNotice() slacktest.Message {
	w.t.Helper()
	notices := slices.DeleteFunc(w.slack.Messages(), func(m slacktest.Message) bool { return !strings.Contains(m.Blocks, "automation:") })
	if len(notices) != 1 {
		w.t.Fatalf("%d notices, want 1", len(notices))
	}
	return notices[0]
}

func TestAControllerIsAnnouncedThenHeld(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		w.scale(0, 10)
		w.scale(10, 20, ownedBy("platform"), func(a *finding.Alert) { a.Service = "ec2" })
		w.queue(scaling(0, func(a *finding.Alert) { a.ID = "another resource of the same change" }))
		w.deliversAsPreviewed(notify.Sent{Alerts: 21, Posted: 2})

		w.queue(scaling(20), scaling(21, ownedBy("platform")))
		w.deliversAsPreviewed(notify.Sent{Posted: 1, Held: 2})
		w.holds("q20@0: its role made more than 20", "q21")
		w.queue(scaling(20), scaling(21, ownedBy("platform"), critical))
		w.deliversAsPreviewed(notify.Sent{Alerts: 1, Updated: 1, Escalated: 1, Held: 1})
		w.holds("q20")

		w.queue(scaling(22, func(a *finding.Alert) { a.Time = nine.Add(15 * time.Hour) })) // midnight
		w.deliversAsPreviewed(notify.Sent{Alerts: 1, Posted: 1})

		notice := w.theNotice().String()
		t.Log(notice)
		_, entry, _ := strings.Cut(notice, "`automation:")
		entry = "automation:" + strings.ReplaceAll(entry, "`", "")
		cfg, err := config.Parse("pasted.yaml", []byte("version: 1\n"+entry))
		if err != nil {
			t.Fatal(err)
		}
		if got := cfg.Automation[0]; got.Name != "scaler" || !got.Roles.Match(scaler) || !slices.Equal(got.Calls, config.Globs{"ec2:*", "sqs:*"}) {
			t.Errorf("the entry parses as %+v", got)
		}
	})
}

func TestAPersonHasNoQuota(t *testing.T) {
	onEachStore(t, func(_ *testing.T, w *world) {
		for n := range 25 {
			a := scaling(n)
			a.Actor.Person = true
			w.queue(a)
		}
		w.delivers(notify.Sent{Alerts: 25, Posted: 1})
	})
}

func TestRacingNotifiersShareAQuota(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		for i, owner := range []string{"payments", "platform", "data"} {
			w.scale(30*i, 30*i+30, ownedBy(owner))
		}
		var group sync.WaitGroup
		conversations := w.waiting()
		sent := make([]notify.Sent, len(conversations))
		for i, c := range conversations {
			group.Go(func() {
				var err error
				if sent[i], err = w.Deliver(t.Context(), c); err != nil {
					t.Error(err)
				}
			})
		}
		group.Wait()
		w.theNotice()
		if sent[0].Alerts+sent[1].Alerts+sent[2].Alerts != 20 || sent[0].Held+sent[1].Held+sent[2].Held != 70 {
			t.Errorf("sent %+v, want 20 alerts and 70 held in all", sent)
		}
		quota, err := w.Ledger.Outbox(outbox.Slack).Quota(t.Context(), outbox.RoleDay{Role: scaler, Day: "2026-12-01"})
		if err != nil || len(quota.Events) != 20 {
			t.Errorf("Quota = %+v, %v", quota, err)
		}
	})
}

func TestANoticeOutlastsAnOutage(t *testing.T) {
	onEachStore(t, func(_ *testing.T, w *world) {
		w.scale(0, 21)
		w.slack.FailNext(slacktest.Failure{}, slacktest.Failure{Status: 500})
		w.fails("stay queued")
		w.delivers(notify.Sent{Posted: 1, Held: 1})
		w.theNotice()
	})
}

func TestDigestOnly(t *testing.T) {
	unmanaged := func(a *finding.Alert) { a.Kind = finding.Unmanaged }
	high := ranked(severity.High, "removed its policy")
	onEachStore(t, func(_ *testing.T, w *world) {
		w.Config.Owners[0].DigestOnly = config.DigestOnly{Below: "high", Unmanaged: true}
		w.queue(change("a", 0), change("b", 1, high), change("c", 2, high, unmanaged), change("d", 3, critical, unmanaged), change("e", 4))
		w.deliversAsPreviewed(notify.Sent{Alerts: 2, Posted: 1, Held: 3})
		w.holds("a@0: its owner's digest_only covers changes below high", "covers unmanaged", "e@4")

		w.queue(change("a", 0, high), change("c", 2, high), change("e", 4, withdrawn))
		w.deliversAsPreviewed(notify.Sent{Alerts: 2, Updated: 1, Cancelled: 1})
		w.shows("#payments d a b c")
		w.holds()
	})
}

func TestLastingHolds(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		var warnings string
		w.Warn = func(text string) { warnings += text }
		pipelines := w.Config.Pipelines
		w.Config.Pipelines = nil
		w.queue(change("a", 0, critical))
		w.deliversAsPreviewed(notify.Sent{Held: 1})
		contains(t, warnings, "no pipeline is configured")

		w.Config.Pipelines = pipelines
		old := func(a *finding.Alert) { a.Held = "it is old" }
		w.queue(change("a", 0, critical), change("b", 1, old))
		w.deliversAsPreviewed(notify.Sent{Held: 2})
		w.holds("a@0: no pipeline is configured", "b@1: it is old")
		w.wantCalls(0)

		w.queue(change("b", 1, critical))
		w.deliversAsPreviewed(notify.Sent{Alerts: 1, Posted: 1})
	})
}

func TestAMessageThatTurnsCriticalNotifiesOnce(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		w.queue(change("a", 0))
		w.delivers(notify.Sent{Alerts: 1, Posted: 1})
		w.queue(change("b", 1, critical))
		w.slack.FailNext(slacktest.Failure{}, slacktest.Failure{Status: 500})
		w.fails("reply in")
		w.deliversAsPreviewed(notify.Sent{Alerts: 1, Updated: 1, Escalated: 1})
		w.queue(change("c", 2, critical))
		w.deliversAsPreviewed(notify.Sent{Alerts: 1, Updated: 1})

		all := w.slack.Messages()
		if len(all) != 2 || all[1].Thread != all[0].TS || !all[1].Broadcast {
			t.Fatalf("Slack shows %+v", all)
		}
		t.Log(all[1])
		contains(t, all[1].Text, "Critical", "aws_sqs_queue.b", "made it public")
	})
}
