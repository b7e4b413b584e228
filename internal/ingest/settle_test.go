package ingest_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

func TestOpenFindingsFollowARenamedTeam(t *testing.T) {
	for name, age := range map[string]time.Duration{"recent": time.Hour, "old": 30 * 24 * time.Hour} {
		t.Run(name, func(t *testing.T) {
			storetest.Each(t, func(t *testing.T, db store.Store) {
				s := story.New(t, db)
				s.Clock = at(0).Add(age)
				s.Save("network", at(0), story.Logs("audit", "audit", 30))
				s.Play(dana.Retain(at(10), "audit", 1), dana.CreateLogs(at(11), "scratch", ""))
				settled(t, s)

				s.Configure(strings.NewReplacer("platform", "foundations", "ops", "sre").Replace(story.Configuration))
				s.Save("network", at(0), story.Logs("audit", "audit", 30))
				if got, want := settled(t, s), "foundations drift open; sre unmanaged open"; got != want {
					t.Errorf("got %q, want %q", got, want)
				}
				reclassify(t, s, at(0))
				queue, queued := s.Ledger.Outbox(outbox.Slack), 0
				waiting, err := queue.Waiting(t.Context())
				for _, c := range waiting {
					unsent, failed := queue.Unsent(t.Context(), c)
					queued, err = queued+len(unsent), errors.Join(err, failed)
				}
				if queued != 2 || err != nil {
					t.Errorf("%d alerts are queued, want the first two and no withdrawal; error %v", queued, err)
				}
				wantAlertsIn(t, s, "#foundations", "#sre")
			})
		})
	}
}

func TestAStateGivenToAnotherTeamTakesItsFindingsAndLeavesItsChanges(t *testing.T) {
	for name, age := range map[string]time.Duration{"recent": time.Hour, "old": 30 * 24 * time.Hour} {
		t.Run(name, func(t *testing.T) {
			s := story.New(t, storetest.SQLite(t))
			s.Clock = at(0).Add(age)
			s.Save("network", at(0), story.Logs("audit", "audit", 30))
			s.Play(dana.Retain(at(10), "audit", 1))
			settled(t, s)
			s.Configure(strings.Replace(story.Configuration, "owner: platform", "owner: payments", 1))
			s.Save("network", at(0), story.Logs("audit", "audit", 30))
			if got, want := settled(t, s), "payments drift open"; got != want {
				t.Errorf("got %q, want %q", got, want)
			}
			if got := len(s.Changes(ledger.Filter{Owner: "platform"})); got != 1 {
				t.Errorf("platform has %d changes, want 1", got)
			}
			reclassify(t, s, at(0))
			if got := len(s.Changes(ledger.Filter{Owner: "payments"})); got != 1 {
				t.Errorf("after reclassify, payments has %d changes, want 1", got)
			}
		})
	}
}

func TestAChangeOfConfigurationAmendsRecentVerdicts(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db store.Store) {
		const day = 24 * 60
		s, backups := story.New(t, db), story.Caller{Role: "backups", Session: "nightly", Key: "ASIABACKUPS"}
		s.Clock = at(10 * day)
		s.Play(backups.CreateLogs(at(day), "old", ""), backups.CreateLogs(at(9*day), "recent", ""))
		settled(t, s)
		s.Configure(story.Configuration + `automation: [{name: backups, roles: ["arn:aws:iam::*:role/backups"]}]`)

		stopped, stop := context.WithCancel(t.Context())
		stop()
		if tally, err := s.Settle(t.Context(), stopped, false); err != nil || tally.Amended != 0 {
			t.Fatalf("with no time left: %+v, error %v", tally, err)
		}
		settled(t, s)
		if found := s.Findings(); len(found) != 1 || found[0].Resource.ID != "old" {
			t.Errorf("findings: %+v", found)
		}
	})
}

func TestAStateGivenToAnotherPipelineAmendsItsRecentVerdicts(t *testing.T) {
	s := story.New(t, storetest.SQLite(t))
	s.Clock = at(24 * 60)
	s.Configure(strings.Replace(story.Configuration, "pipeline: infra", "pipeline: apps", 1))
	s.Save("network", at(0), story.Logs("audit", "audit", 30))
	s.Play(infra.Retain(at(10), "audit", 1))
	if got, want := settled(t, s), "platform foreign open"; got != want {
		t.Fatalf("got %q, want %q", got, want)
	}
	s.Configure(story.Configuration)
	settled(t, s) // as on a hub, where this can come before the state is indexed again
	s.Save("network", at(0), story.Logs("audit", "audit", 30))
	if got := settled(t, s); got != "" {
		t.Errorf("got %q", got)
	}
}
