//go:build unix

package ingest_test

import (
	"fmt"
	"maps"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/testkit/counting"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

// queueBatch is the most records that SQS gives the ingest function at once.
const queueBatch = 10

func processorTime(b *testing.B) time.Duration {
	var used syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &used); err != nil {
		b.Fatal(err)
	}
	return time.Duration(used.Utime.Nano() + used.Stime.Nano())
}

// atTwoSizes measures a load of n changes, and one of ten times as many. What each change asks of
// the store should be the same at both. Its processor time also shows how much of the ledger the caches hold.
func atTwoSizes(b *testing.B, name string, n int, prepare func(n int) func(*testing.B, store.Store)) {
	for _, size := range []int{n, 10 * n} {
		b.Run(fmt.Sprintf("%s/%d", name, size), func(b *testing.B) {
			work := prepare(size)
			start := processorTime(b)
			items := 0
			for b.Loop() {
				db := counting.New(storetest.SQLite(b))
				used := db.During(func() { work(b, db) })
				items += used.Read + used.Written
			}
			b.ReportMetric(float64((processorTime(b)-start).Microseconds())/float64(b.N*size), "cpu-µs/change")
			b.ReportMetric(float64(items)/float64(b.N*size), "items/change")
		})
	}
}

func BenchmarkGrowthOfEdits(b *testing.B) {
	atTwoSizes(b, "newest first from a queue", 3000, func(n int) func(*testing.B, store.Store) {
		records := hotRecords(n)
		slices.Reverse(records)
		return func(b *testing.B, db store.Store) { played(b, db, records, queueBatch).CatchUp() }
	})
	for _, name := range slices.Sorted(maps.Keys(orders)) {
		atTwoSizes(b, name, 30_000, func(n int) func(*testing.B, store.Store) {
			records := hotRecords(n)
			orders[name](records)
			return func(b *testing.B, db store.Store) { played(b, db, records, 2000).CatchUp() }
		})
	}
}

func BenchmarkGrowthOfParts(b *testing.B) {
	for _, c := range []struct {
		name, state string
		caller      story.Caller
	}{
		{"own pipeline", "network", infra},
		{"another pipeline", "shop", infra},
		{"by hand", "network", dana},
	} {
		atTwoSizes(b, c.name, 1000, func(n int) func(*testing.B, store.Store) {
			instances, records := methods(c.caller, n)
			return func(b *testing.B, db store.Store) {
				s := story.New(b, db)
				s.Save(c.state, at(0), instances[:1+n/2]...) // the rest are new in the next version
				for some := range slices.Chunk(records, queueBatch) {
					s.Play(some...)
				}
				s.CatchUp()
				s.Save(c.state, at(20), instances...)
			}
		})
	}
}

func BenchmarkGrowthOfRemovals(b *testing.B) {
	for _, c := range []struct {
		name   string
		caller story.Caller
	}{{"own pipeline", infra}, {"by hand", dana}} {
		atTwoSizes(b, c.name, 1000, func(n int) func(*testing.B, store.Store) {
			instances, records := methods(c.caller, n)
			for _, r := range records {
				r.Name = "DeleteMethod"
			}
			return func(b *testing.B, db store.Store) {
				s := story.New(b, db)
				s.Save("network", at(0), instances...)
				for some := range slices.Chunk(records, queueBatch) {
					s.Play(some...)
				}
				s.CatchUp()
				s.Submit("network", at(15), story.Planned{InState: instances[0]})
				s.Save("network", at(20), instances[0])
			}
		})
	}
}
