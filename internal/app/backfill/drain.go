package backfill

import (
	"context"
	"fmt"
	"time"

	"github.com/driftledger/driftledger/internal/adapter/aws/queue"
)

const (
	pollEvery = 5 * time.Second
	// settle is how long SQS's counts may lag, and so how long they must stay at zero.
	settle = time.Minute
	// stalledAfter is how long files may wait with none being read.
	stalledAfter = 10 * time.Minute
)

// Drain waits until a queue is empty, and tells advance as it shrinks. It fails if nothing reads the queue.
func Drain(ctx context.Context, measure func(context.Context) (queue.Depth, error), advance func(int64)) error {
	var last int
	occupied, moved := time.Now(), time.Now()
	for ticks := time.Tick(pollEvery); ; {
		depth, err := measure(ctx)
		if err != nil {
			return err
		}
		if depth.Total() > 0 {
			occupied = time.Now()
		}
		if depth.Total() < last || depth.Taken > 0 {
			moved = time.Now()
			advance(int64(max(0, last-depth.Total())))
		}
		last = depth.Total()
		switch {
		case time.Since(occupied) >= settle:
			return nil
		case last > 0 && time.Since(moved) >= stalledAfter:
			return fmt.Errorf("nothing has read the queue for %.0f minutes, and it holds %d: check that the ingest function's mapping is enabled", stalledAfter.Minutes(), last)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ticks:
		}
	}
}
