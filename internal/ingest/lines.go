package ingest

import (
	"cmp"
	"context"
	"maps"

	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
)

// Where a state's blocks are in its code is kept apart from its claims, so that moving a block is no new fact.
func linesKey(state string) store.Key { return store.At(store.Join("state", state), "lines") }

// keepLines stores where a state's blocks and values are, as its code was last read.
func keepLines(ctx context.Context, l *ledger.Ledger, state string, lines tenure.Lines) error {
	old, err := store.Read[tenure.Lines](ctx, l.Store, linesKey(state))
	if err != nil || maps.Equal(old.Value, lines) {
		return err
	}
	return store.PutAll(ctx, l.Store, store.Set(old.Key, lines))
}

// LineOf gives the file and line of the value that a finding's next step is about, or else of the block. It is "" if neither is known.
func LineOf(ctx context.Context, l *ledger.Ledger, f *finding.Finding) (string, error) {
	if f.Resource.State == "" {
		return "", nil
	}
	lines, err := store.Read[tenure.Lines](ctx, l.Store, linesKey(f.Resource.State))
	return cmp.Or(lines.Value.Of(f.Step.Address, f.Step.Argument, f.Step.Key), lines.Value.Of(f.Resource.Address, "", "")), err
}
