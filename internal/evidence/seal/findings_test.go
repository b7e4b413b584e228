package seal_test

import (
	"bytes"
	"context"
	"iter"
	"slices"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/evidence/seal"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

// testedStory has a finding under an approved exception, an exclusion and a watch. None is sealed.
func testedStory(t *testing.T, db store.Store) *story.Stage {
	t.Helper()
	s := story.New(t, db)
	s.Clock = story.At(15)
	s.Save("network", story.At(0), story.Logs("audit", "audit", 30))
	retain(s, 10, "audit")
	for _, d := range []finding.Decision{
		{Verb: finding.RequestException, By: "mei", Reason: "for the sale", Until: story.At(30 * minutesADay)},
		{Verb: finding.Approve, By: "omar"},
	} {
		_, _, err := s.Ledger.Decide(t.Context(), s.Findings()[0].ID, d, func(_, _ string) bool { return true })
		succeed(t, err)
	}
	exclusion := &coverage.Disposition{ARN: "arn:aws:s3:::drop", Way: coverage.WayExclude, By: "mei", ApprovedBy: "omar", At: s.Clock, Review: story.At(minutesADay)}
	_, _, err := coverage.Dispose(t.Context(), db, exclusion.ARN, func(*coverage.Disposition) (*coverage.Disposition, error) { return exclusion, nil })
	succeed(t, err)
	watch := gap.Watch{By: gap.TrailFiles}
	watch.Account, watch.Region, watch.Day = story.Account, story.Region, story.At(10).Format(time.DateOnly)
	succeed(t, gap.Note(t.Context(), s.Ledger, watch))
	return s
}

// items gives all that some queries select, with their keys in every index.
func items(t *testing.T, db store.Store, queries ...store.Query) (all []store.Item) {
	t.Helper()
	for _, q := range queries {
		listed, err := stream.Collect(db.Query(t.Context(), q))
		succeed(t, err)
		for _, item := range listed {
			whole, err := db.Get(t.Context(), item.Key)
			succeed(t, err)
			all = append(all, whole[item.Key])
		}
	}
	return all
}

// alter replaces text in items, or deletes them if there is none to replace.
func alter(t *testing.T, db store.Store, all []store.Item, from, to string) {
	t.Helper()
	for _, item := range all {
		item.Body = bytes.ReplaceAll(item.Body, []byte(from), []byte(to))
		succeed(t, store.PutAll(t.Context(), db, store.Write{Item: item, Delete: from == ""}))
	}
}

func sealedFindings(t *testing.T, l *ledger.Ledger) (copies []seal.Copy) {
	t.Helper()
	for e, err := range seal.LogOf(l).SealedEntries(t.Context(), "", "") {
		succeed(t, err)
		if e.Kind == seal.Finding {
			c, err := store.Decode[seal.Copy](store.Item{Body: e.Body})
			succeed(t, err)
			copies = append(copies, c)
		}
	}
	return copies
}

var findings = store.Query{Index: store.ByTime, Partition: "finding"}

func TestAuditCatchesWhatAnAuditorTests(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db store.Store) {
		key, s := sealingKey(t), testedStory(t, db)
		wantSealed(t, s.Ledger, key, seal.Options{}, 3)
		var (
			finding       = items(t, db, findings)
			history       = items(t, db, store.Query{Partition: finding[0].Partition})
			decisions     = items(t, db, store.Query{Index: store.ByTime, Partition: "decision"})
			exclusion     = items(t, db, store.Query{Partition: "disposition"})
			inForce       = items(t, db, store.Prefixed("disposition", "latest"))
			configuration = items(t, db, store.Query{Partition: store.Join("configuration", s.Config.Hash)})
			watch         = items(t, db, store.Query{Index: store.ByTime, Partition: gap.Recorded})
			opened        = `"opened_at":"` + story.At(10).Format(time.RFC3339)
		)
		for _, c := range []struct {
			name           string
			items          []store.Item
			from, to, want string
		}{
			{"finding deleted", finding, "", "", "was deleted from the ledger"},
			{"finding backdated", finding, opened, `"opened_at":"2020-01-01T00:00:00Z`, "was edited"},
			{"finding passed off as repaired", finding, `"status":"excepted"`, `"status":"reconciled"`, "was edited"},
			{"approver renamed in the finding", finding, "omar", "lena", "was edited"},
			{"approver renamed throughout", history, "omar", "lena", "was edited"},
			{"history deleted", history, "", "", "was deleted"},
			{"decisions deleted", decisions, "", "", "was deleted"},
			{"exclusion's approver renamed", exclusion, "omar", "lena", "was edited"},
			{"exclusion in force edited", inForce, "omar", "lena", "unmanaged resource"},
			{"exclusion deleted", exclusion, "", "", "was deleted"},
			{"configuration edited", configuration, "role/apps-apply", "role/*", "no longer has that hash"},
			{"configuration deleted", configuration, "", "", "was deleted from the ledger"},
			{"watch deleted", watch, "", "", "was deleted"},
		} {
			t.Run(c.name, func(t *testing.T) {
				alter(t, db, c.items, c.from, c.to)
				_, err := seal.LogOf(s.Ledger).Audit(t.Context(), key.Public())
				alter(t, db, c.items, "restore", "restore")
				failWith(t, err, c.want)
			})
		}
		wantAudited(t, s.Ledger, key, 3, 0)
	})
}

func TestAFindingIsSealedAsItsHistoryGivesIt(t *testing.T) {
	for name, edit := range map[string][2]string{"edited": {"omar", "lena"}, "deleted": {}} {
		t.Run(name, func(t *testing.T) {
			storetest.Each(t, func(t *testing.T, db store.Store) {
				key, s := sealingKey(t), testedStory(t, db)
				alter(t, db, items(t, db, findings), edit[0], edit[1])
				wantSealed(t, s.Ledger, key, seal.Options{}, 3)
				wantSealed(t, s.Ledger, key, seal.Options{Full: true}, 0)
				if copies := sealedFindings(t, s.Ledger); len(copies) != 1 || copies[0].Finding.Exception.ApprovedBy != "omar" {
					t.Errorf("sealed %+v", copies)
				}
				_, err := seal.LogOf(s.Ledger).Audit(t.Context(), key.Public())
				failWith(t, err, "was "+name)
			})
		})
	}
}

func TestAHotFindingIsCopiedOnceADay(t *testing.T) {
	s, key := story.New(t, storetest.SQLite(t)), sealingKey(t)
	for hour := range 30 {
		s.Clock = story.At(float64(60*hour + 15))
		s.Play(story.Console("dana@example.com").Retain(s.Clock.Add(-time.Minute), "audit", hour+1))
		wantSealed(t, s.Ledger, key, seal.Options{}, 1)
	}
	wantAudited(t, s.Ledger, key, 30, 0)
	wantSealed(t, s.Ledger, key, seal.Options{Full: true}, 0)
	var changes []int
	for _, c := range sealedFindings(t, s.Ledger) {
		changes = append(changes, c.Finding.Changes)
	}
	if want := []int{1, 25, 30}; !slices.Equal(changes, want) {
		t.Errorf("the copies have %v changes, want %v", changes, want)
	}
}

// lateList is a store in which the first reading of the list of changes finds it empty.
type lateList struct {
	store.Store
	read *bool
}

func (s lateList) Query(ctx context.Context, q store.Query) iter.Seq2[store.Item, error] {
	if q.Index == store.ByTime && q.Partition == "change" && !*s.read {
		*s.read = true
		return stream.Concat[store.Item]()
	}
	return s.Store.Query(ctx, q)
}

func TestAuditWaitsForAChangeThatWasSealedBeforeItWasListed(t *testing.T) {
	db, key := storetest.SQLite(t), sealingKey(t)
	s := sealedStory(t, db, key)
	_, err := seal.LogOf(ledger.New(lateList{db, new(bool)}, s.Now)).Audit(t.Context(), key.Public())
	failWith(t, err, "does not list it")
	log := seal.LogOf(ledger.New(lateList{db, new(bool)}, s.Now))
	log.Pauses = []time.Duration{0}
	_, err = log.Audit(t.Context(), key.Public())
	succeed(t, err)
}
