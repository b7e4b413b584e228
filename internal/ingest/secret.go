package ingest

import (
	"context"
	"fmt"
	"time"

	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
)

// emptyFor is how long after it was last found empty Slack's secret may still have been so: two turns of the job that looks.
const emptyFor = 10 * time.Minute

func emptySecretKey() store.Key { return store.At("%secret", "empty") }

// NoteEmptySecret keeps that the deployment's Slack secret has no value yet, so that giving it one is not taken for tampering.
func NoteEmptySecret(ctx context.Context, l *ledger.Ledger) error {
	if _, err := l.Store.Put(ctx, store.Set(emptySecretKey(), l.Now().UTC())); err != nil {
		return fmt.Errorf("note that Slack's secret is empty: %w", err)
	}
	return nil
}

// markFirstSecret counts the call that gives Slack's secret its first value as part of installing the deployment.
func (w *work) markFirstSecret(ctx context.Context, jobs []*job) error {
	for _, j := range jobs {
		o := j.observation
		if !o.Guarded || !w.self.FillsSlackSecret(o.Record) {
			continue
		}
		empty, err := store.Read[time.Time](ctx, w.ledger.Store, emptySecretKey())
		if err != nil {
			return fmt.Errorf("read when Slack's secret was empty: %w", err)
		}
		o.Installs = o.Installs || o.Record.Time.Before(empty.Value.Add(emptyFor))
	}
	return nil
}
