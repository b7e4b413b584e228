package ledger_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

// specified gives the findings that a resource's whole history defines: the fold with no bounds, no
// checkpoints and nothing put off. The ledger's incremental fold is held to it.
func specified(history []*finding.Entry) map[string]*finding.Finding {
	findings := map[string]*finding.Finding{}
	var timeline finding.Timeline
	for step := range finding.Steps(history) {
		var episode *finding.Episode
		timeline, episode = timeline.Add(step)
		if episode != nil {
			findings[episode.Finding.ID] = new(episode.Finding.Worded())
		}
	}
	return findings
}

// tagged is a log group with a retention, and with the tags whose value is not 0.
func tagged(days int, tags []int) story.Instance {
	var members []string
	for key, value := range tags {
		if value > 0 {
			members = append(members, fmt.Sprintf(`"k%d":"v%d"`, key, value))
		}
	}
	return story.Resource("aws_cloudwatch_log_group", "audit", fmt.Sprintf(
		`{"id":"audit","name":"audit","arn":"arn:aws:logs:%s:%s:log-group:audit","retention_in_days":%d,"tags":{%s}}`,
		story.Region, story.Account, days, strings.Join(members, ",")))
}

// playRandomly plays calls, state versions and plans on one resource, a third of them late and some twice,
// with now and then a decision. byHand is the share of the calls that are not its pipeline's.
func playRandomly(t *testing.T, seed uint64, facts, keys int, byHand float64) *story.Stage {
	t.Helper()
	rng := rand.New(rand.NewPCG(seed, 0))
	s, _ := counted(t)
	s.Save("network", story.At(0), tagged(1, nil))
	instance := func() story.Instance {
		tags := make([]int, keys)
		tags[rng.IntN(keys)] = rng.IntN(3)
		return tagged(1+rng.IntN(2), tags)
	}
	var late []func()
	minute := 0.0
	for n := range facts {
		minute += float64(rng.IntN(3)) // so some share a second
		at, who, key := story.At(1+minute), story.Pipeline("infra-apply", "ASIAINFRA"), rng.IntN(keys)
		if rng.Float64() < byHand {
			who = story.Console("dana@example.com")
		}
		record := []*cloudtrail.Record{
			who.Retain(at, "audit", 1+rng.IntN(2)),
			who.Call(at, "logs", "TagLogGroup", fmt.Sprintf(`{"logGroupName":"audit","tags":{"k%d":"v%d"}}`, key, 1+rng.IntN(2)), ""),
			who.Call(at, "logs", "TagLogGroup", fmt.Sprintf(`{"logGroupName":"audit","tags":{"k%d":"v1"}}`, key), ""),
			who.Call(at, "logs", "UntagLogGroup", fmt.Sprintf(`{"logGroupName":"audit","tags":["k%d"]}`, key), ""),
		}[rng.IntN(4)]
		fact, planned := func() { s.Play(record) }, story.Planned{InState: instance(), Live: instance()}
		switch roll := rng.IntN(4 * keys * keys / min(keys, 2)); {
		case roll == 0:
			fact = func() { s.Save("network", at.Add(time.Duration(n%50)*time.Second), planned.InState) }
		case roll == 1:
			fact = func() { s.Submit("network", at, planned) }
		case roll == 2 && n%4 == 0:
			closeByHand(t, s, at)
		}
		if rng.IntN(3) == 0 {
			late = append(late, fact)
		}
		if rng.IntN(3) > 0 || len(late) == 0 {
			fact()
		}
	}
	for _, i := range rng.Perm(len(late)) {
		late[i]()
	}
	s.CatchUp()
	return s
}

func closeByHand(t *testing.T, s *story.Stage, at time.Time) {
	t.Helper()
	findings, clock := s.Findings(), s.Clock
	if len(findings) == 0 {
		return
	}
	s.Clock = at
	if _, _, err := s.Ledger.Decide(t.Context(), findings[len(findings)-1].ID, finding.Decision{Verb: finding.Close, By: "lee", Reason: "done"}, nil); err != nil {
		t.Fatal(err)
	}
	s.Clock = clock
}

func bothFolds(t *testing.T, s *story.Stage) (want, got map[string]*finding.Finding) {
	t.Helper()
	histories, err := s.Ledger.WholeHistories(t.Context(), "audit")
	if err != nil {
		t.Fatal(err)
	}
	want, got = map[string]*finding.Finding{}, map[string]*finding.Finding{}
	for _, history := range histories {
		maps.Copy(want, specified(history))
	}
	for _, f := range s.Findings() {
		got[f.ID] = f
	}
	return want, got
}

func TestWithinItsBoundsTheLedgerFindsWhatIsSpecified(t *testing.T) {
	t.Parallel()
	ways := map[finding.How]bool{}
	for seed := range uint64(24) {
		want, got := bothFolds(t, playRandomly(t, seed, []int{15, 40, 150}[seed%3], 2, 0.6))
		// A stored finding has only its latest event's id.
		if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(finding.Finding{}, "EventIDs"), cmpopts.EquateEmpty()); diff != "" {
			t.Fatalf("seed %d (-specified +stored):\n%s", seed, diff)
		}
		for _, f := range want {
			ways[f.How] = true
		}
	}
	if len(ways) < 6 {
		t.Errorf("the histories close findings in too few ways: %v", ways)
	}
}

func TestPastItsBoundsTheLedgerClosesNothingSooner(t *testing.T) {
	t.Parallel()
	differed := false
	for seed := range uint64(4) {
		want, got := bothFolds(t, playRandomly(t, seed, 300, 90, []float64{0.9, 0.01}[seed%2]))
		differed = differed || !cmp.Equal(want, got, cmpopts.IgnoreFields(finding.Finding{}, "EventIDs"), cmpopts.EquateEmpty())
		for _, w := range want {
			covers := func(g *finding.Finding) bool {
				return !g.OpenedAt.After(w.OpenedAt) && (g.ClosedAt == nil || w.ClosedAt != nil && !g.ClosedAt.Before(*w.ClosedAt))
			}
			if !slices.ContainsFunc(slices.Collect(maps.Values(got)), covers) {
				t.Errorf("seed %d: no stored finding is open for as long as %+v", seed, w)
			}
		}
	}
	if !differed {
		t.Error("no history went past the bounds")
	}
}
