package ingest_test

import (
	"fmt"
	"testing"

	"github.com/driftledger/driftledger/internal/deployment"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

func TestBlindingDriftledgerIsCriticalWhateverTheRules(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		s.Configure(story.Configuration + `
ignore: [{name: all, accounts: ["111111111111"]}]
reclassify: [{calls: ["cloudtrail:Stop*"], effect: operation}]
`)
		s.Self = deployment.Deployment{Name: "driftledger", Account: story.Account}
		s.Play(
			dana.Call(at(1), "cloudtrail", "StopLogging", `{"name":"main"}`, ""),
			dana.Call(at(2), "events", "DisableRule", `{"name":"driftledger-forward"}`, ""),
			dana.Call(at(3), "sqs", "SetQueueAttributes",
				`{"queueUrl":"https://sqs.eu-west-1.amazonaws.com/111111111111/driftledger-ingest","attributes":{"DelaySeconds":"900"}}`, ""),
			dana.Call(at(4), "dynamodb", "UpdateTable", `{"tableName":"driftledger","streamSpecification":{"streamEnabled":false}}`, ""),
			dana.Call(at(5), "lambda", "UpdateEventSourceMapping20150331", `{"uUID":"0f0e6a4c-7f5b-4c57-9d5e-3b1f0c9a7e21","enabled":false}`,
				`{"functionArn":"arn:aws:lambda:eu-west-1:111111111111:function:driftledger-ingest"}`),
			dana.Call(at(7), "cloudtrail", "PutEventSelectors", `{"trailName":"other","eventSelectors":[{"readWriteType":"ReadOnly","includeManagementEvents":true}]}`, ""),
			dana.Call(at(6), "events", "DisableRule", `{"name":"driftledgers"}`, ""),
		)
		// Judged again from a laptop, they stay so.
		s.Self = deployment.Deployment{}
		reclassify(t, s, at(0))

		var got []string
		for _, f := range s.Findings() {
			got = append(got, fmt.Sprint(f.OpenedAt.Minute(), f.Severity))
		}
		if want := "[1 critical 2 critical 3 critical 4 critical 5 critical 7 critical]"; fmt.Sprint(got) != want {
			t.Errorf("got %v, want %s", got, want)
		}
	})
}

func TestABackfillOpensFindingsAndHoldsOldAlerts(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		s.HoldBefore = at(100)
		s.Play(dana.OpenPort(at(1), web, 22), lee.Retain(at(200), "scratch", 1))
		s.HoldBefore = at(0)
		s.Save("network", at(0), story.Group("web", web))
		wantFindings(t, s, "open drift "+web+" platform x1", "open unmanaged scratch ops x1")
		wantAlertsIn(t, s, "#ops")
	})
}

func TestARetiredStateKeepsOnlyThePast(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		s.Save("network", at(0), story.Group("web", web))
		s.Clock = at(10)
		if _, err := s.Retire(t.Context(), "network"); err != nil {
			t.Fatal(err)
		}
		s.Play(dana.OpenPort(at(5), web, 22), dana.OpenPort(at(15), web, 23))
		wantChanges(t, s,
			"console AuthorizeSecurityGroupIngress network:aws_security_group.web platform",
			"console AuthorizeSecurityGroupIngress : ops")
	})
}
