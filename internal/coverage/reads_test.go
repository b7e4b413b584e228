package coverage_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/testkit/counting"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

const day = 24 * 60

func TestADaysReadsDoNotGrowWithHistory(t *testing.T) {
	readsAfter := func(history int) counting.Usage {
		store := counting.New(storetest.SQLite(t))
		s, dana := story.New(t, store), story.Console("dana@example.com")
		s.Save("shop", story.At(-300*day), story.Logs("app", "app", 7))
		s.Play(dana.CreateLogs(story.At(-200*day), "scratch", ""), story.Pipeline("apps-apply", "ASIAAPPS").Retain(story.At(-100*day), "app", 30))
		s.Past(120, history)
		s.Past(5, history)
		for i := range history {
			s.Play(dana.Retain(story.At(float64(-day-i)), "scratch", 1))
		}
		s.Clock = s.Clock.Add(time.Hour)
		inv := listing(logs+"app", logs+"scratch")
		measure(t, s, inv)

		s.Clock = s.Clock.AddDate(0, 0, 1)
		s.Play(dana.Retain(story.At(0), "scratch", 1))
		return store.During(func() {
			r := measure(t, s, inv)
			if it := r.Backlog[0]; it.Creator != "dana@example.com" || !it.Created.Equal(story.At(-200*day)) {
				t.Errorf("got the creator %q at %s", it.Creator, it.Created)
			}
			if d := all(r.Disagreements()); len(d) != 1 || d[0].Kind != coverage.StaleState || d[0].Detail != "last written or applied on 2025-11-22" {
				t.Errorf("got the disagreements %+v", d)
			}
		})
	}
	if young, old := readsAfter(5), readsAfter(50); old.Read != young.Read || old.Requests != young.Requests {
		t.Errorf("took %+v, and %+v with ten times the history", young, old)
	}
}

func TestTheCreatorIsTheSameInAnyOrder(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		s, inv := story.New(t, storetest.SQLite(t)), listing(logs+"scratch")
		var records []*cloudtrail.Record
		var want string
		for i, creates := range rapid.SliceOfN(rapid.Bool(), 1, 5).Draw(rt, "creates") {
			person, at := fmt.Sprintf("user%d@example.com", i), story.At(float64(i))
			if !creates {
				records, want = append(records, story.Console(person).DeleteLogs(at, "scratch")), ""
				continue
			}
			records = append(records, story.Console(person).CreateLogs(at, "scratch", ""))
			if want == "" {
				want = person
			}
		}
		var got string
		for _, record := range rapid.Permutation(records).Draw(rt, "order") {
			s.Play(record)
			s.Clock = s.Clock.Add(time.Hour)
			got = measure(t, s, inv).Backlog[0].Creator
		}
		if got != want {
			rt.Errorf("the creator is %q, want %q", got, want)
		}
	})
}

func TestAnAmendmentUndoesWhatWasNoted(t *testing.T) {
	s, inv := story.New(t, storetest.SQLite(t)), listing(logs+"app", logs+"scratch")
	s.Save("shop", story.At(-300*day), story.Logs("app", "app", 7))
	records := []*cloudtrail.Record{
		story.Pipeline("apps-apply", "ASIAAPPS").Retain(story.At(0), "app", 30),
		story.Pipeline("apps-apply", "ASIAAPPS").CreateLogs(story.At(1), "scratch", ""),
	}
	s.Play(records...)
	s.Clock = s.Clock.Add(time.Hour)
	before := measure(t, s, inv)

	s.Configure(strings.ReplaceAll(story.Configuration, "apps-apply", "another-role"))
	s.Play(records...)
	after := measure(t, s, inv)
	if was, is := before.Disagreed[coverage.StaleState], after.Disagreed[coverage.StaleState]; was != 0 || is != 1 {
		t.Errorf("%d states were stale, and %d once the apply proves to be none: want 0 and 1", was, is)
	}
	want := s.Changes(ledger.Filter{Resource: "scratch"})[0].Actor.Name
	if was, is := before.Backlog[0].Creator, after.Backlog[0].Creator; was == want || is != want {
		t.Errorf("the creator was %q and is %q, want it to become %q", was, is, want)
	}
}

func TestAPreviewKnowsTheNewChangesAndWritesNothing(t *testing.T) {
	store := counting.New(storetest.SQLite(t))
	s := story.New(t, store)
	s.Play(story.Console("dana@example.com").CreateLogs(story.At(0), "scratch", ""))
	used := store.During(func() {
		r, err := coverage.Preview(t.Context(), s.Ledger, s.Config, listing(logs+"scratch"), s.Clock)
		if err != nil || r.Backlog[0].Creator != "dana@example.com" {
			t.Errorf("got %+v and %v", r, err)
		}
	})
	if used.Written > 0 {
		t.Errorf("it wrote %d items", used.Written)
	}
}
