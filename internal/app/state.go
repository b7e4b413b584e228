package app

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/ingest"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
)

// conflictTries is how often a state is offered while another writer has it. The waits come to under a minute.
const conflictTries = 9

// IndexState takes in a version of a state. If another writer is indexing that state, it waits its turn.
func (s Service) IndexState(ctx context.Context, version tenure.Version) (ingest.Tally, error) {
	for try := 1; ; try++ {
		tally, err := s.Ingester().Index(ctx, version)
		if try == conflictTries || !errors.Is(err, store.ErrConflict) {
			return tally, err
		}
		select {
		case <-time.After(rand.N(100 * time.Millisecond << try)):
		case <-ctx.Done():
			return tally, ctx.Err()
		}
	}
}

// RequireState fails if the ledger has never indexed a state of this name. The advice ends the error's text.
func RequireState(ctx context.Context, l *ledger.Ledger, name, advice string) error {
	_, known, err := l.State(ctx, name)
	if known || err != nil {
		return err
	}
	return fmt.Errorf("the ledger has no state named %q%s", name, advice)
}
