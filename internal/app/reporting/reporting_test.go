package reporting_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/adapter/statesource"
	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/app/reporting"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/testkit/counting"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

// reads counts what a report takes, on a ledger with so many findings that closed long ago and so many applied changes of late.
func reads(t *testing.T, closed, applied int) counting.Usage {
	t.Helper()
	store := counting.New(storetest.SQLite(t))
	s := story.New(t, store)
	s.Save("shop", story.At(-60), story.Logs("app", "app", 7), story.Logs("cart", "cart", 7))
	s.Past(120, closed)
	s.Clock = s.Clock.Add(time.Minute)
	records := []*cloudtrail.Record{story.Console("dana@example.com").Retain(story.At(30), "app", 1)}
	for i := range applied {
		records = append(records, story.Pipeline("apps-apply", "ASIAAPPS").Retain(story.At(float64(i)/10), "cart", 7))
	}
	s.Play(records...)
	return store.During(func() {
		service := app.Service{Ledger: s.Ledger, Config: s.Config, Now: func() time.Time { return s.Clock }}
		page, err := reporting.Page(t.Context(), service, statesource.Loader{Warn: func(string) {}})
		if want := "1 finding, 1 unreconciled"; err != nil || !bytes.Contains(page, []byte(want)) {
			t.Errorf("got %v, or a page that lacks %q", err, want)
		}
	})
}

func TestAReportsReadsDoNotGrowWithHistory(t *testing.T) {
	young := reads(t, 5, 9)
	if old := reads(t, 50, 9); old.Read != young.Read || old.Requests != young.Requests {
		t.Errorf("took %+v, and %+v with ten times the history", young, old)
	}
	if busy := reads(t, 5, 90); busy.Read != young.Read || busy.Requests != young.Requests {
		t.Errorf("took %+v, and %+v with ten times the changes in an hour", young, busy)
	}
}
