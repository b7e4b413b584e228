package ledger_test

import (
	"fmt"
	"iter"
	"slices"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/lookup"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/testkit/counting"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

const webGroup = "sg-0123456789abcdef0"

func counted(t *testing.T) (*story.Stage, *counting.Store) {
	t.Helper()
	store := counting.New(storetest.SQLite(t))
	s := story.New(t, store)
	s.Save("network", story.At(-60), story.Group("web", webGroup))
	s.Save("shop", story.At(-60), story.Logs("orders", "orders", 30))
	return s, store
}

func listed[T any](t *testing.T, seq iter.Seq2[T, error]) (all []T) {
	t.Helper()
	for value, err := range seq {
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, value)
	}
	return all
}

// openPorts opens a port on the web group each minute.
func openPorts(s *story.Stage, by story.Caller, from, until int) {
	var records []*cloudtrail.Record
	for n := from; n < until; n++ {
		records = append(records, by.OpenPort(story.At(float64(n)), webGroup, 10_000+n))
	}
	s.Play(records...)
}

func TestListingsReadOnlyWhatTheyReturn(t *testing.T) {
	s, store := counted(t)
	s.Past(100, 20)
	openPorts(s, story.Console("dana@example.com"), 0, 3)
	s.Play(story.Console("omar@example.com").Retain(story.At(24*60), "orders", 1))

	for want, filters := range map[int][]ledger.Filter{
		3: {{Resource: webGroup}, {Actor: "Dana@example.com"}, {State: "network"}, {Owner: "platform"}, {Since: story.At(0), Until: story.At(60)}},
		1: {{Resource: "orders"}, {Resource: webGroup, Since: story.At(2)}, {Owner: "payments", Since: story.At(0)}},
	} {
		for _, f := range filters {
			var got int
			if used := store.During(func() { got = len(s.Changes(f)) }); got != want || used.Read > 2*want {
				t.Errorf("%+v: read %d items for %d changes, want at most two each for %d", f, used.Read, got, want)
			}
		}
	}
	open, closed := []finding.Status{finding.Open}, []finding.Status{finding.Reconciled}
	for want, filters := range map[int][]ledger.FindingFilter{
		1:  {{Resource: webGroup}, {State: "shop"}, {Owner: "payments", Statuses: open}, {Owner: "payments", Since: story.At(0)}},
		2:  {{Statuses: open}, {Since: story.At(0)}, {CurrentAt: story.At(0)}},
		20: {{Owner: "payments", Statuses: closed}},
		21: {{Owner: "payments"}},
	} {
		for _, f := range filters {
			var got int
			f.Brief = true
			if used := store.During(func() { got = len(listed(t, s.Ledger.Findings(t.Context(), f))) }); got != want || used.Read != want {
				t.Errorf("%+v: read %d items for %d findings, want %d", f, used.Read, got, want)
			}
		}
	}
}

func TestCurrentFindingsAreUnreconciledRecentOrOwedAReview(t *testing.T) {
	storetest.Each(t, func(t *testing.T, store store.Store) {
		s := story.New(t, store)
		s.Configure(story.Configuration + `break_glass: [{name: glass, roles: ["arn:aws:iam::*:role/glass"]}]` + "\n")
		dana, glass := story.Console("dana@example.com"), story.Caller{Role: "glass", Session: "omar", Key: "ASIAGLASS", Console: true}
		s.Play(
			dana.CreateLogs(story.At(0), "open", "payments"),
			dana.CreateLogs(story.At(1), "done", "payments"), dana.DeleteLogs(story.At(99), "done"),
			dana.CreateLogs(story.At(2), "recent", "payments"), dana.DeleteLogs(story.At(100), "recent"),
			glass.CreateLogs(story.At(3), "review", "payments"), glass.DeleteLogs(story.At(4), "review"),
			dana.CreateLogs(story.At(5), "young", "payments"),
		)
		names := func(f ledger.FindingFilter) (names []string) {
			for _, found := range listed(t, s.Ledger.Findings(t.Context(), f)) {
				names = append(names, found.Resource.ID)
			}
			return names
		}
		if got := fmt.Sprint(slices.Sorted(slices.Values(names(ledger.FindingFilter{CurrentAt: story.At(100)})))); got != "[open recent review young]" {
			t.Errorf("the current findings are %s", got)
		}
		if got := fmt.Sprint(names(ledger.FindingFilter{Owner: "payments"})); got != "[open done recent review young]" {
			t.Errorf("the owner's findings come in the order %s", got)
		}
	})
}

func TestShowReadsNoMoreOfALongFindingThanItShows(t *testing.T) {
	s, store := counted(t)
	dana := story.Console("dana@example.com")
	openPorts(s, dana, 0, 110)
	id := s.Findings()[0].ID
	s.Clock = story.At(110)
	if _, _, err := s.Ledger.Decide(t.Context(), id, finding.Decision{Verb: finding.Take, By: "omar", Via: "cli"}, nil); err != nil {
		t.Fatal(err)
	}
	read := func() int {
		return store.During(func() {
			d, err := lookup.Finding(t.Context(), s.Ledger, id)
			if err != nil || len(d.Changes) != 100 || len(d.Alerts) != 100 || len(d.Decisions) != 1 {
				t.Fatalf("got %+v, %v", d, err)
			}
		}).Read
	}
	short := read()
	openPorts(s, dana, 111, 400)
	// Each change is an entry, a revision and an alert.
	if long := read(); long > short || long > 3*100+5 {
		t.Errorf("read %d items of a short finding, and %d of a long one", short, long)
	}
}

func TestTheLastChangeIsFoundWithoutReadingTheRest(t *testing.T) {
	s, store := counted(t)
	for _, want := range []time.Time{{}, story.At(-100 * 24 * 60)} {
		used := store.During(func() {
			if got, err := s.Ledger.LastChange(t.Context()); err != nil || !got.Equal(want) {
				t.Errorf("got %s, %v, want %s", got, err, want)
			}
		})
		if used.Read > 2 {
			t.Errorf("read %d items", used.Read)
		}
		if want.IsZero() {
			s.Past(100, 10)
		}
	}
}

func TestAChangeAfterManyCostsNoMoreThanTheSecond(t *testing.T) {
	for _, by := range []story.Caller{story.Pipeline("infra-apply", "ASIAINFRA"), story.Console("dana@example.com")} {
		s, store := counted(t)
		openPorts(s, by, 0, 1)
		second := store.During(func() { openPorts(s, by, 1, 2) })
		openPorts(s, by, 2, 200)
		later := store.During(func() { openPorts(s, by, 200, 201) })
		if later.Requests != second.Requests || later.Read != second.Read || later.Bytes > second.Bytes+second.Bytes/50 {
			t.Errorf("%s: the second change took %+v, and a later one %+v", by.Session, second, later)
		}
	}
}
