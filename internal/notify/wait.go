package notify

import (
	"context"
	"errors"
	"time"
)

const (
	// longestWait is as long as a rate limit lasts: the sink counts calls by the minute.
	longestWait = time.Minute
	// timeToCall is what must be left after a wait. A post that is cut short may be shown twice.
	timeToCall = 10 * time.Second
	maxWaits   = 5
)

// WaitOut does work again after each Retry-After that ends it, and gives its last error. It gives
// up on a wait of over a minute, or one that ctx has no time for, and after five waits.
func WaitOut(ctx context.Context, work func() error) error {
	for waits := 0; ; waits++ {
		err := work()
		failure, ok := errors.AsType[*Error](err)
		if !ok || failure.Fault != Throttled || failure.RetryAfter > longestWait || waits == maxWaits {
			return err
		}
		if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < failure.RetryAfter+timeToCall {
			return err
		}
		if sleep(ctx, failure.RetryAfter) != nil {
			return err
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
