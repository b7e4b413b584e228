package ingest

import (
	"context"
	"fmt"

	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
)

// recordReadKey is that of an item that is there once any record has been read. Most records are
// not stored, so without it a quiet estate would look like one whose trail was never read.
func recordReadKey() store.Key { return store.At("records", "read") }

// NoteRecordRead notes that a record has been read, stored or not. Only the first call on a ledger
// writes, but each reads the same item, so a process should call it once.
func NoteRecordRead(ctx context.Context, l *ledger.Ledger) error {
	noted, err := store.Read[bool](ctx, l.Store, recordReadKey())
	if err == nil && !noted.Value {
		_, err = l.Store.Put(ctx, noted.Next(true)) // a conflict is another writer's same note
	}
	if err != nil {
		return fmt.Errorf("note that records were read: %w", err)
	}
	return nil
}

// HasReadRecordOrPlan reports whether the ledger was ever given anything that could show drift.
// Until it has been, a lack of findings means nothing. It writes nothing, and reads indexes that may lag.
func HasReadRecordOrPlan(ctx context.Context, l *ledger.Ledger) (bool, error) {
	noted, err := store.Read[bool](ctx, l.Store, recordReadKey())
	if noted.Value || err != nil {
		return noted.Value, err
	}
	// A ledger of format 1 has changes and no note, as has one whose first scan was interrupted.
	if hash, err := l.LastConfiguration(ctx); hash != "" || err != nil {
		return err == nil, err
	}
	states, err := l.States(ctx)
	if err != nil {
		return false, err
	}
	for _, state := range states {
		planned, err := l.Plans().HasAny(ctx, state.Name)
		if planned || err != nil {
			return err == nil, err
		}
	}
	return false, nil
}
