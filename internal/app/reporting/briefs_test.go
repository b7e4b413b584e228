package reporting_test

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/driftledger/driftledger/internal/adapter/statesource"
	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/app/reporting"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

// briefReads counts the queries for briefs. It can also hide the first revision of a period, and then
// the ledger cannot tell that every change has a brief, and reads the changes themselves.
type briefReads struct {
	store.Store
	hidden  bool
	queries *int
}

func (s briefReads) Query(ctx context.Context, q store.Query) iter.Seq2[store.Item, error] {
	if s.hidden && q.Index == store.ByRecording && q.Limit == 1 && q.From != "" {
		return func(func(store.Item, error) bool) {}
	}
	if strings.HasPrefix(q.Partition, "briefs#") {
		*s.queries++
	}
	return s.Store.Query(ctx, q)
}

func TestAReportFromBriefsIsThatFromWholeChanges(t *testing.T) {
	const day = 24 * 60
	db := storetest.SQLite(t)
	s, apply := story.New(t, db), story.Pipeline("apps-apply", "ASIAAPPS")
	var records []*cloudtrail.Record
	for i := range 40 {
		at, person := story.At(float64(-i*day)), story.Console(fmt.Sprintf("user%d@example.com", i%3))
		records = append(records, apply.Retain(at, "app", 7), person.Retain(at.Add(time.Hour), "cart", 1+i), person.CreateLogs(at, fmt.Sprint("scratch", i), ""))
	}
	s.Play(records[:60]...)
	s.Play(records...)                                                                            // repeats, and late records
	s.Save("shop", story.At(-50*day), story.Logs("app", "app", 7), story.Logs("cart", "cart", 7)) // amends their owners
	s.Configure(strings.ReplaceAll(story.Configuration, "apps-apply", "another-role"))
	s.Play(records[:30]...) // amends the origins of some

	report := func(hidden bool) string {
		reads, now := briefReads{db, hidden, new(0)}, func() time.Time { return s.Clock }
		service := app.Service{Ledger: ledger.New(reads, now), Config: s.Config, Now: now}
		page, err := reporting.Page(t.Context(), service, statesource.Loader{Warn: func(string) {}})
		if err != nil {
			t.Fatal(err)
		}
		figures, err := reporting.JSON(t.Context(), service)
		if err != nil || !bytes.Contains(figures, []byte("user2@example.com")) || hidden != (*reads.queries == 0) {
			t.Fatalf("got %v and %s, after %d queries for briefs", err, figures, *reads.queries)
		}
		return string(figures) + string(page)
	}
	if diff := cmp.Diff(report(true), report(false)); diff != "" {
		t.Error(diff)
	}
}
