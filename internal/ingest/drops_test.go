package ingest_test

import (
	"strings"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/change/forecast"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

// dropped has a log group leave the state network at minute 20.
func dropped(t *testing.T, db store.Store) *story.Stage {
	s := story.New(t, db)
	s.Save("network", at(0), story.Logs("audit", "audit", 30), story.Logs("stays", "stays", 30))
	s.Save("network", at(20), story.Logs("stays", "stays", 30))
	return s
}

// readOn has the records of that day read, up to a change some hours later.
func readOn(t *testing.T, s *story.Stage) {
	t.Helper()
	watch := gap.Watch{SourceDay: gap.SourceDay{Account: story.Account, Region: story.Region, Day: at(0).Format(time.DateOnly)}, By: gap.TrailFiles}
	if err := gap.Note(t.Context(), s.Ledger, watch); err != nil {
		t.Fatal(err)
	}
	s.Play(infra.Retain(at(300), "stays", 30))
}

// settled gives the kind, status and way of closing of each finding.
func settled(t *testing.T, s *story.Stage) string {
	t.Helper()
	if _, err := s.Settle(t.Context(), t.Context(), true); err != nil {
		t.Fatal(err)
	}
	var all []string
	for _, f := range s.Findings() {
		all = append(all, strings.TrimSpace(strings.Join([]string{f.Resource.Owner, string(f.Kind), string(f.Status), string(f.How)}, " ")))
	}
	return strings.Join(all, "; ")
}

func TestAResourceThatLeavesEveryStateUndeletedIsUnmanaged(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db store.Store) {
		s := dropped(t, db)
		if got := settled(t, s); got != "" {
			t.Errorf("before any record was read: %s", got)
		}
		readOn(t, s)
		if got, want := settled(t, s), "platform unmanaged open"; got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
		if f := s.Findings()[0]; !strings.Contains(f.Summary, "aws_cloudwatch_log_group.audit") || !f.OpenedAt.Equal(at(20)) {
			t.Errorf("finding: %+v", f)
		}
	})
}

func TestWhatBecomesOfADroppedResource(t *testing.T) {
	for name, c := range map[string]struct {
		then func(*story.Stage)
		want string
	}{
		"its deletion's record comes late":  {func(s *story.Stage) { s.Play(infra.DeleteLogs(at(19), "audit")) }, ""},
		"the state that took it comes late": {func(s *story.Stage) { s.Save("shop", at(25), story.Logs("audit", "audit", 30)) }, ""},
		"it was deleted earlier, and made again": {func(s *story.Stage) {
			s.Play(infra.DeleteLogs(at(-20), "audit"), infra.CreateLogs(at(-10), "audit", ""))
		}, "platform unmanaged open"},
		"it is deleted the next day": {func(s *story.Stage) { s.Play(dana.DeleteLogs(at(1500), "audit")) }, "ops unmanaged reconciled deleted"},
		"it is imported the next day": {func(s *story.Stage) {
			s.Save("shop", at(0))
			s.Save("shop", at(1500), story.Logs("audit", "audit", 30))
		}, "payments unmanaged reconciled imported"},
		"a plan no longer has it": {func(s *story.Stage) {
			s.Submit("network", at(1500), story.Planned{InState: story.Logs("stays", "stays", 30)})
		}, "platform unmanaged open"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, settleFirst := range []bool{true, false} {
				s := dropped(t, storetest.SQLite(t))
				readOn(t, s)
				if settleFirst {
					settled(t, s)
				}
				c.then(s)
				if got := settled(t, s); got != c.want {
					t.Errorf("opened first %t: got %q, want %q", settleFirst, got, c.want)
				}
			}
		})
	}
}

func TestAStateThatIsNoLongerWatchedDropsNothing(t *testing.T) {
	s := story.New(t, storetest.SQLite(t))
	s.Save("network", at(0), story.Logs("audit", "audit", 30))
	if _, err := s.Unwatch(t.Context(), "network", at(20)); err != nil {
		t.Fatal(err)
	}
	readOn(t, s)
	if got := settled(t, s); strings.Contains(got, string(finding.Unmanaged)) {
		t.Errorf("findings: %s", got)
	}
}

func TestADropIsNotKnownWhileAStateIsUnread(t *testing.T) {
	s := dropped(t, storetest.SQLite(t))
	readOn(t, s)
	if err := s.Ledger.NoteUnread(t.Context(), ledger.Unread{State: "shop", Error: "denied"}); err != nil {
		t.Fatal(err)
	}
	if got := settled(t, s); got != "" {
		t.Errorf("while shop is unread: %s", got)
	}
	s.Save("shop", at(25))
	if got, want := settled(t, s), "platform unmanaged open"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestADropIsNotKnownIfDeletionsAreNotStored(t *testing.T) {
	s := dropped(t, storetest.SQLite(t))
	s.Configure(story.Configuration + `reclassify: [{calls: ["logs:DeleteLogGroup"], effect: operation}]`)
	readOn(t, s)
	if got := settled(t, s); got != "" {
		t.Errorf("got %s", got)
	}
}

func TestNoApplyIsForecastForWhatHasLeftItsState(t *testing.T) {
	s := story.New(t, storetest.SQLite(t))
	s.Save("network", at(0), story.Logs("audit", "audit", 30))
	s.Save("shop", at(0))
	s.Play(dana.Retain(at(10), "audit", 1))
	held := s.Findings()[0].NextApply
	s.Save("network", at(500))
	if got := s.Findings()[0].NextApply; got != forecast.Unknown || held == got {
		t.Errorf("forecast %s while it was held, and %s since", held, got)
	}
	s.Save("shop", at(510), story.Logs("audit", "audit", 30))
	if got := s.Findings()[0].NextApply; got != held {
		t.Errorf("in its new state: got %s, want %s", got, held)
	}
}
