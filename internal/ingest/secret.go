package ingest

import (
	"context"
	"fmt"
	"time"

	"github.com/driftledger/driftledger/internal/deployment"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
)

// emptyFor is how long after it was last found empty a secret may still have been so: two turns of the job that looks.
const emptyFor = 10 * time.Minute

func emptySecrets(l *ledger.Ledger) store.Table[time.Time] {
	return store.Table[time.Time]{Store: l.Store, Partition: "%secret"}
}

// NoteEmptySecret keeps that one of the deployment's secrets has no value yet, so that giving it one is not taken for tampering.
func NoteEmptySecret(ctx context.Context, l *ledger.Ledger, secret deployment.Secret) error {
	if err := emptySecrets(l).Put(ctx, string(secret), l.Now().UTC()); err != nil {
		return fmt.Errorf("note that the %s secret is empty: %w", secret, err)
	}
	return nil
}

// markFirstSecret counts the call that gives such a secret its first value as part of installing the deployment.
func (w *work) markFirstSecret(ctx context.Context, jobs []*job) error {
	for _, j := range jobs {
		o := j.observation
		secret := w.self.SecretFilledBy(o.Record)
		if !o.Guarded || secret == "" {
			continue
		}
		empty, err := emptySecrets(w.ledger).Get(ctx, string(secret))
		if err != nil {
			return fmt.Errorf("read when the %s secret was empty: %w", secret, err)
		}
		o.Installs = o.Installs || o.Record.Time.Before(empty.Add(emptyFor))
	}
	return nil
}
