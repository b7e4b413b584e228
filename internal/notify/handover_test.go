package notify_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/notify"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/testkit/story"
	"github.com/driftledger/driftledger/internal/view/message"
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

// move takes the log group g0 from one state to the other, a moment after all that came before.
func move(s *story.Stage, minute float64, from, to string) {
	s.Clock = s.Clock.Add(time.Second)
	s.Save(to, story.At(minute), story.Logs("g0", "g0", 30))
	s.Save(from, story.At(minute+1))
}

// handedTo delivers what is queued, and counts the handovers that an owner has had.
func (w *world) handedTo(owner string) int {
	w.t.Helper()
	return strings.Count(strings.Join(w.postedIn("#"+owner), "\n"), "1 finding moved to "+owner)
}

func TestATeamIsToldOfAFindingThatComesBack(t *testing.T) {
	for name, whileAway := range map[string]func(*world, *story.Stage){
		"the other team is told": func(w *world, _ *story.Stage) { w.postedIn("#payments") },
		"nothing is sent":        func(*world, *story.Stage) {},
		"the other team has an alert of its own": func(w *world, s *story.Stage) {
			s.Play(dana.Retain(story.At(15), "g0", 90))
			w.postedIn("#payments")
		},
		"the other team leaves it to the digest": func(w *world, s *story.Stage) {
			s.Configure(strings.Replace(story.Configuration, `slack: "#payments"`, `slack: "#payments", digest_only: {below: critical}`, 1))
			w.Config = s.Config
			w.postedIn("#payments")
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := inMemory(t)
			s := w.stage()
			w.split(s, 1)
			whileAway(w, s)
			move(s, 20, "shop", "network")
			if got := w.handedTo("platform"); got != 1 {
				t.Errorf("platform had %d handovers, want 1", got)
			}
		})
	}
}

func TestATeamIsToldOnceEachTimeThatAFindingComesBack(t *testing.T) {
	for name, sentBetween := range map[string]bool{"the other team is told": true, "nothing is sent": false} {
		t.Run(name, func(t *testing.T) {
			w := inMemory(t)
			s := w.stage()
			w.split(s, 1)
			for n := 1; n <= 3; n++ {
				w.postedIn("#payments")
				s.Play(dana.Retain(story.At(float64(2+n)), "g0", 60)) // read late, so it queues a handover that is no news
				if got := w.handedTo("payments"); got != n {
					t.Fatalf("payments had %d handovers, want %d", got, n)
				}
				move(s, float64(20*n), "shop", "network")
				if sentBetween {
					w.postedIn("#platform")
				}
				move(s, float64(20*n+10), "network", "shop")
			}
		})
	}
}

func TestAFindingThatIsBackBeforeItsAlertIsSentNeedsNoHandover(t *testing.T) {
	w := inMemory(t)
	s := w.stage()
	s.Save("network", story.At(1), story.Logs("g0", "g0", 30))
	s.Play(dana.Retain(story.At(2), "g0", 60))
	move(s, 10, "network", "shop")
	move(s, 20, "shop", "network")
	if got := w.only(); got.Channel != "#platform" || strings.Contains(got.Text, "moved") {
		t.Errorf("got %q in %s", got.Text, got.Channel)
	}
}

// interruptedSink lets a test step in after its first post, before the notifier records it.
type interruptedSink struct {
	notify.Sink
	afterPost func()
}

func (s *interruptedSink) Post(ctx context.Context, channel string, m message.Message) (notify.Ref, error) {
	ref, err := s.Sink.Post(ctx, channel, m)
	if step := s.afterPost; step != nil {
		s.afterPost = nil
		step()
	}
	return ref, err
}

func TestAFindingMovesWhileItsHandoverIsPosted(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		s := w.stage()
		w.split(s, 1)
		w.Sink = &interruptedSink{w.Sink, func() {
			move(s, 20, "shop", "network")
			if _, err := w.Deliver(t.Context(), outbox.Slack.HandoversTo("platform")); err != nil {
				t.Error(err)
			}
			move(s, 30, "network", "shop")
		}}
		if _, err := w.Deliver(t.Context(), outbox.Slack.HandoversTo("payments")); err != nil {
			t.Fatal(err)
		}
		if platform, payments := w.handedTo("platform"), w.handedTo("payments"); platform != 1 || payments != 2 {
			t.Errorf("platform had %d handovers and payments %d, want 1 and 2", platform, payments)
		}
	})
}

func TestARenamedTeamIsToldNothingAgain(t *testing.T) {
	w := inMemory(t)
	s := w.stage()
	w.split(s, 1)
	s.Play(dana.Retain(story.At(3), "g0", 90))
	move(s, 20, "shop", "network")
	w.postedIn("#platform")
	before := len(w.slack.Messages())
	for _, name := range []string{"platform", "core", "foundation"} {
		s.Clock = s.Clock.Add(time.Second)
		s.Configure(strings.NewReplacer("name: platform", "name: "+name, "owner: platform", "owner: "+name).Replace(story.Configuration))
		w.Config = s.Config
		s.Save("network", story.At(20), story.Logs("g0", "g0", 30))
		if _, err := s.Settle(t.Context(), t.Context(), true); err != nil {
			t.Fatal(err)
		}
		if got := w.postedIn("#platform"); len(w.slack.Messages()) != before || s.Findings()[0].Resource.Owner != name {
			t.Fatalf("as %s: got %q for %+v", name, got, s.Findings()[0])
		}
	}
}

// unsentHandovers counts those that wait, for any owner.
func (w *world) unsentHandovers() (count int) {
	w.t.Helper()
	for _, c := range w.waiting() {
		queued, err := w.Ledger.Outbox(outbox.Slack).Handovers(w.t.Context(), c)
		if err != nil {
			w.t.Fatal(err)
		}
		count += len(queued)
	}
	return count
}

func TestAtMostOneHandoverWaitsForAFinding(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		s := w.stage()
		w.split(s, 1)
		for n := 1.0; n <= 3; n++ {
			s.Clock = s.Clock.Add(time.Hour)
			move(s, 20*n, "shop", "network")
			move(s, 20*n+10, "network", "shop")
			s.Clock = s.Clock.Add(time.Hour)
			s.Play(dana.Retain(story.At(2+n), "g0", 60))
		}
		if got := w.unsentHandovers(); got != 1 {
			t.Errorf("%d handovers wait, want 1", got)
		}
	})
}

func TestAHandoverEndsWithItsFinding(t *testing.T) {
	for name, end := range map[string]func(*world, *story.Stage){
		"repaired": func(_ *world, s *story.Stage) { s.Play(dana.Retain(story.At(15), "g0", 30)) },
		"closed by hand": func(w *world, s *story.Stage) {
			w.decide(s.Findings()[0].ID, finding.Decision{Verb: finding.Close, By: "sam@example.com", Reason: "it can stay"})
		},
		"withdrawn": func(w *world, s *story.Stage) {
			for _, text := range []string{"", `automation: [{name: tidy, roles: ["arn:aws:iam::*:role/tidy"]}]`} {
				s.Configure(story.Configuration + text)
				if _, err := s.Settle(w.t.Context(), w.t.Context(), true); err != nil {
					w.t.Fatal(err)
				}
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := inMemory(t)
			s := w.stage()
			s.Save("network", story.At(1), story.Logs("g0", "g0", 30))
			s.Play(story.Caller{Role: "tidy", Session: "tidy", Key: "ASIATIDY", Agent: "Boto3/1.34"}.Retain(story.At(2), "g0", 60))
			move(s, 10, "network", "shop")
			if got := w.unsentHandovers(); got != 1 {
				t.Fatalf("%d handovers wait, want 1", got)
			}
			end(w, s)
			if waiting, sent := w.unsentHandovers(), w.handedTo("payments"); waiting+sent > 0 {
				t.Errorf("%d handovers waited and %d were sent, with the findings %+v", waiting, sent, s.Findings())
			}
		})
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
