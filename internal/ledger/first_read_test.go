package ledger_test

import (
	"testing"

	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

func TestAChangeCountsAsReadWithoutANote(t *testing.T) {
	storetest.Each(t, func(t *testing.T, store store.Store) {
		s := story.New(t, store)
		expect := func(when string, want bool) {
			t.Helper()
			if got, err := s.Ledger.HasReadRecordOrPlan(t.Context()); got != want || err != nil {
				t.Errorf("%s: got %t, %v", when, got, err)
			}
		}
		s.Save("network", story.At(-60), story.Group("web", webGroup))
		expect("with only a state", false)
		openPorts(s, story.Console("dana@example.com"), 0, 1)
		expect("with a change", true)
	})
}
