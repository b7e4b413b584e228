package ingestfn

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/ledger"
)

// maxRemembered bounds the watches that an instance holds.
const maxRemembered = 100_000

// watchKeeper remembers which watches the ledger has, and which places it has heard, so that an instance asks about each only once.
type watchKeeper struct {
	mu    sync.Mutex
	begun bool
	noted map[gap.Watch]bool
	heard gap.Earliest
}

func (k *watchKeeper) begin(ctx context.Context, l *ledger.Ledger) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.begun {
		return nil
	}
	err := gap.Begin(ctx, l)
	k.begun = err == nil
	return err
}

func (k *watchKeeper) note(ctx context.Context, l *ledger.Ledger, watches []gap.Watch) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	watches = slices.DeleteFunc(watches, func(w gap.Watch) bool { return k.noted[w] })
	if err := gap.Note(ctx, l, watches...); err != nil {
		return err
	}
	if k.noted == nil || len(k.noted) >= maxRemembered {
		k.noted = map[gap.Watch]bool{}
	}
	for _, w := range watches {
		k.noted[w] = true
	}
	return nil
}

func (k *watchKeeper) noteHeard(ctx context.Context, l *ledger.Ledger, heard gap.Earliest) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	maps.DeleteFunc(heard, func(p gap.Place, at time.Time) bool {
		noted, ok := k.heard[p]
		return ok && !at.Before(noted)
	})
	if err := gap.NoteHeard(ctx, l.Store, heard); err != nil {
		return err
	}
	if k.heard == nil || len(k.heard) >= maxRemembered {
		k.heard = gap.Earliest{}
	}
	maps.Copy(k.heard, heard)
	return nil
}
