package ledger_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

func idsOf(changes []*judge.Change) (ids []string) {
	for _, c := range changes {
		ids = append(ids, c.EventID)
	}
	return ids
}

// Each resource's own history is the reference: it does not depend on how soon a change was recorded, or on any list.
func TestEveryOrderListsTimelyLateAndAmendedChangesOnce(t *testing.T) {
	callers := []story.Caller{story.Pipeline("apps-apply", "ASIAAPPS"), story.Console("dana@example.com")}
	rapid.Check(t, func(rt *rapid.T) {
		s := story.New(t, storetest.SQLite(t))
		var earlierCopies []*cloudtrail.Record
		for i, second := range rapid.SliceOfNDistinct(rapid.IntRange(0, 1800), 1, 6, rapid.ID).Draw(rt, "seconds") {
			at := story.At(0).Add(time.Duration(second) * time.Second)
			record := rapid.SampledFrom(callers).Draw(rt, "by").Retain(at, []string{"orders", "audit"}[i%2], 1+i)
			s.Clock = at.Add(rapid.SampledFrom([]time.Duration{-time.Minute, 0, ledger.TimelyWithin, time.Hour}).Draw(rt, "delay"))
			s.Play(record)
			if by := rapid.SampledFrom([]time.Duration{0, time.Second, 15 * time.Minute}).Draw(rt, "moved"); by > 0 {
				copied := *record
				copied.Time = at.Add(-by)
				earlierCopies = append(earlierCopies, &copied)
			}
		}
		s.Clock = story.At(120)
		s.Play(earlierCopies...)
		if rapid.Bool().Draw(rt, "another owner") {
			s.Save("network", story.At(-60), story.Logs("audit", "audit", 30))
		}

		all := s.Changes(ledger.Filter{Resource: "orders"})
		all = append(all, s.Changes(ledger.Filter{Resource: "audit"})...)
		since := story.At(float64(rapid.IntRange(-20, 30).Draw(rt, "since")))
		filters := []ledger.Filter{{}, {State: "network"}, {Owner: "platform"}, {Owner: all[0].Resources[0].Owner}, {Actor: all[0].Actor.Name}}
		for _, f := range filters {
			for _, f.Since = range []time.Time{{}, since} {
				if !f.Since.IsZero() {
					f.Until = since.Add(13 * time.Minute)
				}
				want := idsOf(slices.DeleteFunc(slices.Clone(all), func(c *judge.Change) bool { return !f.Selects(c) }))
				changes, newest := s.Changes(f), idsOf(listed(t, s.Ledger.NewestChanges(t.Context(), f, 2)))
				slices.Reverse(newest)
				got := idsOf(changes)
				inOrder := slices.IsSortedFunc(changes, func(a, b *judge.Change) int { return a.Time.Compare(b.Time) })
				if !inOrder || !slices.Equal(got, newest) || !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
					rt.Fatalf("%+v: got %q, and %q from the newest back, want %q", f, got, newest, want)
				}
			}
		}
		changes := s.Changes(ledger.Filter{})
		first, _ := s.Ledger.FirstChange(t.Context())
		last, _ := s.Ledger.LastChange(t.Context())
		if !first.Equal(changes[0].Time) || !last.Equal(changes[len(changes)-1].Time) {
			rt.Fatalf("the changes run from %s to %s, want %s to %s", first, last, changes[0].Time, changes[len(changes)-1].Time)
		}
		recorded := listed(t, s.Ledger.Recorded(t.Context(), ""))
		for i, r := range recorded {
			if rest := listed(t, s.Ledger.Recorded(t.Context(), r.Cursor)); len(rest) != len(recorded)-i {
				rt.Fatalf("from revision %d of %d on, there are %d", i, len(recorded), len(rest))
			}
		}
		if firsts := slices.DeleteFunc(recorded, func(r ledger.Recording) bool { return r.Seq > 1 }); len(firsts) != len(all) {
			rt.Fatalf("%d changes were recorded, want %d", len(firsts), len(all))
		}
	})
}

func TestAListedChangeThatWasNotStoredIsPassedOver(t *testing.T) {
	db := &losingRevisions{Store: storetest.SQLite(t), losing: true}
	s, record := story.New(t, db), story.Console("dana@example.com").Retain(story.At(5), "app", 30)
	if _, err := s.Record(t.Context(), []*cloudtrail.Record{record}); err == nil {
		t.Fatal("the change was stored")
	}
	db.losing = false
	byDana := ledger.Filter{Actor: "dana@example.com"}
	if got := s.Changes(byDana); len(got) > 0 {
		t.Errorf("got %+v", got[0])
	}
	s.Play(record, story.Console("dana@example.com").Retain(story.At(6), "app", 60))
	if got := s.Changes(byDana); len(got) != 2 {
		t.Errorf("got %d changes once it is stored with another, want 2", len(got))
	}
}

func TestATimelyApplyTakesOneIndexEntryForEachChange(t *testing.T) {
	db := storetest.SQLite(t)
	s := story.New(t, db)
	s.Save("network", story.At(-60), story.Group("web", webGroup))
	s.Clock = story.At(4)
	openPorts(s, story.Pipeline("infra-apply", "ASIAINFRA"), 0, 4)
	entries, lists := 0, 0
	for _, item := range listed(t, db.All(t.Context())) {
		switch kind, _, _ := strings.Cut(item.Partition, "#"); kind {
		case "change", "resource":
			entries += len(item.Indexed)
		case "list":
			lists++
		}
	}
	if entries != 4 || lists != 3 {
		t.Errorf("four changes took %d index entries and %d lists, want 4 and 3", entries, lists)
	}
}
