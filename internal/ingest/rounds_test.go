package ingest_test

import (
	"slices"
	"testing"

	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/ingest"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/testkit/counting"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

// playInTurn gives each record a round of its own, so that it is judged while the one before is stored.
func playInTurn(t *testing.T, s *story.Stage, records ...*cloudtrail.Record) ingest.Tally {
	t.Helper()
	tally, err := s.RecordAll(t.Context(), slices.Chunk(records, 1))
	if err != nil {
		t.Fatal(err)
	}
	return tally
}

func TestASessionInTheNextRoundAmendsNothing(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		s.Save("network", at(0), story.Group("web", web))
		tally := playInTurn(t, s, infra.OpenPort(at(5), web, 22), dana.Assume(at(4), infra))
		if tally.New != 1 || tally.Amended != 0 {
			t.Errorf("got %+v, want one new change and no amendment", tally)
		}
		wantFindings(t, s, "open drift "+web+" platform x1")
	})
}

func TestASessionInTheNextRoundShowsThatNoApplyMadeAResource(t *testing.T) {
	borrowed := story.Pipeline("infra-apply", "ASIABORROWED")
	borrowed.Agent = "aws-cli/2.15.0"
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		s.Save("network", at(0), story.Group("web", web))
		s.Save("network", at(10), story.Group("web", web), story.Logs("orders", "orders", 30))
		playInTurn(t, s, borrowed.CreateLogs(at(5), "orders", ""), dana.Assume(at(4), borrowed), lee.Retain(at(6), "orders", 1))
		wantFindings(t, s, "reconciled unmanaged orders ops x2")
	})
}

func TestATagInTheNextRoundAmendsNothing(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		tally := playInTurn(t, s, dana.Retain(at(5), "orders", 1), dana.CreateLogs(at(4), "orders", "payments"))
		if tally.New != 2 || tally.Amended != 0 {
			t.Errorf("got %+v, want two new changes and no amendment", tally)
		}
		if owned := s.Changes(ledger.Filter{Owner: "payments"}); len(owned) != 2 {
			t.Errorf("payments owns %d changes, want both", len(owned))
		}
	})
}

func TestACopyInTheNextRoundAmendsForThatCause(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		whole := dana.OpenPort(at(5), web, 22)
		bare := *whole
		bare.Request = nil
		playInTurn(t, s, &bare, whole)
		revisions, err := s.Ledger.RevisionsOf(t.Context(), whole.Key())
		if err != nil || len(revisions) != 2 || revisions[1].Cause != ledger.ByRecord {
			t.Errorf("got %+v and error %v, want one amendment by the record", revisions, err)
		}
	})
}

// Only DynamoDB lets another writer in between two rounds.
func TestAStateIndexedBetweenRoundsIsSeenByBoth(t *testing.T) {
	s := story.New(t, storetest.Dynamo(t, storetest.Cloud(t)))
	_, err := s.RecordAll(t.Context(), func(yield func([]*cloudtrail.Record) bool) {
		if yield([]*cloudtrail.Record{dana.OpenPort(at(5), web, 22)}) {
			s.Save("network", at(0), story.Group("web", web))
			yield([]*cloudtrail.Record{dana.OpenPort(at(6), web, 23)})
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	const joined = "console AuthorizeSecurityGroupIngress network:aws_security_group.web platform"
	wantChanges(t, s, joined, joined)
}

func TestAStateThatIsLaterThanTheRecordsCausesNoReplay(t *testing.T) {
	reads := func(earlier int) int {
		counted := counting.New(storetest.SQLite(t))
		s := story.New(t, counted)
		s.Save("network", at(600), story.Group("web", web))
		for n := range earlier {
			s.Play(dana.OpenPort(at(float64(n)), web, 1000+n))
		}
		return counted.During(func() { s.Play(dana.OpenPort(at(100), web, 22)) }).Read
	}
	if few, many := reads(2), reads(30); many != few {
		t.Errorf("a change read %d items after 2 others, and %d after 30", few, many)
	}
}
