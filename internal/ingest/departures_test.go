package ingest_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/driftledger/driftledger/internal/change/forecast"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/testkit/counting"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

const readOnlyAccess = "arn:aws:iam::aws:policy/ReadOnlyAccess"

var (
	appRole    = story.Resource("aws_iam_role", "app", `{"id":"app","name":"app","arn":"arn:aws:iam::111111111111:role/app","max_session_duration":3600}`)
	readAccess = story.Resource("aws_iam_role_policy_attachment", "read", `{"id":"app-1","role":"app","policy_arn":"`+readOnlyAccess+`"}`)
)

func readAccessByHand(name string, minute float64) event {
	return call(dana.Call(at(minute), "iam", name, `{"roleName":"app","policyArn":"`+readOnlyAccess+`"}`, ""))
}

// saveAsCoded is a state version whose code wants nothing more than it has.
func saveAsCoded(minute float64, instances ...story.Instance) event {
	return func(t *testing.T, s *story.Stage) {
		t.Helper()
		v := s.Version("network", at(minute), instances...)
		v.Unapplied = &tenure.Unapplied{}
		if _, err := s.Index(t.Context(), v); err != nil {
			t.Fatal(err)
		}
	}
}

// The last two calls share a second, so the timeline does not know that the part is absent, though an earlier entry says so.
func TestAPartThatLeavesTheCodeIsFollowedWhateverItsValue(t *testing.T) {
	events := []event{
		readAccessByHand("DetachRolePolicy", 5), readAccessByHand("AttachRolePolicy", 10), readAccessByHand("DetachRolePolicy", 10),
		save(20, appRole), saveAsCoded(300, appRole),
	}
	if f := wantInAnyOrder(t, save(0, appRole, readAccess), events, []string{"open"})[0]; f.NextApply != forecast.Unknown {
		t.Errorf("the next apply %s, though the code no longer has the attachment", f.NextApply)
	}
}

func TestAnEarlierFindingsDepartureLeavesALaterOneAsItIs(t *testing.T) {
	s := story.New(t, inMemory(t))
	s.Clock = at(70)
	s.Save("network", at(0), appRole, readAccess)
	readAccessByHand("DetachRolePolicy", 5)(t, s)
	saveAsCoded(50, appRole)(t, s)
	s.Play(dana.Call(at(60), "iam", "UpdateRole", `{"roleName":"app","maxSessionDuration":7200}`, ""))
	for _, f := range s.Findings() {
		if f.Status == finding.Open {
			except(t, s, f.ID, finding.TheseChanges)
		}
	}
	wantEndings(t, s, "adopted@50 excepted")

	s.Clock = at(300)
	saveAsCoded(200, appRole)(t, s)
	wantRederived(t, s.Ledger)
}

func TestTheNextVersionCompletesOneThatWasInterrupted(t *testing.T) {
	db := &remote{Store: inMemory(t)}
	s := story.New(t, db)
	s.Save("network", at(0), appRole, readAccess)
	readAccessByHand("DetachRolePolicy", 5)(t, s)
	s.Save("network", at(20), appRole)

	v := s.Version("network", at(100), appRole)
	v.Unapplied = &tenure.Unapplied{}
	db.kill = func(writes []store.Write) bool {
		return slices.ContainsFunc(writes, func(w store.Write) bool { return strings.HasPrefix(w.Sort, "version#") })
	}
	if _, err := s.Index(t.Context(), v); !errors.Is(err, errKilled) {
		t.Fatal(err)
	}
	db.kill = nil
	saveAsCoded(200, appRole)(t, s)
	wantEndings(t, s, "adopted@100")
}

func TestAStateVersionReadsNoMoreAfterManyThatLackAResource(t *testing.T) {
	reads := func(earlier int) int {
		counted := counting.New(inMemory(t))
		s := story.New(t, counted)
		s.Save("network", at(0), appRole, readAccess)
		readAccessByHand("DetachRolePolicy", 5)(t, s)
		for n := range earlier {
			s.Save("network", at(float64(100*(n+1))), appRole)
		}
		defer wantEndings(t, s, "open")
		return counted.During(func() { s.Save("network", at(10_000), appRole) }).Read
	}
	if few, many := reads(3), reads(30); many != few {
		t.Errorf("a version read %d items after 3 others, and %d after 30", few, many)
	}
}
