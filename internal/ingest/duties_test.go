package ingest_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/driftledger/driftledger/internal/deployment"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

func wantRefusal(t *testing.T, s *story.Stage, id string, d finding.Decision, words string) {
	t.Helper()
	_, _, err := s.Ledger.Decide(t.Context(), id, d, anyButLee)
	if refusal, ok := errors.AsType[finding.Refusal](err); !ok || !strings.Contains(string(refusal), words) {
		t.Errorf("%s by %s: got %v, want a refusal that says %q", d.Verb, d.By, err, words)
	}
}

func TestWhoeverMadeASevereChangeCannotCloseItsFinding(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		s.Clock = at(15)
		s.Save("network", at(0), story.Group("web", web))
		tag := fmt.Sprintf(`{"resourcesSet":{"items":[{"resourceId":%q}]},"tagSet":{"items":[{"key":"note","value":"x"}]}}`, web)
		s.Play(dana.OpenPort(at(1), web, 22), lee.Call(at(2), "ec2", "CreateTags", tag, ""))
		id := s.Findings()[0].ID
		for _, d := range []finding.Decision{
			{By: "Dana@example.com"},
			{By: "omar@example.com", Identity: "arn:aws:sts::111111111111:assumed-role/Admin/dana@example.com"},
		} {
			d.Verb, d.Reason = finding.Close, "intended"
			wantRefusal(t, s, id, d, "someone else must close it")
		}
		decide(t, s, id, finding.Decision{Verb: finding.Close, By: "lee@example.com", Reason: "intended"})
		wantEndings(t, s, "manual@15")
	})
}

func TestAnExceptionsOwnerCannotApproveIt(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		id := drifted(s)
		decide(t, s, id, finding.Decision{Verb: finding.RequestException, By: "mei", Owner: "omar@example.com", Reason: "sale", Until: at(100)})
		wantRefusal(t, s, id, finding.Decision{Verb: finding.Approve, By: "omar"}, "you answer for this exception")
	})
}

func TestReopeningTakesBackOnlyACloseByHand(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		id := drifted(s)
		closing := finding.Decision{Verb: finding.Close, By: "mei", Reason: "intended"}
		reopening := finding.Decision{Verb: finding.Reopen, By: "omar", Reason: "it is not"}
		decide(t, s, id, closing)
		if f := decide(t, s, id, reopening); f.ID != id || f.Status != finding.Open || f.ClosedAt != nil || f.NextStep == "" {
			t.Errorf("got %+v", f)
		}
		s.Play(lee.Retain(at(5), "audit", 3)) // a late record replays both decisions
		wantEndings(t, s, "open")

		s.Clock = at(30)
		s.Play(infra.Retain(at(20), "audit", 30))
		wantEndings(t, s, "reapplied@20")
		wantRefusal(t, s, id, reopening, "evidence closed this finding")

		s.Play(dana.Retain(at(25), "audit", 1))
		second := s.Findings()[1].ID
		decide(t, s, second, closing)
		s.Clock = at(50)
		s.Play(infra.Retain(at(40), "audit", 30))
		wantRefusal(t, s, second, reopening, "no longer followed")
	})
}

func TestEachEmergencyChangeHasItsOwnReview(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		s.Configure(story.Configuration + `
break_glass: [{name: on-call, roles: ["arn:aws:iam::*:role/aws-reserved/*"]}]
ignore: [{name: scratch, calls: ["logs:CreateLogGroup"]}]
`)
		id := drifted(s)
		s.Play(lee.Retain(at(11), "audit", 3), dana.Retain(at(12), "audit", 5), lee.CreateLogs(at(13), "scratch", ""))
		wantOwed := func(want string) {
			t.Helper()
			owed, err := s.Ledger.Unreviewed(t.Context())
			var got []string
			for _, e := range owed {
				got = append(got, fmt.Sprint(e.Review.Actor[:3], " ", e.Resource.ID, " ", e.Review.Due.Sub(at(0)).Minutes()))
			}
			if strings.Join(got, ", ") != want || err != nil {
				t.Errorf("got %q, %v; want %q", got, err, want)
			}
		}
		wantOwed("dan audit 70, lee audit 71, dan audit 72, lee scratch 73")
		changes := s.Changes(ledger.Filter{Emergency: true})
		if len(changes) != 4 || len(s.Findings()) != 1 {
			t.Fatalf("got %d changes in %d findings", len(changes), len(s.Findings()))
		}
		review := func(change int, by string) error {
			_, _, err := s.Ledger.ReviewChange(t.Context(), changes[change].EventID, finding.Decision{By: by, Reason: "needed"})
			return err
		}

		if err := errors.Join(review(0, "omar"), review(2, "omar")); err != nil {
			t.Fatal(err)
		}
		if r := s.Findings()[0].Review; r.Actor != "lee@example.com" || !r.Due.Equal(at(71)) || r.By != "" {
			t.Errorf("the finding awaits %+v", r)
		}
		decide(t, s, id, finding.Decision{Verb: finding.MarkReviewed, By: "mei", Reason: "needed"})
		wantOwed("lee scratch 73")
		if own, other := review(3, "lee"), review(3, "omar"); own == nil || other != nil {
			t.Errorf("its maker got %v, and another %v", own, other)
		}
		wantOwed("")
	})
}

func TestAPipelineThatStopsATrailIsAlerted(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		const arn = "arn:aws:cloudtrail:eu-west-1:111111111111:trail/main"
		s.Save("network", at(0), story.Resource("aws_cloudtrail", "main", `{"id":"`+arn+`","arn":"`+arn+`","name":"main","enable_logging":true}`))
		s.Play(infra.Call(at(1), "cloudtrail", "StopLogging", `{"name":"main"}`, ""))
		wantAlertsIn(t, s, "#platform")
		if f := s.Findings(); len(f) != 1 || f[0].Severity.String() != "critical" || f[0].Status != finding.Open {
			t.Fatalf("got %+v", f)
		}
		s.Play(infra.Call(at(2), "cloudtrail", "StartLogging", `{"name":"main"}`, ""), infra.Call(at(3), "cloudtrail", "DeleteTrail", `{"name":"other"}`, ""))
		wantEndings(t, s, "reapplied@2 open")
	})
}

func TestTheSigningKeyIsGuarded(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		const id, other = "0f0e6a4c-7f5b-4c57-9d5e-3b1f0c9a7e21", "11111111-7f5b-4c57-9d5e-3b1f0c9a7e21"
		const arn = "arn:aws:kms:eu-west-1:111111111111:key/" + id
		s.Configure(story.Configuration + `ignore: [{name: all, accounts: ["111111111111"]}]`)
		s.Self = deployment.Deployment{Name: "driftledger", Account: story.Account, SigningKey: arn}
		s.Play(
			dana.Call(at(1), "kms", "DisableKey", `{"keyId":"`+id+`"}`, ""),
			dana.Call(at(2), "kms", "ScheduleKeyDeletion", `{"keyId":"`+arn+`","pendingWindowInDays":7}`, ""),
			dana.Call(at(3), "kms", "CreateGrant", `{"keyId":"`+arn+`","granteePrincipal":"arn:aws:iam::111111111111:role/app","operations":["Sign"]}`, `{"grantId":"abc123"}`),
			dana.Call(at(4), "kms", "DeleteAlias", `{"aliasName":"alias/driftledger-seals"}`, ""),
			dana.Call(at(5), "kms", "DisableKey", `{"keyId":"`+other+`"}`, ""),
		)
		for i, c := range s.Changes(ledger.Filter{}) {
			if guarded := c.Resources[0].Finding != "" && c.Severity.String() == "critical"; guarded != (i < 4) {
				t.Errorf("%s: got %+v", c.Call, c.Resources)
			}
		}
	})
}
