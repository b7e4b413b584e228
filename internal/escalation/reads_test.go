package escalation_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/escalation"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/testkit/counting"
	"github.com/driftledger/driftledger/internal/testkit/slacktest"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

func TestASurveyReadsNeitherOldFindingsNorTheChangesOfOpenOnes(t *testing.T) {
	store := counting.New(storetest.SQLite(t))
	s := story.New(t, store)
	s.Configure(story.Configuration + week)
	s.Past(40, 20)
	s.Play(dana.OpenPort(story.At(0), web, 22), dana.OpenPort(story.At(1), web, 23))
	s.Clock = s.Clock.Add(20 * day)
	used := store.During(func() {
		survey, err := (&escalation.Escalator{Ledger: s.Ledger, Config: s.Config, Now: s.Now}).Survey(t.Context(), outbox.Slack)
		if err != nil || len(survey.Signs) != 1 {
			t.Fatalf("got %+v, %v, want one overdue finding", survey, err)
		}
	})
	if used.Read != 1 {
		t.Errorf("read %d items, want only the open finding", used.Read)
	}
}

func TestASignThatOnlyTimeBringsIsFoundWithoutReadingOtherFindings(t *testing.T) {
	store := counting.New(storetest.SQLite(t))
	w := &world{Stage: story.New(t, store), t: t, slack: slacktest.New(t)}
	w.Configure(story.Configuration + week)
	w.Clock = story.At(0)
	w.Play(dana.OpenPort(w.Clock, web, 22))
	w.after(3 * day)
	for i := range 20 {
		w.Play(dana.Retain(w.Clock, fmt.Sprint("logs-", i), 1))
	}
	w.after(time.Hour)
	w.expect()
	w.after(4 * day)
	if used := store.During(func() { w.expect("Past the deadline|" + web) }); used.Read >= 20 {
		t.Errorf("two runs read %d items, beside 20 findings with nothing new", used.Read)
	}
}
