package coverage_test

import (
	"testing"

	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/testkit/counting"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

func TestOldChangesAreReadOnlyForWhatIsReported(t *testing.T) {
	const day = 24 * 60
	store := counting.New(storetest.SQLite(t))
	s, dana := story.New(t, store), story.Console("dana@example.com")
	s.Save("shop", story.At(-300*day), story.Logs("app", "app", 7))
	s.Play(dana.CreateLogs(story.At(-200*day), "scratch", ""), story.Pipeline("apps-apply", "ASIAAPPS").Retain(story.At(-100*day), "app", 30),
		dana.Retain(story.At(0), "scratch", 1))
	read := func() int {
		return store.During(func() {
			r := measure(t, s, listing(logs+"app", logs+"scratch"))
			if it := r.Backlog[0]; it.Creator != "dana@example.com" || !it.Created.Equal(story.At(-200*day)) {
				t.Errorf("got the creator %q at %s", it.Creator, it.Created)
			}
			if d := r.Disagreements; len(d) != 1 || d[0].Kind != coverage.StaleState || d[0].Detail != "last written or applied on 2025-11-22" {
				t.Errorf("got the disagreements %+v", d)
			}
		}).Read
	}
	young := read()
	s.Past(120, 20)
	if old := read(); old != young {
		t.Errorf("read %d items, and %d with a longer history", young, old)
	}
}
