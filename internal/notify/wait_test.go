package notify_test

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/driftledger/driftledger/internal/notify"
)

func TestWaitOut(t *testing.T) {
	for name, c := range map[string]struct {
		fault           notify.Fault
		after, deadline time.Duration
		failures, calls int
	}{
		"a short limit":    {notify.Throttled, 30 * time.Second, time.Hour, 2, 3},
		"a long one":       {notify.Throttled, 10 * time.Minute, time.Hour, 1, 1},
		"one with no end":  {notify.Throttled, time.Second, time.Hour, 100, 6},
		"no time to call":  {notify.Throttled, 30 * time.Second, 35 * time.Second, 1, 1},
		"it may have gone": {notify.Uncertain, 0, time.Hour, 1, 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), c.deadline)
			defer cancel()
			calls, start := 0, time.Now()
			err := notify.WaitOut(ctx, func() error {
				if calls++; calls > c.failures {
					return nil
				}
				return fmt.Errorf("wrapped: %w", &notify.Error{Fault: c.fault, RetryAfter: c.after})
			})
			if took := time.Since(start); calls != c.calls || took != time.Duration(calls-1)*c.after || (err == nil) != (calls > c.failures) {
				t.Errorf("%s: %d calls in %s: %v", name, calls, took, err)
			}
		})
	}
}
