package ingest_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/ingest"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/store/dynamo"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

func TestAWriterSeesTheStatesThatAnotherIndexed(t *testing.T) {
	storetest.Each(t, func(t *testing.T, store store.Store) {
		one, other := story.New(t, store), story.New(t, store)
		one.Save("network", at(0), story.Group("web", web))
		one.Play(dana.OpenPort(at(10), web, 22))
		other.Save("network", at(20), story.Group("front", web), story.Group("db", db))
		one.Play(dana.OpenPort(at(30), web, 23), dana.OpenPort(at(31), db, 23))
		wantChanges(t, one,
			"console AuthorizeSecurityGroupIngress network:aws_security_group.web platform",
			"console AuthorizeSecurityGroupIngress network:aws_security_group.front platform",
			"console AuthorizeSecurityGroupIngress network:aws_security_group.db platform")
	})
}

func TestAStateWhoseBatchWasUndoneClaimsNothing(t *testing.T) {
	storetest.Each(t, func(t *testing.T, store store.Store) {
		s, failure := story.New(t, store), errors.New("the disk is full")
		s.Save("network", at(0), story.Group("web", web))
		address := "network:aws_security_group.db platform"
		err := s.Ledger.Batch(t.Context(), func(l *ledger.Ledger) error {
			within := ingest.Ingester{Ledger: l, Config: s.Config, Now: s.Now}
			if _, remote := store.(*dynamo.Store); !remote {
				address = ": ops"
			}
			_, err := within.Index(t.Context(), s.Version("network", at(20), story.Group("web", web), story.Group("db", db)))
			return errors.Join(err, failure)
		})
		if err.Error() != failure.Error() {
			t.Fatal(err)
		}
		s.Play(dana.OpenPort(at(30), db, 22))
		wantChanges(t, s, "console AuthorizeSecurityGroupIngress "+address)
	})
}

func TestALateSessionFindsEveryChangeThatAwaitedIt(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		const calls = 50 // more than one item lists
		var records []*cloudtrail.Record
		for i := range calls {
			records = append(records, infra.Retain(at(float64(10+i)), fmt.Sprint("logs-", i), 7))
		}
		s.Play(records[:30]...)
		s.Play(records[20:]...)
		if tally := s.Play(dana.Assume(at(1), infra)); tally.Amended != calls {
			t.Errorf("amended %d changes, want %d", tally.Amended, calls)
		}
	})
}

func TestNamesakesInManyAccountsAreListedAsOne(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		var want, got []string
		for i := range 12 {
			r := dana.Retain(at(float64(i)), "deploy", 7)
			r.Recipient = fmt.Sprintf("%012d", i+1)
			s.Play(r)
			want = append(want, r.Recipient)
		}
		for _, c := range s.Changes(ledger.Filter{Resource: "deploy"}) {
			got = append(got, c.Account)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("accounts (-want +got):\n%s", diff)
		}
		findings := 0
		for _, err := range s.Ledger.Findings(t.Context(), ledger.FindingFilter{Resource: "deploy"}) {
			if findings++; err != nil {
				t.Fatal(err)
			}
		}
		if findings != len(want) {
			t.Errorf("got %d findings, want one in each of %d accounts", findings, len(want))
		}
	})
}
