package ingest_test

import (
	"testing"

	"github.com/driftledger/driftledger/internal/ingest"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

func TestAChangeCountsAsReadWithoutANote(t *testing.T) {
	storetest.Each(t, func(t *testing.T, store store.Store) {
		s := story.New(t, store)
		expect := func(when string, want bool) {
			t.Helper()
			if got, err := ingest.HasReadRecordOrPlan(t.Context(), s.Ledger); got != want || err != nil {
				t.Errorf("%s: got %t, %v", when, got, err)
			}
		}
		s.Save("network", story.At(-60), story.Group("web", web))
		expect("with only a state", false)
		s.Play(dana.OpenPort(at(0), web, 22))
		expect("with a change", true)
	})
}
