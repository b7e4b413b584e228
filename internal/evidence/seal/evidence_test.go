package seal_test

import (
	"testing"

	"github.com/driftledger/driftledger/internal/evidence/seal"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/terraform/setting"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

// plannedStory has a finding of two changes that a plan closes. None of it is sealed.
func plannedStory(t *testing.T, db store.Store) *story.Stage {
	t.Helper()
	s, dana := story.New(t, db), story.Console("dana@example.com")
	s.Clock = story.At(30)
	s.Save("network", story.At(0), story.Logs("audit", "audit", 30))
	s.Play(dana.Retain(story.At(10), "audit", 1), dana.Retain(story.At(11), "audit", 3))
	s.Submit("network", story.At(20), story.Planned{InState: story.Logs("audit", "audit", 30)})
	return s
}

func TestAFindingIsSealedWithThePlanThatClosedIt(t *testing.T) {
	key, s := sealingKey(t), plannedStory(t, storetest.SQLite(t))
	wantSealed(t, s.Ledger, key, seal.Options{}, 2)
	copies := sealedFindings(t, s.Ledger)
	if len(copies) != 1 || len(copies[0].Evidence) != 1 {
		t.Fatalf("sealed %+v", copies)
	}
	got := copies[0].Evidence[0]
	if !got.Closed || got.Source != seal.FromPlan || !got.Time.Equal(story.At(20)) || got.Observation.Before["retention_in_days"] != setting.Of("30") {
		t.Errorf("its evidence is %+v", got)
	}

	// Another plan of the same second is joined to the first, which is no tampering.
	s.Submit("network", story.At(20), story.Planned{InState: story.Logs("audit", "audit", 30), Wanted: story.Logs("audit", "audit", 60)})
	_, err := seal.LogOf(s.Ledger).Audit(t.Context(), key.Public())
	succeed(t, err)
}

func TestAuditCatchesEditedEvidence(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db store.Store) {
		key, s := sealingKey(t), plannedStory(t, db)
		wantSealed(t, s.Ledger, key, seal.Options{}, 2)
		var observations []store.Item
		for _, shard := range "0123456789abcdef" {
			observations = append(observations, items(t, db, store.Query{Partition: "observation#network#" + string(shard)})...)
		}
		var (
			plan    = items(t, db, store.Prefixed("plan#network", "plan#"))
			history = items(t, db, store.Query{Partition: items(t, db, findings)[0].Partition})
		)
		for _, c := range []struct {
			name           string
			items          []store.Item
			from, to, want string
		}{
			{"plan deleted", plan, "", "", "the plan of network at 2026-03-02T09:20:00Z was edited or deleted"},
			{"plan edited", plan, `"exhaustive":true`, `"exhaustive":false`, "the plan of network"},
			{"observation edited", observations, "=30", "=3", "the plan of network"},
			{"severity lowered in the finding and its history alike", history, `"severity":"critical"`, `"severity":"low"`, "the history of audit was edited"},
			{"actor renamed in the finding and its history alike", history, "dana@", "lena@", "the history of audit was edited"},
		} {
			t.Run(c.name, func(t *testing.T) {
				alter(t, db, c.items, c.from, c.to)
				wantSealed(t, s.Ledger, key, seal.Options{Full: true}, 0)
				_, err := seal.LogOf(s.Ledger).Audit(t.Context(), key.Public())
				copies := sealedFindings(t, s.Ledger)
				alter(t, db, c.items, "restore", "restore")
				failWith(t, err, c.want)
				if len(copies) != 1 {
					t.Errorf("the edit was sealed: %+v", copies)
				}
			})
		}
		wantAudited(t, s.Ledger, key, 2, 0)
	})
}
