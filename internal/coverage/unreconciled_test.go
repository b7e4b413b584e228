package coverage_test

import (
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

func TestTheNotesFollowFindingsAsTheyOpenAndClose(t *testing.T) {
	s, dana, inv := story.New(t, storetest.SQLite(t)), story.Console("dana@example.com"), listing(logs+"app")
	s.Save("shop", story.At(0), story.Logs("app", "app", 7))
	for step, want := range []bool{false, true, true, false, false, true} {
		s.Clock = s.Clock.AddDate(0, 0, 1)
		s.Play(dana.Retain(story.At(float64(10+step)), "app", map[bool]int{true: 1, false: 7}[want]))
		s.Clock = s.Clock.Add(time.Hour)
		preview, err := coverage.Preview(t.Context(), s.Ledger, s.Config, inv, s.Clock)
		if err != nil {
			t.Fatal(err)
		}
		for _, r := range []*coverage.Result{preview, measure(t, s, inv)} {
			if got := all(r.Resources())[0].OpenFinding; got != want {
				t.Errorf("step %d: it has an open finding: %t, want %t", step, got, want)
			}
		}
	}
}
