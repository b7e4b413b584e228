// Package parallel runs numbered pieces of work side by side.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// workers is enough to hide a remote service's latency, and to keep a small machine's cores busy.
const workers = 16

// Each calls work for 0 to n-1, several at once, and stops at the first error.
func Each(ctx context.Context, n int, work func(ctx context.Context, i int) error) error {
	return eachAtOnce(ctx, workers, n, work)
}

func eachAtOnce(ctx context.Context, atOnce, n int, work func(ctx context.Context, i int) error) error {
	if n == 1 { // as most are, which is not worth waking a thread for
		return work(ctx, 0)
	}
	var next atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for range min(atOnce, n) {
		group.Go(func() error {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				if err := ctx.Err(); err != nil {
					return err
				}
				if err := work(ctx, i); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// Map is Each for work that has a result. It gives those in order.
func Map[In, Out any](ctx context.Context, inputs []In, work func(context.Context, In) (Out, error)) ([]Out, error) {
	return MapAtOnce(ctx, workers, inputs, work)
}

// MapAtOnce is Map with up to so many inputs at work at once.
func MapAtOnce[In, Out any](ctx context.Context, atOnce int, inputs []In, work func(context.Context, In) (Out, error)) ([]Out, error) {
	results := make([]Out, len(inputs))
	err := eachAtOnce(ctx, atOnce, len(inputs), func(ctx context.Context, i int) (err error) {
		results[i], err = work(ctx, inputs[i])
		return err
	})
	return results, err
}

// Compute is Map for work that only computes, and so neither fails nor waits.
func Compute[In, Out any](inputs []In, work func(In) Out) []Out {
	const share = 64 // the fewest inputs that are worth another goroutine
	results := make([]Out, len(inputs))
	atOnce := min(runtime.GOMAXPROCS(0), len(inputs)/share+1)
	var group sync.WaitGroup
	for n := range atOnce {
		group.Go(func() {
			for i := n * len(inputs) / atOnce; i < (n+1)*len(inputs)/atOnce; i++ {
				results[i] = work(inputs[i])
			}
		})
	}
	group.Wait()
	return results
}
