package notify_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/driftledger/driftledger/internal/notify"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

// split has dana change some log groups of the platform team's state, which then go to the payments team's.
func (w *world) split(s *story.Stage, groups int) {
	w.t.Helper()
	var logs []story.Instance
	for i := range groups {
		logs = append(logs, story.Logs(fmt.Sprint("g", i), fmt.Sprint("g", i), 30))
	}
	s.Save("network", story.At(1), logs...)
	for i := range groups {
		s.Play(dana.Retain(story.At(2), fmt.Sprint("g", i), 60))
	}
	if _, err := w.DeliverAll(w.t.Context()); err != nil {
		w.t.Fatal(err)
	}
	s.Save("shop", story.At(10), logs...)
	s.Save("network", story.At(11))
}

// postedIn delivers what is queued, and gives one channel's messages.
func (w *world) postedIn(channel string) (texts []string) {
	w.t.Helper()
	if _, err := w.DeliverAll(w.t.Context()); err != nil || len(w.waiting()) > 0 {
		w.t.Fatalf("DeliverAll: %v, and %q wait", err, w.waiting())
	}
	for _, m := range w.slack.Messages() {
		if m.Channel == channel {
			texts = append(texts, m.String())
		}
	}
	return texts
}

func TestFindingsThatMoveWithTheirResourcesShareOneMessage(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		w.split(w.stage(), 12)
		preview, err := notify.Preview(t.Context(), w.Ledger, w.Config)
		if err != nil {
			t.Fatal(err)
		}
		contains(t, fmt.Sprint(preview), "#payments [12 findings moved to payments")
		got := w.postedIn("#payments")
		if len(got) != 1 || strings.Count(got[0], "Its alert was for platform.") != 10 {
			t.Fatalf("got %q", got)
		}
		contains(t, got[0], "12 findings moved to payments", "And 2 more: `driftledger findings --owner payments`")
	})
}

func TestChangesThatAreReadAfterTheMoveAreHandedOverOnce(t *testing.T) {
	w := inMemory(t)
	s, logs := w.stage(), story.Logs("g", "g", 30)
	s.Save("network", story.At(1), logs)
	s.Save("shop", story.At(10), logs)
	s.Save("network", story.At(11))
	for _, minute := range []float64{3, 2} {
		s.Play(dana.Retain(story.At(minute), "g", 60))
		if got := w.postedIn("#payments"); len(got) != 1 || !strings.Contains(got[0], "1 finding moved to payments") {
			t.Fatalf("got %q", got)
		}
	}
}

func TestATeamIsToldOfAFindingThatComesBack(t *testing.T) {
	w := inMemory(t)
	s, logs := w.stage(), story.Logs("g0", "g0", 30)
	w.split(s, 1)
	w.postedIn("#payments")

	s.Save("network", story.At(20), logs)
	s.Save("shop", story.At(21))
	contains(t, strings.Join(w.postedIn("#platform"), "\n"), "1 finding moved to platform")

	s.Save("shop", story.At(30), logs)
	s.Save("network", story.At(31))
	if got := w.postedIn("#payments"); len(got) != 2 {
		t.Errorf("got %q", got)
	}
}

func TestWhatOnlyTheOldOwnerLeftToTheDigestIsHandedOver(t *testing.T) {
	w := inMemory(t)
	s := w.stage()
	s.Configure(strings.Replace(story.Configuration, `slack: "#platform"`, `slack: "#platform", digest_only: {below: critical}`, 1))
	w.Config = s.Config
	w.split(s, 1)
	contains(t, strings.Join(w.postedIn("#payments"), "\n"), "1 finding moved to payments")
}

func TestAHandoverThatItsChannelRefusesGoesToTheDefaultOwner(t *testing.T) {
	w := inMemory(t)
	w.slack.Refuse("#payments", "is_archived")
	w.split(w.stage(), 1)
	contains(t, strings.Join(w.postedIn("#ops"), "\n"), "1 finding moved to payments", "Why this is here:", "is archived")
}

func TestWhatWasHeldIsNotHandedOver(t *testing.T) {
	for name, hold := range map[string]func(*story.Stage){
		"by a backfill": func(s *story.Stage) { s.HoldBefore = story.At(5) },
		"by the new owner's digest_only": func(s *story.Stage) {
			s.Configure(strings.Replace(story.Configuration, `slack: "#payments"`, `slack: "#payments", digest_only: {below: critical}`, 1))
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := inMemory(t)
			s := w.stage()
			hold(s)
			w.Config = s.Config
			w.split(s, 1)
			if got := w.postedIn("#payments"); len(got) > 0 || s.Findings()[0].Resource.Owner != "payments" {
				t.Errorf("got %q for %+v", got, s.Findings()[0])
			}
		})
	}
}

func TestAnAlertThatItsNewOwnerNeverSawDoesNotStandInForAHandover(t *testing.T) {
	// The handover may be sent before the later change is read, or after.
	for name, sentFirst := range map[string]bool{"sent first": true, "read first": false} {
		t.Run(name, func(t *testing.T) {
			w := inMemory(t)
			s, group := w.stage(), story.Group("web", "sg-0aaaaaaaaaaaaaaaa")
			s.Configure(strings.Replace(story.Configuration, `slack: "#payments"`, `slack: "#payments", digest_only: {below: high}`, 1))
			w.Config = s.Config
			s.Save("network", story.At(1), group)
			s.Play(dana.OpenPort(story.At(2), "sg-0aaaaaaaaaaaaaaaa", 22))
			w.postedIn("#platform")
			s.Save("shop", story.At(10), group)
			s.Save("network", story.At(11))
			if sentFirst {
				w.postedIn("#payments")
			}
			s.Play(dana.Call(story.At(12), "ec2", "CreateTags",
				`{"resourcesSet":{"items":[{"resourceId":"sg-0aaaaaaaaaaaaaaaa"}]},"tagSet":{"items":[{"key":"note","value":"x"}]}}`, ""))
			if got := w.postedIn("#payments"); len(got) != 1 || !strings.Contains(got[0], "1 finding moved to payments") {
				t.Errorf("got %q", got)
			}
		})
	}
}
