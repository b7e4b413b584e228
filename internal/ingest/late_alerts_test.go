package ingest_test

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/driftledger/driftledger/internal/adapter/slack"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/notify"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/testkit/slacktest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

type byChannel map[string]int

// wantStanding delivers what is queued, and counts the messages in which nothing is struck through.
func wantStanding(t *testing.T, s *story.Stage, server *slacktest.Server, want byChannel) {
	t.Helper()
	n := notify.Notifier{Ledger: s.Ledger, Config: s.Config, Sink: slack.New("xoxb-test", server.URL), Now: s.Now}
	if _, err := n.DeliverAll(t.Context()); err != nil {
		t.Fatal(err)
	}
	got := byChannel{}
	for _, m := range server.Messages() {
		if m.Thread == "" && !strings.Contains(m.String(), "~~") {
			got[m.Channel]++
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("the messages that stand are %v, want %v", got, want)
	}
}

func reclassifyUnder(t *testing.T, s *story.Stage, configuration string) error {
	t.Helper()
	s.Configure(configuration)
	_, err := s.Reclassify(t.Context(), at(0), func(int) {})
	return err
}

func TestAnInterruptedAmendmentThatIsTakenBackLeavesTheMessagesTrue(t *testing.T) {
	db := &remote{Store: inMemory(t)}
	s, server := story.New(t, db), slacktest.New(t)
	for n := range 60 { // more than one commit holds
		s.Play(dana.Retain(at(float64(20*(n+1))), "audit", 1))
	}
	wantStanding(t, s, server, byChannel{"#ops": 60})

	db.kill = func(writes []store.Write) bool {
		return slices.ContainsFunc(writes, func(w store.Write) bool { return strings.HasPrefix(w.Sort, "unsent") })
	}
	if err := reclassifyUnder(t, s, strings.Replace(story.Configuration, "default_owner: ops", "default_owner: payments", 1)); !errors.Is(err, errKilled) {
		t.Fatal(err)
	}
	db.kill = nil
	if err := reclassifyUnder(t, s, story.Configuration); err != nil {
		t.Fatal(err)
	}
	wantStanding(t, s, server, byChannel{"#ops": 60})
}

func TestAReadingsAlertIsWithdrawnWithItsDrift(t *testing.T) {
	s, server := story.New(t, inMemory(t)), slacktest.New(t)
	coded(0, 30, 30)(t, s)
	read(10, 30, 90, 30)(t, s)
	wantStanding(t, s, server, byChannel{"#platform": 1})
	coded(5, 90, 90)(t, s)
	wantStanding(t, s, server, byChannel{})
}

func TestAnAlertIsSentOnceALateUndoTakesItsExceptionAway(t *testing.T) {
	s, server := story.New(t, inMemory(t)), slacktest.New(t)
	except(t, s, drifted(s), finding.TheResource)
	s.Clock = at(60)
	s.Play(story.Console("kim@example.com").Retain(at(50), "audit", 3))
	wantStanding(t, s, server, byChannel{"#platform": 1})

	s.Play(lee.Retain(at(12), "audit", 30))
	wantEndings(t, s, "reverted@12 open")
	wantStanding(t, s, server, byChannel{"#platform": 3})
}

func TestARenamedTeamsChangeCanStillGoToAnotherTeam(t *testing.T) {
	s, server := story.New(t, inMemory(t)), slacktest.New(t)
	s.Play(dana.OpenPort(at(10), web, 22))
	wantStanding(t, s, server, byChannel{"#ops": 1})
	if err := reclassifyUnder(t, s, strings.NewReplacer("name: ops", "name: sre", "owner: ops", "owner: sre").Replace(story.Configuration)); err != nil {
		t.Fatal(err)
	}
	s.Save("shop", at(0), story.Group("web", web))
	wantStanding(t, s, server, byChannel{"#payments": 1})
}

func TestARefreshQueuesNoAlertThatAwaitsAReplay(t *testing.T) {
	s, server := story.New(t, inMemory(t)), slacktest.New(t)
	s.Save("network", at(0), story.Group("web", web))
	s.Play(dana.OpenPort(at(1), web, 22), dana.OpenPort(at(5), web, 23))
	for n := range 130 { // so long a history that a late record's replay is put off
		s.Play(infra.OpenPort(at(float64(10+n)), web, 443))
	}
	s.Play(story.Pipeline("bot", "ASIABOT").OpenPort(at(3), web, 24))
	if err := s.Ledger.Refresh(t.Context(), s.Findings()[0].ID); err != nil {
		t.Fatal(err)
	}
	if err := reclassifyUnder(t, s, story.Configuration+"automation: [{name: bot, roles: ['arn:aws:iam::*:role/bot']}]\n"); err != nil {
		t.Fatal(err)
	}
	wantStanding(t, s, server, byChannel{"#platform": 1})
}
