package ingest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/notify"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

const web, db = "sg-0aaaaaaaaaaaaaaaa", "sg-0bbbbbbbbbbbbbbbb"

var (
	at    = story.At
	dana  = story.Console("dana@example.com")
	lee   = story.Console("lee@example.com")
	infra = story.Pipeline("infra-apply", "ASIAINFRA")
	apps  = story.Pipeline("apps-apply", "ASIAAPPS")
)

// onEachStore tells a story on SQLite and on DynamoDB.
func onEachStore(t *testing.T, tell func(t *testing.T, s *story.Stage)) {
	t.Helper()
	storetest.Each(t, func(t *testing.T, store store.Store) { tell(t, story.New(t, store)) })
}

func wantChanges(t *testing.T, s *story.Stage, want ...string) {
	t.Helper()
	var got []string
	for _, c := range s.Changes(ledger.Filter{}) {
		r := c.Resources[0]
		got = append(got, fmt.Sprintf("%s %s %s:%s %s", c.Origin, c.Call, r.State, r.Address, r.Owner))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("changes (-want +got):\n%s", diff)
	}
}

func wantFindings(t *testing.T, s *story.Stage, want ...string) {
	t.Helper()
	var got []string
	for _, f := range s.Findings() {
		got = append(got, fmt.Sprintf("%s %s %s %s x%d", f.Status, f.Kind, f.Resource.ID, f.Resource.Owner, len(f.EventIDs)))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("findings (-want +got):\n%s", diff)
	}
}

func wantAlertsIn(t *testing.T, s *story.Stage, want ...string) {
	t.Helper()
	messages, err := notify.Preview(t.Context(), s.Ledger, s.Config)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, m := range messages {
		got = append(got, m.Channel)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("unsent messages (-want +got):\n%s", diff)
	}
}

func TestAConsoleEditOpensAFindingAndQueuesAnAlert(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		s.Save("network", at(0), story.Group("web", web))
		s.Play(infra.OpenPort(at(1), web, 443))
		wantFindings(t, s)

		edit := dana.OpenPort(at(2), web, 22)
		if tally := s.Play(edit, edit); tally.New != 1 || tally.Repeated != 1 || tally.Opened != 1 {
			t.Errorf("first time: %+v", tally)
		}
		if tally := s.Play(edit); tally.Repeated != 1 || tally.New+tally.Amended+tally.Opened+len(tally.Conversations) != 0 {
			t.Errorf("second time: %+v", tally)
		}
		wantFindings(t, s, "open drift "+web+" platform x1")
		wantAlertsIn(t, s, "#platform")
	})
}

func TestACreateGetsItsAddressWhenTheStateArrives(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		s.Save("shop", at(0))
		s.Play(apps.CreateLogs(at(10), "orders", ""), dana.Retain(at(11), "orders", 1))
		wantFindings(t, s, "open unmanaged orders ops x1")

		if tally := s.Save("shop", at(12), story.Logs("orders", "orders", 30)); tally.Amended != 2 || tally.Withdrawn != 1 {
			t.Errorf("got %+v", tally)
		}
		wantChanges(t, s,
			"pipeline CreateLogGroup shop:aws_cloudwatch_log_group.orders payments",
			"console PutRetentionPolicy shop:aws_cloudwatch_log_group.orders payments")
		wantFindings(t, s, "open drift orders payments x1")
		wantAlertsIn(t, s, "#payments")
	})
}

func TestAChangeJoinsAsOfItsTime(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		s.Save("network", at(0), story.Logs("audit", "audit", 30))
		s.Save("network", at(20))
		s.Save("shop", at(0))
		s.Save("shop", at(40), story.Logs("adopted", "audit", 30))
		s.Play(dana.Retain(at(-500), "audit", 1), dana.Retain(at(10), "audit", 3), dana.Retain(at(30), "audit", 5), dana.Retain(at(50), "audit", 7))
		wantChanges(t, s,
			"console PutRetentionPolicy network:aws_cloudwatch_log_group.audit platform",
			"console PutRetentionPolicy network:aws_cloudwatch_log_group.audit platform",
			"console PutRetentionPolicy : ops",
			"console PutRetentionPolicy shop:aws_cloudwatch_log_group.adopted payments")
	})
}

func TestTagsOfEarlierRecordsGiveTheOwner(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		s.Play(lee.Retain(at(5), "scratch", 1))
		wantAlertsIn(t, s, "#ops")
		s.Play(dana.CreateLogs(at(1), "scratch", "payments"))
		wantFindings(t, s, "open unmanaged scratch payments x2")
		wantAlertsIn(t, s, "#payments", "#payments")
	})
}

func TestABorrowedRoleIsCaughtWhenItsSessionArrives(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		s.Save("network", at(0), story.Group("web", web))
		s.Play(infra.OpenPort(at(5), web, 22))
		if c := s.Changes(ledger.Filter{})[0]; c.OutOfBand || !c.Unverified {
			t.Errorf("before: %+v", c)
		}
		s.Play(dana.Assume(at(4), infra))
		if c := s.Changes(ledger.Filter{Actor: "Dana@example.com"}); len(c) != 1 || !c[0].OutOfBand {
			t.Errorf("after: %+v", c)
		}
		wantFindings(t, s, "open drift "+web+" platform x1")
		wantAlertsIn(t, s, "#platform")
	})
}

func TestARescanUnderACorrectedConfigurationWithdrawsTheFinding(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		s.Configure(strings.Replace(story.Configuration, "role/infra-apply", "role/misspelt", 1))
		s.Save("network", at(0), story.Group("web", web))
		apply := infra.OpenPort(at(5), web, 8443)
		s.Play(apply)
		wantFindings(t, s, "open drift "+web+" platform x1")

		s.Configure(story.Configuration)
		if tally := s.Play(apply); tally.Amended != 1 || tally.Withdrawn != 1 {
			t.Errorf("got %+v", tally)
		}
		wantFindings(t, s)
		wantAlertsIn(t, s)
	})
}

func TestARenamedStateStopsClaimingUnderItsOldName(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		s.Save("network", at(0), story.Group("web", web))
		s.Play(dana.OpenPort(at(5), web, 22))
		s.Configure(strings.Replace(story.Configuration, "name: network", "name: core", 1))
		s.Save("core", at(0), story.Group("web", web))
		wantChanges(t, s, "console AuthorizeSecurityGroupIngress core:aws_security_group.web platform")
	})
}

func TestTwoStatesThatClaimOneResourceNameNeither(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		s.Save("network", at(0), story.Group("web", web))
		s.Save("shop", at(0), story.Group("copy", web))
		s.Play(dana.OpenPort(at(5), web, 22))
		wantChanges(t, s, "console AuthorizeSecurityGroupIngress : ops")
		wantFindings(t, s, "open drift "+web+" ops x1")
	})
}

func TestAnotherPipelinesPartWaitsForItsOwnState(t *testing.T) {
	rule := story.Resource("aws_security_group_rule", "shop", `{"id":"sgrule-1","type":"ingress","security_group_id":"`+web+
		`","protocol":"tcp","from_port":8080,"to_port":8080,"cidr_blocks":["10.0.0.0/8"]}`)
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		s.Save("network", at(0), story.Group("web", web), story.Group("db", db))
		s.Save("shop", at(0))
		s.Clock = at(11)
		s.Play(apps.OpenPort(at(10), web, 8080), apps.OpenPort(at(10), db, 5432))
		s.Save("shop", at(12), rule)
		for _, minute := range []float64{39, 40} {
			wantFindings(t, s)
			s.Clock = at(minute)
			if _, err := s.Resume(t.Context()); err != nil {
				t.Fatal(err)
			}
		}
		wantFindings(t, s, "open foreign "+db+" platform x1")
	})
}

func TestAChangeThatALateStatePutsInAFindingIsAlerted(t *testing.T) {
	audit := story.Logs("audit", "audit", 1)
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		s.Save("shop", at(0), audit)
		s.Save("network", at(260))
		s.Play(dana.Retain(at(400), "audit", 1))
		wantFindings(t, s)

		s.Save("network", at(130), story.Logs("audit", "audit", 2))
		wantFindings(t, s, "open drift audit payments x1")
		wantAlertsIn(t, s, "#payments")
	})
}

func TestAnUnresolvedWriteIsStoredAndAlerted(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		if tally := s.Play(dana.Call(at(1), "newservice", "FrobnicateEverything", `{}`, "")); tally.Unresolved != 1 {
			t.Errorf("got %+v", tally)
		}
		wantChanges(t, s, "console FrobnicateEverything : ops")
		wantAlertsIn(t, s, "#ops")
	})
}

func TestAFailedCallIsStoredAndOpensNothing(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		denied := dana.DeleteLogs(at(1), "audit")
		denied.ErrorCode = "AccessDenied"
		s.Play(denied)
		wantChanges(t, s, "console DeleteLogGroup : ops")
		wantFindings(t, s)
	})
}

func TestTheTwoRecordsOfACrossAccountCallCountOnce(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		full, bare := dana.Retain(at(1), "audit", 1), lee.Retain(at(1), "audit", 1)
		full.SharedID, bare.SharedID = "shared", "shared"
		bare.Identity.Type, bare.Identity.ARN, bare.Identity.PrincipalID = "AWSAccount", "", ""
		bare.Identity.SessionContext.Issuer.ARN, bare.Recipient = "", "222222222222"
		s.Play(bare)
		s.Play(full)
		if c := s.Changes(ledger.Filter{}); len(c) != 1 || c[0].Actor.Name != "dana@example.com" || c[0].Account != "222222222222" {
			t.Errorf("got %+v", c)
		}
		wantFindings(t, s, "open unmanaged audit ops x1")
	})
}

func TestACutRequestStillNamesEveryResource(t *testing.T) {
	const resources = 120
	var items []string
	for n := range resources {
		items = append(items, fmt.Sprintf(`{"resourceId":"sg-%017x","note":%q}`, n, strings.Repeat("x ", 150)))
	}
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		s.Play(infra.Call(at(1), "ec2", "CreateTags",
			`{"resourcesSet":{"items":[`+strings.Join(items, ",")+`]},"tagSet":{"items":[{"key":"a","value":"b"}]}}`, ""))
		s.Save("network", at(2), story.Group("last", fmt.Sprintf("sg-%017x", resources-1)))
		got := s.Changes(ledger.Filter{State: "network"})
		if len(got) != 1 || len(got[0].Resources) != resources {
			t.Fatalf("got %+v", got)
		}
		latest, err := s.Ledger.Latest(t.Context(), []string{got[0].EventID})
		if r := latest[got[0].EventID]; err != nil || !r.Observation.Record.Cut || r.Seq != 2 {
			t.Errorf("got %+v, %v", r, err)
		}
	})
}

func TestFilters(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		s.Save("network", at(0), story.Group("web", web))
		s.Save("shop", at(0), story.Logs("orders", "orders", 30))
		s.Play(dana.OpenPort(at(1), web, 22), infra.OpenPort(at(2), web, 80), lee.Retain(at(3), "orders", 1), dana.Retain(at(4), "other", 1))
		for want, f := range map[string]ledger.Filter{
			"[2 3]":   {Since: at(2), Until: at(4)},
			"[1 4]":   {Actor: "dana@example.com"},
			"[1 3 4]": {OutOfBand: true},
			"[3]":     {Owner: "payments"},
			"[1 2]":   {Resource: "arn:aws:ec2:eu-west-1:111111111111:security-group/" + web},
			"[2]":     {State: "network", Since: at(2)},
			"[]":      {Account: "222222222222"},
		} {
			got := []int{}
			for _, c := range s.Changes(f) {
				got = append(got, c.Time.Minute())
			}
			if fmt.Sprint(got) != want {
				t.Errorf("%+v: got minutes %v, want %s", f, got, want)
			}
		}
	})
}

func TestSplittingAStateLeavesThePastAlone(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		s.Save("network", at(0), story.Group("web", web))
		s.Play(dana.OpenPort(at(5), web, 22))
		if tally := s.Save("shop", at(10), story.Group("web", web)); tally.Amended != 0 {
			t.Errorf("got %+v", tally)
		}
	})
}

func TestAReusedNameDoesNotInheritItsOwner(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		s.Play(dana.CreateLogs(at(1), "scratch", "payments"), dana.DeleteLogs(at(2), "scratch"), lee.CreateLogs(at(3), "scratch", ""))
		wantChanges(t, s, "console CreateLogGroup : payments", "console DeleteLogGroup : payments", "console CreateLogGroup : ops")
	})
}
