package ledger_test

import (
	"context"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

func TestWhatOnlyWaitsForALateFactExpires(t *testing.T) {
	db := storetest.SQLite(t)
	waiting := func() []string {
		kinds := map[string]bool{}
		for _, item := range listed(t, db.All(t.Context())) {
			sort, _, _ := strings.Cut(item.Sort, "#")
			if kind, _, _ := strings.Cut(item.Partition, "#"); kind == "wait" || kind == "session" {
				kinds[kind+" "+sort] = true
			}
		}
		return slices.Sorted(maps.Keys(kinds))
	}
	s, _ := drifted(t, db)
	dana := story.Console("dana@example.com")
	s.Play(dana.Retain(story.At(60), "orders", 30), dana.Assume(story.At(61), story.Pipeline("apps-apply", "ASIAISSUED")))
	s.Play(story.Pipeline("infra-apply", "ASIANEVERISSUED").Retain(story.At(62), "other", 30))
	if got, want := waiting(), []string{"session await", "session session", "wait await", "wait listed"}; !slices.Equal(got, want) {
		t.Fatalf("at first there are %q, want %q", got, want)
	}
	passYears(s, 1)
	if left := waiting(); len(left) > 0 {
		t.Errorf("a year later there are still %q", left)
	}
}

// markWatcher is a store that calls before and after around the first removal of a mark.
type markWatcher struct {
	store.Store
	before, after func()
}

func (w *markWatcher) Batch(_ context.Context, work func(store.Store) error) error { return work(w) }

func (w *markWatcher) Put(ctx context.Context, writes ...store.Write) ([]store.Key, error) {
	if before := w.before; before != nil && len(writes) == 1 && writes[0].Delete && writes[0].Sort == "listed" {
		w.before = nil
		before()
		defer w.after()
	}
	return w.Store.Put(ctx, writes...)
}

func TestAFindingThatOpensAsItsMarkExpiresMissesNoVersion(t *testing.T) {
	db := &markWatcher{Store: storetest.SQLite(t)}
	s, _ := drifted(t, db)
	dana := story.Console("dana@example.com")
	s.Play(dana.Retain(story.At(60), "orders", 30))
	s.Clock = s.Clock.AddDate(1, 0, 0)
	db.before = func() { s.Play(dana.Retain(s.Clock.AddDate(0, 0, -1), "orders", 1)) }
	db.after = func() { s.Save("shop", s.Clock, story.Logs("renamed", "orders", 30)) }
	s.CatchUp()
	if found := s.Findings(); len(found) != 2 || found[1].Resource.Address != "aws_cloudwatch_log_group.renamed" {
		t.Errorf("of %d findings, the last is at %s", len(found), found[len(found)-1].Resource.Address)
	}
}
