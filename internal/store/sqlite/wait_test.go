package sqlite_test

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/store/sqlite"
)

func TestAWriterSaysThatItWaits(t *testing.T) {
	path, told := filepath.Join(t.TempDir(), "ledger.db"), make(chan struct{})
	first, err := sqlite.Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	second, err := sqlite.Open(t.Context(), path, sqlite.OnWait(func() { close(told) }))
	if err != nil {
		t.Fatal(err)
	}
	written := make(chan error)
	err = first.Batch(t.Context(), func(store.Store) error {
		go func() { written <- second.Batch(t.Context(), func(store.Store) error { return nil }) }()
		<-told
		return nil
	})
	if err := errors.Join(err, <-written, first.Close(), second.Close()); err != nil {
		t.Fatal(err)
	}
}
