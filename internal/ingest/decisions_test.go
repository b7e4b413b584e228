package ingest_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

func anyButLee(_, person string) bool { return person != "lee@example.com" }

func decide(t *testing.T, s *story.Stage, id string, d finding.Decision) *finding.Finding {
	t.Helper()
	f, _, err := s.Ledger.Decide(t.Context(), id, d, anyButLee)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// drifted gives the id of a finding that dana opened in minute 10. It is now minute 15.
func drifted(s *story.Stage) string {
	s.Clock = at(15)
	s.Save("network", at(0), story.Logs("audit", "audit", 30))
	s.Play(dana.Retain(at(10), "audit", 1))
	return s.Findings()[0].ID
}

func except(t *testing.T, s *story.Stage, id string, scope finding.Scope) {
	t.Helper()
	decide(t, s, id, finding.Decision{Verb: finding.RequestException, By: "mei@example.com", Reason: "migration", Scope: scope, Until: at(100)})
	decide(t, s, id, finding.Decision{Verb: finding.Approve, By: "omar@example.com"})
}

func wantEndings(t *testing.T, s *story.Stage, want string) {
	t.Helper()
	if got := strings.Join(endings(s), " "); got != want {
		t.Errorf("in minute %v: got %q, want %q", s.Clock.Sub(at(0)).Minutes(), got, want)
	}
}

func TestAPersonClosesAFindingOnceHoweverOftenTheyClick(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		id := drifted(s)
		var clicks sync.WaitGroup
		for range 4 {
			clicks.Go(func() {
				if _, _, err := s.Ledger.Decide(t.Context(), id, finding.Decision{Verb: finding.Close, By: "mei", Reason: "intended"}, anyButLee); err != nil {
					t.Error(err)
				}
			})
		}
		clicks.Wait()
		wantEndings(t, s, "manual@15")
		all, err := s.Ledger.DecisionsOn(t.Context(), id)
		if err != nil || len(all) != 1 {
			t.Fatalf("got %+v, %v", all, err)
		}
		if d := all[0]; fmt.Sprintln(d.Finding == id, d.Verb, d.By, d.At.Minute(), d.Reason) != "true close mei 15 intended\n" {
			t.Errorf("got %+v", d)
		}
	})
}

func TestWhoMayApprove(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		id := drifted(s)
		decide(t, s, id, finding.Decision{Verb: finding.RequestException, By: "mei@example.com", Reason: "migration", Until: at(100)})
		for by, want := range map[string]string{"Mei@example.com": "you asked", "Mei <mei@example.com>": "you asked", "dana": "you made a change", "lee@example.com": "not among"} {
			_, _, err := s.Ledger.Decide(t.Context(), id, finding.Decision{Verb: finding.Approve, By: by}, anyButLee)
			if refusal, ok := errors.AsType[finding.Refusal](err); !ok || !strings.Contains(string(refusal), want) {
				t.Errorf("%s: got %v", by, err)
			}
		}
		read := s.Findings()[0].Request.Fingerprint()
		decide(t, s, id, finding.Decision{Verb: finding.RequestException, By: "mei@example.com", Reason: "migration", Until: at(9000)})
		if _, _, err := s.Ledger.Decide(t.Context(), id, finding.Decision{Verb: finding.Approve, By: "omar", Terms: read}, anyButLee); !strings.Contains(fmt.Sprint(err), "has changed") {
			t.Errorf("approving terms that were replaced: got %v", err)
		}
		wantEndings(t, s, "open")
	})
}

func TestAnExceptionEndsWhenItExpiresOrIsOutgrown(t *testing.T) {
	for scope, afterAnotherChange := range map[finding.Scope]string{finding.TheseChanges: "open", finding.TheResource: "excepted"} {
		onEachStore(t, func(t *testing.T, s *story.Stage) {
			except(t, s, drifted(s), scope)
			for minute, want := range map[float64]string{99: "excepted", 100: "open"} {
				s.Clock = at(minute)
				wantEndings(t, s, want)
			}
			s.Clock = at(50)
			s.Play(lee.Retain(at(40), "audit", 3))
			wantEndings(t, s, afterAnotherChange)
			if s.Findings()[0].Exception == nil {
				t.Error("the finding has lost the record of its exception")
			}
			if afterAnotherChange == "excepted" {
				wantAlertsIn(t, s, "#platform") // only dana's
			}
		})
	}
}

func TestAFindingRemembersWhenItWasExceptedOrClosedByHand(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		id := drifted(s)
		s.Clock = at(20)
		except(t, s, id, finding.TheseChanges)
		s.Clock = at(50)
		s.Play(lee.Retain(at(40), "audit", 3))
		decide(t, s, id, finding.Decision{Verb: finding.Close, By: "mei", Reason: "intended"})
		s.Clock = at(60)
		decide(t, s, id, finding.Decision{Verb: finding.Reopen, By: "omar", Reason: "it is not"})
		for _, when := range []string{"in order", "replayed"} {
			var got []string
			for _, span := range s.Findings()[0].PastStatuses {
				got = append(got, fmt.Sprintf("%s %.0f-%.0f", span.Status, span.Since.Sub(at(0)).Minutes(), span.Until.Sub(at(0)).Minutes()))
			}
			if want := []string{"excepted 20-40", "reconciled 50-60"}; !slices.Equal(got, want) {
				t.Errorf("%s: got %v, want %v", when, got, want)
			}
			s.Play(infra.Retain(at(5), "audit", 30))
		}
	})
}

func TestDecisionsFollowAFindingThatLateEvidenceRenames(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		first := drifted(s)
		s.Play(infra.Retain(at(11), "audit", 30), dana.Retain(at(12), "audit", 1))
		second := s.Findings()[1].ID
		decide(t, s, second, finding.Decision{Verb: finding.Take, By: "mei"})

		// The apply between them turns out to be no apply, and to have left a tag as it was.
		if tally := s.Play(lee.Assume(at(1), infra)); tally.Withdrawn != 0 {
			t.Errorf("got %+v", tally)
		}
		s.Play(dana.Call(at(10.5), "logs", "TagLogGroup", `{"logGroupName":"audit","tags":{"note":"x"}}`, ""))
		wantEndings(t, s, "acknowledged")
		f, err := s.Ledger.Finding(t.Context(), second)
		if err != nil || f.ID != first || f.Assignee != "mei" {
			t.Fatalf("got %+v, %v", f, err)
		}
		if decisions, err := s.Ledger.DecisionsOn(t.Context(), first); len(decisions) != 1 || err != nil {
			t.Errorf("got %+v, %v", decisions, err)
		}
		if _, err := s.Ledger.Finding(t.Context(), "f-0000"); !errors.Is(err, ledger.ErrNoFinding) {
			t.Errorf("got %v", err)
		}
	})
}

func TestADecisionDoesNotCoverAGraveChangeThatCameLate(t *testing.T) {
	tag := func(minute float64) *cloudtrail.Record {
		return dana.Call(at(minute), "ec2", "CreateTags", `{"resourcesSet":{"items":[{"resourceId":"`+web+`"}]},"tagSet":{"items":[{"key":"a","value":"b"}]}}`, "")
	}
	closeIt := func(t *testing.T, s *story.Stage, id string) {
		decide(t, s, id, finding.Decision{Verb: finding.Close, By: "dana@example.com", Reason: "only a tag"})
	}
	exceptThese := func(t *testing.T, s *story.Stage, id string) { except(t, s, id, finding.TheseChanges) }
	exceptAny := func(t *testing.T, s *story.Stage, id string) { except(t, s, id, finding.TheResource) }
	for name, c := range map[string]struct {
		decide func(*testing.T, *story.Stage, string)
		late   *cloudtrail.Record
		want   string
	}{
		"a close, and an open port":                       {closeIt, dana.OpenPort(at(12), web, 22), "open"},
		"a close, and another tag":                        {closeIt, tag(12), "manual@15"},
		"an exception, and an open port":                  {exceptThese, dana.OpenPort(at(12), web, 22), "open"},
		"an exception, and another tag":                   {exceptThese, tag(12), "excepted"},
		"an exception for the resource, and an open port": {exceptAny, dana.OpenPort(at(12), web, 22), "excepted"},
	} {
		t.Run(name, func(t *testing.T) {
			s := story.New(t, inMemory(t))
			s.Clock = at(15)
			s.Save("network", at(0), story.Group("web", web))
			s.Play(tag(10))
			c.decide(t, s, s.Findings()[0].ID)
			s.Play(c.late)
			wantEndings(t, s, c.want)
		})
	}
}

func TestAPlanReopensAllThatWasClosedByHand(t *testing.T) {
	attached := func(seconds string) story.Instance {
		return story.Instance(strings.Replace(string(appRole), "3600", seconds+`,"managed_policy_arns":["`+readOnlyAccess+`"]`, 1))
	}
	session := func(who story.Caller, minute float64, seconds string) *cloudtrail.Record {
		return who.Call(at(minute), "iam", "UpdateRole", `{"roleName":"app","maxSessionDuration":`+seconds+`}`, "")
	}
	s := story.New(t, inMemory(t))
	s.Clock = at(15)
	s.Save("network", at(0), appRole)
	readAccessByHand("AttachRolePolicy", 5)(t, s)
	s.Play(session(dana, 10, "7200"))
	decide(t, s, s.Findings()[0].ID, finding.Decision{Verb: finding.Close, By: "lee@example.com", Reason: "agreed"})

	s.Clock = at(60)
	s.Submit("network", at(20), story.Planned{InState: appRole, Live: attached("7200"), Wanted: attached("3600")})
	s.Play(session(infra, 30, "3600"))
	wantEndings(t, s, "open")
	readAccessByHand("DetachRolePolicy", 40)(t, s)
	wantEndings(t, s, "reverted@40")
}

func TestABreakGlassChangeAsksForAReviewInsteadOfAlerting(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		s.Configure(story.Configuration + `break_glass: [{name: on-call, roles: ["arn:aws:iam::*:role/aws-reserved/*"]}]`)
		id := drifted(s)
		decide(t, s, id, finding.Decision{Verb: finding.MarkReviewed, By: "omar", Reason: "only the first change"})
		s.Play(dana.Retain(at(12), "audit", 30))
		wantAlertsIn(t, s)
		if f := decide(t, s, id, finding.Decision{Verb: finding.MarkReviewed, By: "mei", Reason: "as agreed"}); f.Review.By != "mei" || f.How != finding.Reverted || !strings.HasSuffix(f.Summary, "→ 1") {
			t.Errorf("got %+v", f)
		}
	})
}
