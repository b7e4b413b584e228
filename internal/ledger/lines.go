package ledger

import (
	"context"
	"maps"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/terraform"
)

// Where a state's blocks are in its code is kept apart from its claims, so that moving a block is no new fact.
func linesKey(state string) store.Key { return store.At(statePartition(state), "lines") }

// KeepLines stores the file and line of each of a state's blocks, as its code was last read.
func (l *Ledger) KeepLines(ctx context.Context, state string, lines map[string]string) error {
	old, err := store.Read[map[string]string](ctx, l.Store, linesKey(state))
	if err != nil || maps.Equal(old.Value, lines) {
		return err
	}
	return store.PutAll(ctx, l.Store, store.Set(old.Key, lines))
}

// LineOf gives the file and line of a resource's block, or "" if that is not known.
func (l *Ledger) LineOf(ctx context.Context, r finding.Resource) (string, error) {
	if r.State == "" {
		return "", nil
	}
	lines, err := store.Read[map[string]string](ctx, l.Store, linesKey(r.State))
	return lines.Value[terraform.Block(r.Address)], err
}
