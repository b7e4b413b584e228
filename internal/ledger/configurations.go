package ledger

import "context"

func configurationKey(hash string) Key { return Key{join("configuration", hash), "text"} }

// Configuration gives the text of a configuration that verdicts were reached under, by the hash that they carry.
func (l *Ledger) Configuration(ctx context.Context, hash string) (text []byte, found bool, err error) {
	kept, err := get[string](ctx, l.store, configurationKey(hash))
	return []byte(kept.value), kept.version > 0, err
}

// LastConfiguration gives the hash that the latest verdict carries, or "" if there is none. It reads an index that may lag.
func (l *Ledger) LastConfiguration(ctx context.Context) (string, error) {
	last, err := values[*Revision](ctx, l.store, Query{Index: ByRecording, Partition: "change", Descending: true, Limit: 1})
	if len(last) == 0 {
		return "", err
	}
	return last[0].Change.ConfigHash, nil
}

// KeepConfiguration stores a configuration's text. Of several that mean the same, the first stays.
func (l *Ledger) KeepConfiguration(ctx context.Context, hash, text string) error {
	// A mark is read in place of the text, which may be large and is asked after by every batch.
	mark := Key{configurationKey(hash).Partition, "kept"}
	if kept, err := get[bool](ctx, l.store, mark); kept.value || err != nil {
		return err
	}
	if _, err := l.store.Put(ctx, stored[string]{key: configurationKey(hash)}.next(text)); err != nil {
		return err
	}
	_, err := l.store.Put(ctx, set(mark, true))
	return err
}
