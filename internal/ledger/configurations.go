package ledger

import (
	"context"

	"github.com/driftledger/driftledger/internal/store"
)

func configurationKey(hash string) store.Key {
	return store.At(store.Join("configuration", hash), "text")
}

// Configuration gives the text of a configuration that verdicts were reached under, by the hash that they carry.
func (l *Ledger) Configuration(ctx context.Context, hash string) (text []byte, found bool, err error) {
	kept, err := store.Read[string](ctx, l.Store, configurationKey(hash))
	return []byte(kept.Value), kept.Version > 0, err
}

// LastConfiguration gives the hash that the latest verdict carries, or "" if there is none. It reads an index that may lag.
func (l *Ledger) LastConfiguration(ctx context.Context) (string, error) {
	last, err := store.Values[*Revision](ctx, l.Store, store.Query{Index: store.ByRecording, Partition: "change", Descending: true, Limit: 1})
	if len(last) == 0 {
		return "", err
	}
	return last[0].Change.ConfigHash, nil
}

// KeepConfiguration stores a configuration's text. Of several that mean the same, the first stays.
func (l *Ledger) KeepConfiguration(ctx context.Context, hash, text string) error {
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
