package store

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"
)

// Contend repeats an attempt while it loses to other writers, pausing longer each time.
func Contend(ctx context.Context, attempt func() error) error {
	const attempts, longestPause = 40, 200 * time.Millisecond
	pause := 2 * time.Millisecond
	for n := 1; ; n++ {
		if err := attempt(); !errors.Is(err, ErrConflict) || n == attempts {
			return err
		}
		select {
		case <-time.After(rand.N(pause)):
			pause = min(2*pause, longestPause)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
