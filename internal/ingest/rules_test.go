package ingest_test

import (
	"strings"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/ingest"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

var controller = story.Caller{Role: "lb-controller", Session: "1700000000", Key: "ASIACONTROLLER", Agent: "aws-sdk-go-v2/1.41.0"}

func reclassify(t *testing.T, s *story.Stage, since time.Time) {
	t.Helper()
	if _, err := s.Reclassify(t.Context(), since, func(int) {}); err != nil {
		t.Fatal(err)
	}
}

func TestAnIgnoredChangeIsStoredWithItsRule(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		s.Configure(story.Configuration + `
ignore:
  - {name: web-rules, calls: ["EC2:Authorize*"], addresses: ["*.web"], accounts: ["111111111111"]}
  - {name: sandboxes, tags: {team: "sand*"}}
`)
		s.Save("network", at(0), story.Group("web", web), story.Group("db", db))
		s.Play(dana.OpenPort(at(1), web, 22), dana.OpenPort(at(2), db, 22), dana.CreateLogs(at(3), "play", "sandbox"), lee.Retain(at(4), "play", 1))
		var rules []string
		for _, c := range s.Changes(ledger.Filter{OutOfBand: true}) {
			rules = append(rules, c.Resources[0].IgnoredBy)
		}
		if got := strings.Join(rules, ","); got != "web-rules,,sandboxes,sandboxes" {
			t.Errorf("ignored by %q", got)
		}
		wantFindings(t, s, "open drift "+db+" platform x1")
	})
}

func TestAutomationIsTrustedOnlyWithinItsConditions(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		s.Configure(story.Configuration + `
automation:
  - {name: ingress, roles: ["arn:aws:iam::*:role/lb-controller"], calls: ["ec2:*SecurityGroup*"], addresses: ["*.web"]}
`)
		s.Save("network", at(0), story.Group("web", web), story.Group("db", db), story.Logs("web", "web", 30))
		s.Play(controller.OpenPort(at(1), web, 80), controller.OpenPort(at(2), db, 80), controller.Retain(at(3), "web", 1))
		wantChanges(t, s,
			"automation AuthorizeSecurityGroupIngress network:aws_security_group.web platform",
			"sdk AuthorizeSecurityGroupIngress network:aws_security_group.db platform",
			"sdk PutRetentionPolicy network:aws_cloudwatch_log_group.web platform")
	})
}

func TestARuleSetsSeverity(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		s.Configure(story.Configuration + "severity: [{level: critical, reason: audit logs, addresses: ['*.audit']}]")
		s.Save("network", at(0), story.Logs("audit", "audit", 30))
		s.Play(dana.Retain(at(1), "audit", 90))
		if c := s.Changes(ledger.Filter{})[0]; c.Severity != severity.Critical || c.Reasons[len(c.Reasons)-1] != "critical severity: audit logs" {
			t.Errorf("got %s because %q", c.Severity, c.Reasons)
		}
	})
}

func TestACallCanBeReclassifiedEitherWayAndBack(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		s.Play(dana.Retain(at(1), "old", 1), dana.Retain(at(100), "new", 1))
		s.Configure(story.Configuration + `
reclassify:
  - {calls: ["logs:PutRetentionPolicy"], effect: operation}
  - {calls: ["logs:CreateLogStream"], effect: change}
`)
		reclassify(t, s, at(50))
		wantFindings(t, s, "open unmanaged old ops x1")

		stream := dana.Call(at(200), "logs", "CreateLogStream", `{"logGroupName":"app","logStreamName":"s"}`, "")
		if tally := s.Play(dana.Retain(at(150), "never", 1), stream); tally.New != 1 || tally.Effects[effect.Operation] != 1 {
			t.Errorf("got %+v", tally)
		}
		wantChanges(t, s, "console PutRetentionPolicy : ops", "console CreateLogStream : ops")

		s.Configure(story.Configuration)
		reclassify(t, s, at(0))
		wantFindings(t, s, "open unmanaged old ops x1", "open unmanaged new ops x1")
	})
}

func TestAChainAcrossAccountsIsFollowedInEitherOrder(t *testing.T) {
	hub := story.Caller{Role: "hub", Session: "hop", Key: "ASIAHUB", Agent: "aws-cli/2.31.0"}
	first, second, change := dana.Assume(at(1), hub), hub.Assume(at(2), infra), infra.Retain(at(3), "audit", 1)
	second.SharedID, second.Region = "hop", "us-east-1"
	bare := *second
	bare.ID, bare.Identity = "the role's account's copy", cloudtrail.Identity{Type: "AWSAccount", Account: "222222222222"}

	onEachStore(t, func(t *testing.T, s *story.Stage) {
		for _, r := range []*cloudtrail.Record{change, &bare, second} {
			s.Play(r)
			if c := s.Changes(ledger.Filter{})[0]; c.OutOfBand || !c.Unverified {
				t.Errorf("before the chain reaches a person: %+v", c)
			}
		}
		s.Play(first)
		if c := s.Changes(ledger.Filter{})[0]; !c.OutOfBand || c.Actor.Name != "dana@example.com" {
			t.Errorf("after: %+v", c)
		}
	})
}

func TestASessionIsForgottenButNotByItsChanges(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		s.Play(dana.Assume(at(1), infra), infra.Retain(at(2), "audit", 1))
		for _, want := range []bool{true, false} {
			s.Clock = s.Clock.Add(10 * 24 * time.Hour)
			if _, err := s.Resume(t.Context()); err != nil {
				t.Fatal(err)
			}
			if _, kept, err := s.Ledger.Session(t.Context(), infra.Key); kept != want || err != nil {
				t.Errorf("on %s: kept is %t, %v", s.Clock, kept, err)
			}
		}
		s.Save("network", at(0), story.Logs("audit", "audit", 30))
		wantChanges(t, s, "iac PutRetentionPolicy network:aws_cloudwatch_log_group.audit platform")
	})
}

func TestAChangeCannotExemptItselfWithATag(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		s.Configure(story.Configuration + "ignore: [{name: sandboxes, tags: {env: sandbox}}]")
		s.Play(dana.Call(at(1), "logs", "TagLogGroup", `{"logGroupName":"audit","tags":{"env":"sandbox"}}`, ""))
		wantFindings(t, s, "open unmanaged audit ops x1")
	})
}

func TestPipelinesThatShareARoleAreNotForeignToEachOther(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		s.Configure(strings.Replace(story.Configuration, `role/apps-apply"]`, `role/infra-apply"], assumed_by: ["repo:acme/shop:*"]`, 1))
		s.Save("shop", at(0), story.Logs("orders", "orders", 30))
		s.Play(infra.Retain(at(1), "orders", 7))
		wantFindings(t, s)
	})
}

func TestAServiceActingForAPersonBehindAPlainRoleIsOutOfBand(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		forwarded := controller.Retain(at(2), "audit", 1)
		forwarded.Identity.InvokedBy = "elasticbeanstalk.amazonaws.com"
		s.Play(forwarded)
		wantFindings(t, s)
		s.Play(dana.Assume(at(1), controller))
		wantFindings(t, s, "open unmanaged audit ops x1")
	})
}

func TestEachVerdictLeadsToItsConfiguration(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		texts := []string{story.Configuration, "version: 1 # none"}
		for i, text := range texts {
			s.Configure(text)
			s.Play(dana.Retain(at(float64(i)), "audit", 1))
		}
		for i, c := range s.Changes(ledger.Filter{}) {
			if text, _, err := ingest.Configuration(t.Context(), s.Ledger, c.ConfigHash); string(text) != texts[i] || err != nil {
				t.Errorf("change %d: got %q, %v", i, text, err)
			}
		}
	})
}
