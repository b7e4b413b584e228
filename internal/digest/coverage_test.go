package digest_test

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/digest"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
	"github.com/driftledger/driftledger/internal/view"
	"github.com/driftledger/driftledger/internal/view/markdown"
)

// measured is a snapshot of 100 resources, all of them payments'.
func measured(minute float64, source string, managed, drifted int) coverage.Snapshot {
	f := coverage.Figures{
		Managed: managed, Drifted: drifted, Unmanaged: 100 - managed,
		Coverage: new(float64(managed) / 100), Effective: new(float64(managed-drifted) / 100),
	}
	return coverage.Snapshot{Time: story.At(minute), Source: source, Total: f, ByOwner: map[string]coverage.Figures{"payments": f}}
}

func TestCoverageIsEachWeeksLastMeasurement(t *testing.T) {
	storetest.Each(t, func(t *testing.T, store store.Store) {
		s := estate(t, store)
		if d := compute(t, s, first)[""]; strings.Contains(strings.ToLower(markdown.Digest(d, s.Config)+text(t, d)), "coverage") {
			t.Errorf("nothing was measured:\n%s", markdown.Digest(d, s.Config))
		}
		for _, snapshot := range []coverage.Snapshot{
			measured(-2*week, "config", 50, 0), measured(0, "config", 55, 0), measured(2*day, "config", 60, 12), measured(week, "config", 90, 0),
		} {
			must(t, coverage.Save(t.Context(), s.Ledger, snapshot))
		}
		set := compute(t, s, first)
		for _, want := range []string{"| Declared coverage | – | – | – | – | – | 50% | – | 60% |", "| 50% | – | 48% |", "grew from 50 to 60"} {
			for owner, shown := range map[string]bool{"": true, "payments": true, "platform": false} {
				equal(t, owner+": "+want, strings.Contains(markdown.Digest(set[owner], s.Config), want), shown)
			}
		}
	})
}

func TestGrowthWithoutControlIsNamed(t *testing.T) {
	partial := measured(0, "config", 60, 20)
	partial.Partial = "there is a next page"
	storetest.Each(t, func(t *testing.T, store store.Store) {
		s := estate(t, store)
		must(t, coverage.Save(t.Context(), s.Ledger, measured(-week, "config", 50, 5)))
		for i, step := range []struct {
			name     string
			snapshot coverage.Snapshot
			named    bool
		}{
			{"control stands still", measured(0, "config", 60, 15), true},
			{"control grows too", measured(0, "config", 60, 14), false},
			{"nothing more is declared", measured(0, "config", 50, 20), false},
			{"another source", measured(0, "tagging", 60, 20), false},
			{"part of an inventory", partial, false},
		} {
			step.snapshot.Time = story.At(float64(i) * day)
			must(t, coverage.Save(t.Context(), s.Ledger, step.snapshot))
			said := strings.Join(view.Digest(compute(t, s, first)[""], s.Config).Lines(), "\n")
			equal(t, step.name, strings.Contains(said, "but control did not"), step.named)
		}
	})
}

func TestCoverageHasTheKeysOfTheCoverageCommand(t *testing.T) {
	got, err := json.Marshal(digest.Coverage{Source: "config", Resources: 3, Declared: new(0.75), Effective: new(0.5)})
	if want := `{"source":"config","declared_resources":3,"coverage":0.75,"effective_coverage":0.5,"unmanaged_resources":0}`; err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}
