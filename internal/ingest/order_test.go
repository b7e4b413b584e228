package ingest_test

import (
	"context"
	"errors"
	"iter"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/notify"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/store/sqlite"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

// A step gives the ledger one fact.
type step func(context.Context, *story.Stage) error

// randomWeek makes facts that bear on each other: records, sessions and state versions, all on a few resources.
func randomWeek(seed uint64, records int) []step {
	rng := rand.New(rand.NewPCG(seed, 0))
	var steps []step
	for _, r := range randomRecords(rng, records) {
		steps = append(steps, func(ctx context.Context, s *story.Stage) error {
			_, err := s.Record(ctx, []*cloudtrail.Record{r})
			return err
		})
	}
	return append(steps, randomVersions(rng)...)
}

// randomRecords gives a person's borrowing of a pipeline's role, and then n changes.
func randomRecords(rng *rand.Rand, n int) []*cloudtrail.Record {
	borrowed := story.Pipeline("infra-apply", "ASIABORROWED")
	borrowed.Agent = "aws-cli/2.15.0"
	callers, names := []story.Caller{dana, lee, infra, apps, borrowed}, []string{"audit", "orders"}
	records := []*cloudtrail.Record{lee.Assume(at(0), borrowed)}
	for range n {
		who, when, name := callers[rng.IntN(len(callers))], at(float64(1+rng.IntN(600))), names[rng.IntN(len(names))]
		records = append(records, []*cloudtrail.Record{
			who.OpenPort(when, web, 22+rng.IntN(2)), who.ClosePort(when, web, 22+rng.IntN(2)), who.Retain(when, name, 1+rng.IntN(3)),
			who.CreateLogs(when, name, []string{"", "payments", "platform"}[rng.IntN(3)]), who.DeleteLogs(when, name),
		}[rng.IntN(5)])
	}
	return records
}

func randomVersions(rng *rand.Rand) (steps []step) {
	for n := range 5 {
		var instances []story.Instance
		for _, instance := range []story.Instance{
			story.Group([]string{"web", "moved"}[rng.IntN(2)], web), story.Logs("audit", "audit", 1+rng.IntN(3)), story.Logs("orders", "orders", 1),
		} {
			if rng.IntN(3) > 0 {
				instances = append(instances, instance)
			}
		}
		state := []string{"network", "network", "shop"}[rng.IntN(3)]
		steps = append(steps, func(ctx context.Context, s *story.Stage) error {
			return store.Contend(ctx, func() error {
				_, err := s.Index(ctx, s.Version(state, at(float64(130*n)), instances...))
				return err
			})
		})
	}
	return steps
}

func shuffled(seed uint64, steps []step) []step {
	mixed := slices.Concat(steps, steps[:len(steps)/3])
	rand.New(rand.NewPCG(seed, 1)).Shuffle(len(mixed), func(i, j int) { mixed[i], mixed[j] = mixed[j], mixed[i] })
	return mixed
}

type outcome struct {
	Changes  []*judge.Change
	Findings []*finding.Finding
	Messages []notify.Text
}

func outcomeOf(t *testing.T, s *story.Stage) outcome {
	t.Helper()
	s.CatchUp()
	messages, err := notify.Preview(t.Context(), s.Ledger, s.Config)
	if err != nil {
		t.Fatal(err)
	}
	// Withdrawn alerts keep a conversation's place in the queue, so only the set of messages is fixed.
	slices.SortFunc(messages, func(a, b notify.Text) int { return slices.Compare(a.Lines, b.Lines) })
	return outcome{s.Changes(ledger.Filter{}), s.Findings(), messages}
}

func inMemory(t testing.TB) store.Store {
	t.Helper()
	store, err := sqlite.Open(t.Context(), ":memory:")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := store.Close(); err != nil {
			t.Error(err)
		}
	})
	return store
}

func oneByOne(t *testing.T, steps []step) outcome {
	t.Helper()
	s := story.New(t, inMemory(t))
	for _, step := range steps {
		if err := step(t.Context(), s); err != nil {
			t.Fatal(err)
		}
	}
	return outcomeOf(t, s)
}

func TestOrderAndRepeatsDoNotMatter(t *testing.T) {
	for seed := range uint64(25) {
		steps := randomWeek(seed, 20)
		want := oneByOne(t, steps)
		if len(want.Findings) == 0 {
			t.Fatalf("seed %d: nothing to compare", seed)
		}
		if diff := cmp.Diff(want, oneByOne(t, shuffled(seed, steps))); diff != "" {
			t.Fatalf("seed %d (-in order +shuffled):\n%s", seed, diff)
		}
	}
}

func TestWhereBatchesEndDoesNotMatter(t *testing.T) {
	for seed := range uint64(25) {
		rng := rand.New(rand.NewPCG(seed, 0))
		records, versions := randomRecords(rng, 20), randomVersions(rng)
		rng.Shuffle(len(records), func(i, j int) { records[i], records[j] = records[j], records[i] })
		inBatchesOf := func(size int) outcome {
			return oneByOne(t, append(slices.Clip(versions), func(ctx context.Context, s *story.Stage) error {
				_, err := s.RecordAll(ctx, slices.Chunk(records, size))
				return err
			}))
		}
		size := 1 + rng.IntN(7)
		if diff := cmp.Diff(inBatchesOf(len(records)), inBatchesOf(size)); diff != "" {
			t.Fatalf("seed %d (-one batch +batches of %d):\n%s", seed, size, diff)
		}
	}
}

func TestALongHistoryInAnyOrder(t *testing.T) {
	steps := randomWeek(1, 400)
	if diff := cmp.Diff(oneByOne(t, steps), oneByOne(t, shuffled(1, steps))); diff != "" {
		t.Fatalf("(-in order +shuffled):\n%s", diff)
	}
}

func TestConcurrentWritersAgree(t *testing.T) {
	steps := randomWeek(7, 20)
	want := oneByOne(t, steps)
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		race(t, s, shuffled(7, steps))
		if diff := cmp.Diff(want, outcomeOf(t, s)); diff != "" {
			t.Fatalf("(-one writer +eight):\n%s", diff)
		}
	})
}

var errKilled = errors.New("killed")

// race runs steps on eight writers. Like a queue, it gives a step again if its writer fails.
func race(t *testing.T, s *story.Stage, steps []step) {
	t.Helper()
	var (
		writers sync.WaitGroup
		next    atomic.Int64
	)
	for range 8 {
		writers.Go(func() {
			for i := next.Add(1); int(i) <= len(steps); i = next.Add(1) {
				err := steps[i-1](t.Context(), s)
				for n := 0; n < 100 && (errors.Is(err, errKilled) || errors.Is(err, store.ErrConflict)); n++ {
					err = steps[i-1](t.Context(), s)
				}
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
}

// remote makes a store act as DynamoDB does, with no transaction round a batch. It counts the
// traffic, and can fail writes after making them.
type remote struct {
	store.Store
	kill            func(writes []store.Write) bool
	requests, bytes atomic.Int64
}

func (r *remote) Batch(_ context.Context, work func(store.Store) error) error { return work(r) }

func (r *remote) Get(ctx context.Context, keys ...store.Key) (map[store.Key]store.Item, error) {
	items, err := r.Store.Get(ctx, keys...)
	r.requests.Add(int64(len(keys)))
	for _, item := range items {
		r.bytes.Add(int64(len(item.Body)))
	}
	return items, err
}

func (r *remote) Query(ctx context.Context, q store.Query) iter.Seq2[store.Item, error] {
	r.requests.Add(1)
	return func(yield func(store.Item, error) bool) {
		for item, err := range r.Store.Query(ctx, q) {
			if r.bytes.Add(int64(len(item.Body))); !yield(item, err) {
				return
			}
		}
	}
}

func (r *remote) Put(ctx context.Context, writes ...store.Write) ([]store.Key, error) {
	conflicts, err := r.Store.Put(ctx, writes...)
	return conflicts, r.wrote(writes, err)
}

func (r *remote) Commit(ctx context.Context, writes ...store.Write) error {
	return r.wrote(writes, r.Store.Commit(ctx, writes...))
}

func (r *remote) wrote(writes []store.Write, err error) error {
	for _, w := range writes {
		r.requests.Add(1)
		r.bytes.Add(int64(len(w.Body)))
	}
	if err == nil && len(writes) > 0 && r.kill != nil && r.kill(writes) {
		return errKilled
	}
	return err
}

func TestWritersKilledAfterAnyWriteLoseNothing(t *testing.T) {
	for seed := range uint64(10) {
		steps := randomWeek(seed, 20)
		var writes atomic.Uint64
		s := story.New(t, &remote{Store: inMemory(t), kill: func([]store.Write) bool {
			n := writes.Add(1)
			return n < 400 && rand.New(rand.NewPCG(seed, n)).IntN(8) == 0
		}})
		race(t, s, shuffled(seed, steps))
		if diff := cmp.Diff(oneByOne(t, steps), outcomeOf(t, s)); diff != "" {
			t.Fatalf("seed %d (-unharmed +killed):\n%s", seed, diff)
		}
	}
}

func TestWorkPerChangeDoesNotGrowWithHistory(t *testing.T) {
	store := &remote{Store: inMemory(t)}
	s := story.New(t, store)
	s.Save("network", at(0), story.Group("web", web))
	cost := func(minute float64) (requests, bytes int64) {
		requests, bytes = store.requests.Load(), store.bytes.Load()
		s.Play(dana.OpenPort(at(minute), web, 22))
		return store.requests.Load() - requests, store.bytes.Load() - bytes
	}
	cost(1)
	requests, bytes := cost(2)
	_, lateBytes := cost(1.5)

	var history []*cloudtrail.Record
	for n := range 3000 {
		history = append(history, dana.OpenPort(at(float64(3+n)), web, 22))
	}
	s.Play(history...)
	if r, b := cost(4000); r != requests || b > bytes+bytes/50 {
		t.Errorf("the second change took %d requests and %d bytes; after 3,000 more, %d and %d", requests, bytes, r, b)
	}
	if _, b := cost(3002.5); b > 10*lateBytes {
		t.Errorf("a change a little late took %d bytes at first; after 3,000 more, %d", lateBytes, b)
	}
	if f := s.Findings()[0]; f.Changes != 3005 || len(f.EventIDs) != 100 {
		t.Errorf("the finding has %d changes and %d event ids", f.Changes, len(f.EventIDs))
	}
}

func TestNoMomentOfIndexingLeavesAMovedResourceUnmanaged(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db store.Store) {
		watched := &remote{Store: db}
		s, reader := story.New(t, watched), story.New(t, &remote{Store: db})
		s.Save("network", at(0), story.Group("web", web))
		seen := map[string]bool{}
		watched.kill = func([]store.Write) bool {
			verdicts, err := reader.Explain(t.Context(), []*cloudtrail.Record{dana.OpenPort(at(20), web, 22)})
			if err != nil {
				t.Fatal(err)
			}
			seen[verdicts[0].Resources[0].Address] = true
			return false
		}
		s.Save("network", at(10), story.Group("moved", web))
		if diff := cmp.Diff(map[string]bool{"aws_security_group.web": true, "aws_security_group.moved": true}, seen); diff != "" {
			t.Errorf("addresses after each write (-want +got):\n%s", diff)
		}
	})
}
