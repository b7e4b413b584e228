package ingest

import (
	"context"
	"time"

	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
)

const (
	// recentVerdicts is how far back a change of configuration amends verdicts by itself.
	recentVerdicts = 7 * 24 * time.Hour
	// rollout is how long other writers may go on with the configuration that they had.
	rollout = 10 * time.Minute
)

// reconfiguring is how far the ledger has been brought into line with a configuration.
type reconfiguring struct {
	Hash      string    `json:"hash"`
	NoticedAt time.Time `json:"noticed_at,omitzero"`
	// From is the time of the first change that has yet to be judged again. It is zero once there is none.
	From time.Time `json:"from,omitzero"`
}

func reconfiguringKey() store.Key { return store.At("%judged", "configuration") }

// Settle does what no one record or state sets off. It brings recent verdicts and open findings into line with a configuration
// that has changed, and opens a finding for each resource that has left every state undeleted. It begins no more work once
// stop has ended, and the next call carries on. afterScan means that old records may just have been read.
func (in *Ingester) Settle(ctx, stop context.Context, afterScan bool) (Tally, error) {
	total, err := in.reconfigure(ctx, stop)
	if err != nil {
		return total, err
	}
	tally, err := in.batch(ctx, func(w *work) error { return w.checkDrops(ctx, stop, afterScan) })
	total.Add(tally)
	return total, err
}

func (in *Ingester) reconfigure(ctx, stop context.Context) (total Tally, err error) {
	progress, err := in.progressUnderConfiguration(ctx)
	if err != nil || progress.From.IsZero() {
		return total, err
	}
	began := in.Now().UTC()
	step := func(next time.Time, do func(*work) error) error {
		tally, err := in.batch(ctx, func(w *work) error {
			if err := do(w); err != nil {
				return err
			}
			progress.From = next
			return store.PutAll(ctx, w.ledger.Store, store.Set(reconfiguringKey(), progress))
		})
		total.Add(tally)
		return err
	}
	for changes, err := range stream.Pages(in.Ledger.ListedSince(ctx, progress.From), roundSize) {
		if err != nil || stop.Err() != nil {
			return total, err
		}
		err = step(changes[len(changes)-1].Time, func(w *work) error {
			for _, c := range changes {
				w.enqueue(c.Key, ledger.ByConfiguration)
			}
			return w.drain(ctx)
		})
		if err != nil {
			return total, err
		}
	}
	// Until every writer has the configuration, what they store is looked at again.
	var next time.Time
	if began.Before(progress.NoticedAt.Add(rollout)) {
		next = progress.NoticedAt.Add(-time.Hour)
	}
	err = step(next, func(w *work) error {
		if err := w.endWaits(ctx); err != nil {
			return err
		}
		return w.reassign(ctx, "")
	})
	return total, err
}

// progressUnderConfiguration starts afresh if the ledger was last settled under another.
func (in *Ingester) progressUnderConfiguration(ctx context.Context) (reconfiguring, error) {
	stored, err := store.Read[reconfiguring](ctx, in.Ledger.Store, reconfiguringKey())
	switch {
	case err != nil || stored.Value.Hash == in.Config.Hash:
		return stored.Value, err
	case in.Config.Blank && stored.Version > 0: // more likely lost than meant
		return reconfiguring{}, nil
	}
	progress := reconfiguring{Hash: in.Config.Hash}
	if stored.Version > 0 {
		progress.NoticedAt = in.Now().UTC()
		progress.From = progress.NoticedAt.Add(-recentVerdicts)
	}
	return progress, store.PutAll(ctx, in.Ledger.Store, store.Set(stored.Key, progress))
}
