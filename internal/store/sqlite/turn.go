package sqlite

import (
	"context"
	"sync"
)

// turn is the right to use the connection.
type turn interface {
	take(context.Context) error
	release()
}

// longTurn may be held for a whole batch, so a context ends the wait for it.
type longTurn chan struct{}

func (t longTurn) take(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t longTurn) release() { <-t }

// shortTurn is held for a few statements of a batch. It goes to whoever is running: handing it to each waiter
// in order would leave the connection idle until that one had a core.
type shortTurn struct{ mu sync.Mutex }

func (t *shortTurn) take(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	t.mu.Lock()
	return nil
}

func (t *shortTurn) release() { t.mu.Unlock() }
