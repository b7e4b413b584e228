package seal_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/evidence/seal"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/testkit/counting"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

// hourly seals as the scheduled job does, each time from the last seal that it made.
type hourly struct {
	*story.Stage
	t    *testing.T
	key  seal.Signer
	kept *seal.Signed
}

// settle seals until the last run's overlap holds nothing.
func (h *hourly) settle() {
	for range 3 {
		h.seal()
	}
}

func (h *hourly) seal() {
	h.t.Helper()
	h.Clock = h.Clock.Add(time.Hour + time.Minute)
	made, err := seal.LogOf(h.Ledger).Seal(h.t.Context(), h.key, seal.Options{Earlier: h.kept, TrustClock: true})
	succeed(h.t, err)
	if len(made) > 0 {
		h.kept = &made[len(made)-1]
	}
}

// wantNothingLeft fails if a run that reads the whole ledger finds something that the hourly ones did not.
func (h *hourly) wantNothingLeft() {
	h.t.Helper()
	made, err := seal.LogOf(h.Ledger).Seal(h.t.Context(), h.key, seal.Options{Full: true})
	if len(made) > 0 || err != nil {
		h.t.Fatalf("a full run gave %+v, %v", made, err)
	}
	_, err = seal.LogOf(h.Ledger).Audit(h.t.Context(), h.key.Public())
	succeed(h.t, err)
}

func TestHourlyRunsCopyAllThatAFullRunWould(t *testing.T) {
	deployer := story.Pipeline("deployer", "ASIADEPLOYER")
	anyone := func(_, _ string) bool { return true }
	for name, alter := range map[string]func(*hourly){
		"a decision": func(h *hourly) {
			_, _, err := h.Ledger.Decide(h.t.Context(), h.Findings()[0].ID, finding.Decision{Verb: finding.Close, By: "mei", Reason: "intended"}, anyone)
			succeed(h.t, err)
		},
		"a withdrawal": func(h *hourly) {
			h.Configure(story.Configuration + `automation: [{name: all, roles: ["arn:aws:iam::*:role/deployer"]}]`)
			_, err := h.Reclassify(h.t.Context(), time.Time{}, func(int) {})
			succeed(h.t, err)
			if left := h.Findings(); len(left) > 0 {
				h.t.Fatalf("not withdrawn: %+v", left[0])
			}
		},
		"an apply that closes it": func(h *hourly) {
			h.Play(story.Pipeline("infra-apply", "ASIAINFRA").Retain(h.Clock, "audit", 30))
		},
		"details, which wait a day": func(h *hourly) {
			h.Play(deployer.Retain(h.Clock, "audit", 3))
			h.settle()
			h.Clock = h.Clock.Add(24 * time.Hour)
		},
	} {
		t.Run(name, func(t *testing.T) {
			storetest.Each(t, func(t *testing.T, db store.Store) {
				h := &hourly{Stage: story.New(t, db), t: t, key: sealingKey(t)}
				h.Clock = story.At(15)
				h.Save("network", story.At(0), story.Logs("audit", "audit", 30))
				h.seal()
				h.Play(deployer.Retain(story.At(10), "audit", 1))
				h.settle()
				alter(h)
				h.seal()
				if copies := sealedFindings(t, h.Ledger); len(copies) != 2 {
					t.Errorf("there are %d copies, want one from before and one from after", len(copies))
				}
				h.Clock = h.Clock.Add(24 * time.Hour)
				h.seal()
				h.wantNothingLeft()
			})
		})
	}
}

func TestChangesOfOneMinuteShareMarkersAndComeBackInOrder(t *testing.T) {
	db := counting.New(storetest.SQLite(t))
	h := &hourly{Stage: story.New(t, db), t: t, key: sealingKey(t)}
	h.Clock = story.At(15)
	h.seal()
	const seals, each = 3, 120
	for n := range seals {
		var records []*cloudtrail.Record
		for i := range each {
			records = append(records, story.Pipeline("apps-apply", "ASIAAPPS").Retain(story.At(10).Add(time.Duration(i/2)*time.Second), fmt.Sprint("logs-", n, "-", i), 1))
		}
		h.Play(records...)
		if written := db.During(h.seal).Written; written > 5 {
			t.Errorf("sealing %d changes wrote %d items, want two markers, the seal, and its place twice", each, written)
		}
	}
	var orders []string
	for e, err := range seal.LogOf(h.Ledger).SealedEntries(t.Context(), "", "") {
		succeed(t, err)
		orders = append(orders, e.Order)
	}
	if len(orders) != seals*each || !slices.IsSorted(orders) {
		t.Errorf("got %d entries, want %d in order", len(orders), seals*each)
	}
	h.wantNothingLeft()
}

func TestARunRefusesAChainThatDoesNotFollowFromTheKeptSeal(t *testing.T) {
	db := storetest.SQLite(t)
	h := &hourly{Stage: story.New(t, db), t: t, key: sealingKey(t)}
	var kept []*seal.Signed
	for n := range 3 {
		retain(h.Stage, float64(n), fmt.Sprint("logs-", n))
		h.seal()
		kept = append(kept, h.kept)
	}
	last := items(t, db, store.Query{Partition: "seal", From: "0000000003"})
	for _, c := range []struct {
		kept           *seal.Signed
		from, to, want string
	}{
		{kept[2], "", "", "history was cut short"},
		{kept[2], `"count":1`, `"count":2`, "seal 3 was altered"},
		{kept[1], `"count":1`, `"count":2`, "seal 3 was altered"},
	} {
		alter(t, db, last, c.from, c.to)
		_, err := seal.LogOf(h.Ledger).Seal(t.Context(), h.key, seal.Options{Earlier: c.kept})
		failWith(t, err, c.want)
	}
}

func TestAuditCatchesATimelyChangeThatWasHidden(t *testing.T) {
	db := storetest.SQLite(t)
	h := &hourly{Stage: story.New(t, db), t: t, key: sealingKey(t)}
	h.Clock = story.At(-90)
	retain(h.Stage, -200, "earlier")
	h.seal()
	h.Clock = story.At(11)
	const group = "sg-0123456789abcdef0"
	h.Save("network", story.At(0), story.Group("web", group))
	h.Play(story.Pipeline("infra-apply", "ASIAINFRA").OpenPort(story.At(10), group, 443))
	revision := items(t, db, store.Query{Index: store.ByRecording, Partition: ledger.Timely})[0]
	entry := items(t, db, store.Prefixed("resource#"+group+"#0", "e#"))[0]
	put := func(w store.Write) { succeed(t, store.PutAll(t.Context(), db, w)) }

	put(store.Remove(entry.Key)) // as it is until its writer has finished
	wantAudited(t, h.Ledger, h.key, 1, 1)
	put(store.Write{Item: entry})
	h.settle()
	h.wantNothingLeft()

	unlisted, moved := revision, revision
	unlisted.Indexed = nil
	moved.Indexed.Set(store.ByRecording, store.At(ledger.Timely, store.Stamp(story.At(-9000))))
	for want, tampered := range map[string][]store.Write{
		"does not list it": {{Item: unlisted}, {Item: moved}},
		"was edited":       {store.Remove(entry.Key)},
		"was deleted":      {store.Remove(revision.Key)},
	} {
		for _, w := range tampered {
			put(w)
			_, err := seal.LogOf(h.Ledger).Audit(t.Context(), h.key.Public())
			failWith(t, err, want)
			put(store.Write{Item: revision})
			put(store.Write{Item: entry})
		}
	}
}
