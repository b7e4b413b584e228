package ledger_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

// briefsAgree compares the briefs of the first three hours, but for the first minute, with the changes themselves.
func briefsAgree(t *testing.T, s *story.Stage, count int) {
	t.Helper()
	lines := func(changes []*judge.Change) (all []string) {
		for _, c := range changes {
			all = append(all, fmt.Sprint(c.Time, c.Effect, c.Action, c.Service, c.Origin, c.OutOfBand, c.Actor.Name, c.Run, c.Resources[0].Owner))
		}
		return all
	}
	since, until := story.At(1), story.At(180)
	briefs, err := stream.Collect(s.Ledger.BriefChanges(t.Context(), since, until))
	got, want := lines(briefs), lines(s.Changes(ledger.Filter{Since: since, Until: until}))
	if err != nil || len(got) != count || !slices.Equal(got, want) {
		t.Errorf("got %q and %v, want the %d of %q", got, err, count, want)
	}
	if len(briefs) > 0 && briefs[0].EventID != "" {
		t.Error("whole changes were read")
	}
}

func TestBriefsFollowLateRepeatedAndAmendedChanges(t *testing.T) {
	s, apply := story.New(t, storetest.SQLite(t)), story.Pipeline("apps-apply", "ASIAAPPS")
	var records []*cloudtrail.Record
	for _, minute := range []float64{0, 1, 59, 60, 179, 180} {
		records = append(records, apply.Retain(story.At(minute), "app", 30))
	}
	s.Play(records[3:]...)
	briefsAgree(t, s, 2)
	s.Play(records...)
	briefsAgree(t, s, 4)
	s.Save("shop", story.At(-60), story.Logs("app", "app", 7))
	briefsAgree(t, s, 4)
	s.Configure(strings.ReplaceAll(story.Configuration, "apps-apply", "another-role"))
	s.Play(records...)
	briefsAgree(t, s, 4)
}

// losingRevisions is a store that can fail each write of a revision, and keeps what was written before that.
type losingRevisions struct {
	store.Store
	losing bool
}

func (s *losingRevisions) Batch(_ context.Context, work func(store.Store) error) error {
	return work(s)
}

func (s *losingRevisions) Put(ctx context.Context, writes ...store.Write) ([]store.Key, error) {
	if s.losing && slices.ContainsFunc(writes, func(w store.Write) bool { return strings.HasPrefix(w.Partition, "change#") }) {
		return nil, errors.New("the process died")
	}
	return s.Store.Put(ctx, writes...)
}

func TestABriefOfAVerdictThatWasNotStoredGivesWay(t *testing.T) {
	db := &losingRevisions{Store: storetest.SQLite(t), losing: true}
	s, record := story.New(t, db), story.Pipeline("apps-apply", "ASIAAPPS").Retain(story.At(5), "app", 30)
	if _, err := s.Record(t.Context(), []*cloudtrail.Record{record}); err == nil {
		t.Fatal("the change was stored")
	}
	db.losing = false
	s.Configure(strings.ReplaceAll(story.Configuration, "apps-apply", "another-role"))
	s.Play(record)
	briefsAgree(t, s, 1)
}
