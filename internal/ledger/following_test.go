package ledger_test

import (
	"slices"
	"testing"

	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

// drifted sets a stage on which the log group "orders" should keep 30 days, and was set to 1 at minute 10.
func drifted(t *testing.T, store store.Store) (*story.Stage, *finding.Finding) {
	t.Helper()
	s := story.New(t, store)
	s.Save("shop", story.At(0), story.Logs("orders", "orders", 30))
	s.Play(story.Console("dana@example.com").Retain(story.At(10), "orders", 1))
	return s, onlyFinding(t, s)
}

func onlyFinding(t *testing.T, s *story.Stage) *finding.Finding {
	t.Helper()
	findings := s.Findings()
	if len(findings) != 1 {
		t.Fatalf("%d findings, want 1", len(findings))
	}
	return findings[0]
}

func TestAFindingFollowsItsResource(t *testing.T) {
	storetest.Each(t, func(t *testing.T, store store.Store) {
		s, opened := drifted(t, store)
		wantAt := func(state, address, owner string) {
			t.Helper()
			f := onlyFinding(t, s)
			if r := f.Resource; f.ID != opened.ID || f.Status != finding.Open || r.State != state || r.Address != address || r.Owner != owner {
				t.Fatalf("%s is %s at %+v, want %s open at %s in %s, for %s", f.ID, f.Status, r, opened.ID, address, state, owner)
			}
		}
		s.Save("shop", story.At(20), story.Logs("renamed", "orders", 30))
		wantAt("shop", "aws_cloudwatch_log_group.renamed", "payments")

		s.Save("network", story.At(30), story.Logs("split", "orders", 30))
		s.Save("shop", story.At(31))
		wantAt("network", "aws_cloudwatch_log_group.split", "platform")
		if got := s.Changes(ledger.Filter{Owner: "payments"}); len(got) != 1 {
			t.Errorf("the first owner has %d changes, want 1", len(got))
		}
	})
}

func TestAPlanReopensAFindingClosedByHand(t *testing.T) {
	storetest.Each(t, func(t *testing.T, store store.Store) {
		s, opened := drifted(t, store)
		closeByHand(t, s, story.At(20))
		if f := onlyFinding(t, s); f.How != finding.Manual {
			t.Fatalf("closed as %q, want %q", f.How, finding.Manual)
		}
		s.Submit("shop", story.At(30), story.Planned{InState: story.Logs("orders", "orders", 30), Live: story.Logs("orders", "orders", 1)})
		if f := onlyFinding(t, s); f.ID != opened.ID || f.Status != finding.Open {
			t.Errorf("%s is %s, want %s open", f.ID, f.Status, opened.ID)
		}
	})
}

// passYears runs the scheduled work once a quarter.
func passYears(s *story.Stage, years int) {
	for range 4 * years {
		s.Clock = s.Clock.AddDate(0, 3, 0)
		s.CatchUp()
	}
}

func TestAResourceOutOfLineFollowsForAsLongAsItTakes(t *testing.T) {
	wanted, live := story.Logs("orders", "orders", 30), story.Logs("orders", "orders", 1)
	s, opened := drifted(t, storetest.SQLite(t))
	passYears(s, 3)
	s.Save("shop", s.Clock, story.Logs("renamed", "orders", 30))
	if got := onlyFinding(t, s).Resource.Address; got != "aws_cloudwatch_log_group.renamed" {
		t.Errorf("the open finding is at %s", got)
	}

	s, _ = drifted(t, storetest.SQLite(t))
	closeByHand(t, s, story.At(20))
	passYears(s, 3)
	s.Submit("shop", s.Clock, story.Planned{InState: live, Live: live, Wanted: wanted})
	if f := onlyFinding(t, s); f.ID != opened.ID || f.Status != finding.Open {
		t.Errorf("after a close by hand, %s is %s, want %s open", f.ID, f.Status, opened.ID)
	}
}

func TestAResourceBackInLineFollowsForHalfAYear(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db store.Store) {
		s, _ := drifted(t, db)
		s.Clock = s.Clock.AddDate(0, 0, 179) // so that it closes just before it would be listed again
		s.Play(story.Console("dana@example.com").Retain(story.At(60), "orders", 30))
		s.Clock = s.Clock.AddDate(0, 0, 180)
		s.CatchUp()
		s.Save("shop", story.At(30), story.Logs("renamed", "orders", 30))
		if got := onlyFinding(t, s).Resource.Address; got != "aws_cloudwatch_log_group.renamed" {
			t.Errorf("after a late version, the closed finding is at %s", got)
		}

		passYears(s, 1)
		for item, err := range db.Query(t.Context(), store.Query{Index: store.Pending, Partition: "due"}) {
			t.Errorf("%s still has a waiter, error %v", item.Partition, err)
		}
		wanted := story.Logs("renamed", "orders", 30)
		s.Submit("shop", s.Clock, story.Planned{InState: wanted, Live: story.Logs("renamed", "orders", 1)})
		if found := s.Findings(); len(found) != 2 || found[1].Status != finding.Open {
			t.Errorf("a later plan with drift left %+v", found)
		}
	})
}

func TestALowerSerialIsAnEarlierVersion(t *testing.T) {
	for name, reversed := range map[string]bool{"indexed first": false, "indexed last": true} {
		t.Run(name, func(t *testing.T) {
			s := story.New(t, storetest.SQLite(t))
			lower := s.Version("shop", story.At(5), story.Logs("old", "orders", 30))
			higher := s.Version("shop", story.At(0), story.Logs("new", "orders", 30))
			lower.Lineage, lower.Serial, higher.Lineage, higher.Serial = "shop", 1, "shop", 2
			versions := []tenure.Version{lower, higher}
			if reversed {
				slices.Reverse(versions)
			}
			for _, v := range versions {
				_, err := s.Index(t.Context(), v)
				succeed(t, err)
			}
			s.Play(story.Console("dana@example.com").Retain(story.At(10), "orders", 1))
			if got, want := onlyFinding(t, s).Resource.Address, "aws_cloudwatch_log_group.new"; got != want {
				t.Errorf("address = %s, want %s", got, want)
			}
		})
	}
}

func TestDriftClosedByHandOutlivesALaterFinding(t *testing.T) {
	s, _ := drifted(t, storetest.SQLite(t))
	summary := onlyFinding(t, s).Summary
	closeByHand(t, s, story.At(20))
	person := story.Console("lee@example.com")
	s.Play(person.Call(story.At(30), "logs", "TagLogGroup", `{"logGroupName":"orders","tags":{"k":"v"}}`, ""))
	s.Play(person.Call(story.At(31), "logs", "UntagLogGroup", `{"logGroupName":"orders","tags":["k"]}`, ""))
	live := story.Logs("orders", "orders", 1)
	s.Save("shop", story.At(35), live)
	s.Submit("shop", story.At(40), story.Planned{InState: live, Live: live, Wanted: story.Logs("orders", "orders", 30)})
	findings := s.Findings()
	if len(findings) != 2 || !slices.ContainsFunc(findings, func(f *finding.Finding) bool { return f.Status == finding.Open && f.Summary == summary }) {
		t.Errorf("want one of two findings open with the summary %q, got %+v", summary, findings)
	}
}

func TestOfTwoPlansInOneSecondTheOneWithDriftCounts(t *testing.T) {
	wanted := story.Logs("orders", "orders", 30)
	clean, dirty := story.Planned{InState: wanted, Live: wanted}, story.Planned{InState: wanted, Live: story.Logs("orders", "orders", 1)}
	for _, plans := range [][]story.Planned{{clean, dirty}, {dirty, clean}} {
		s, _ := drifted(t, storetest.SQLite(t))
		for _, p := range plans {
			s.Submit("shop", story.At(40), p)
		}
		if f := onlyFinding(t, s); f.Status != finding.Open {
			t.Errorf("the finding is %s", f.Status)
		}
	}
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
