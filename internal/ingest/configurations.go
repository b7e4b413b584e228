package ingest

import (
	"context"

	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
)

func configurationKey(hash string) store.Key {
	return store.At(store.Join("configuration", hash), "text")
}

// Configuration gives the text of a configuration that verdicts were reached under, by the hash that they carry.
func Configuration(ctx context.Context, l *ledger.Ledger, hash string) (text []byte, found bool, err error) {
	kept, err := store.Read[string](ctx, l.Store, configurationKey(hash))
	return []byte(kept.Value), kept.Version > 0, err
}

// keepConfiguration stores a configuration's text. Of several that mean the same, the first stays.
func keepConfiguration(ctx context.Context, l *ledger.Ledger, hash, text string) error {
	// A mark is read in place of the text, which may be large and is asked after by every batch.
	mark := store.At(configurationKey(hash).Partition, "kept")
	if kept, err := store.Read[bool](ctx, l.Store, mark); kept.Value || err != nil {
		return err
	}
	if _, err := l.Store.Put(ctx, store.Create(configurationKey(hash), text)); err != nil {
		return err
	}
	_, err := l.Store.Put(ctx, store.Set(mark, true))
	return err
}

// KeepConfiguration stores the text of a configuration that a decision is to be checked under.
func KeepConfiguration(ctx context.Context, l *ledger.Ledger, cfg *config.Config) error {
	return keepConfiguration(ctx, l, cfg.Hash, cfg.Text)
}
