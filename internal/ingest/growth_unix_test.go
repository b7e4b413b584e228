//go:build unix

package ingest_test

import (
	"fmt"
	"maps"
	"slices"
	"syscall"
	"testing"
	"time"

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

// atTwoSizes measures a load of n changes, and one of ten times as many. The processor time for
// each change should be about the same at both.
func atTwoSizes(b *testing.B, name string, n int, prepare func(n int) func(*testing.B)) {
	for _, size := range []int{n, 10 * n} {
		b.Run(fmt.Sprintf("%s/%d", name, size), func(b *testing.B) {
			work := prepare(size)
			start := processorTime(b)
			for b.Loop() {
				work(b)
			}
			b.ReportMetric(float64((processorTime(b)-start).Microseconds())/float64(b.N*size), "cpu-µs/change")
		})
	}
}

func BenchmarkGrowthOfEdits(b *testing.B) {
	atTwoSizes(b, "newest first from a queue", 3000, func(n int) func(*testing.B) {
		records := hotRecords(n)
		slices.Reverse(records)
		return func(b *testing.B) { played(b, storetest.SQLite(b), records, queueBatch).CatchUp() }
	})
	for _, name := range slices.Sorted(maps.Keys(orders)) {
		atTwoSizes(b, name, 30_000, func(n int) func(*testing.B) {
			records := hotRecords(n)
			orders[name](records)
			return func(b *testing.B) { played(b, storetest.SQLite(b), records, 2000).CatchUp() }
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
		atTwoSizes(b, c.name, 1000, func(n int) func(*testing.B) {
			instances, records := methods(c.caller, n)
			return func(b *testing.B) {
				s := story.New(b, storetest.SQLite(b))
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
