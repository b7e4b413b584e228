package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/drift"
	"github.com/driftledger/driftledger/internal/drift/ownership"
	"github.com/driftledger/driftledger/internal/drift/tenure"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/source/statesource"
)

// Index takes in a state version, and amends the changes that it bears on. Versions may come in any order.
// It fails with ledger.ErrConflict while another writer is indexing the same state.
func (in *Ingester) Index(ctx context.Context, v statesource.Version) (Tally, error) {
	// CloudTrail's times are whole seconds, and so are S3's.
	v.Time = v.Time.UTC().Truncate(time.Second)
	tally, err := in.batch(ctx, func(w *work) error {
		state := drift.State{Name: v.Name, Location: cmp.Or(v.Place, v.Location), Owner: v.Owner, Pipelines: v.Pipeline}
		indexing, err := w.ledger.BeginIndexing(ctx, state, v.Time)
		if err != nil {
			return err
		}
		err = w.index(ctx, indexing, v)
		if err != nil && !w.ledger.Exclusive() {
			return errors.Join(err, indexing.Abandon(context.WithoutCancel(ctx)))
		}
		return err
	})
	if err != nil {
		return tally, fmt.Errorf("index state %s: %w", v.Name, err)
	}
	return tally, nil
}

// Retire ends a state's claims as of now, because it was deleted or is no longer configured.
// Earlier changes keep their addresses.
func (in *Ingester) Retire(ctx context.Context, name string) (Tally, error) {
	state, known, err := in.Ledger.State(ctx, name)
	if err != nil || !known {
		return Tally{}, err
	}
	last, _, err := in.Ledger.LatestVersion(ctx, name)
	if err != nil || last.Instances == 0 {
		return Tally{}, err
	}
	source := statesource.Source{State: config.State{Name: name, Owner: state.Owner, Pipeline: state.Pipelines}, Location: state.Location}
	return in.Index(ctx, statesource.Version{Source: source, Time: in.Now(), Serial: last.Serial})
}

func (w *work) index(ctx context.Context, indexing *ledger.Indexing, v statesource.Version) error {
	version := ledger.StateVersion{Time: v.Time, Serial: v.Serial, Lineage: v.Lineage, Digest: ledger.ClaimsDigest(v.Claims), Instances: len(v.Claims)}
	slot, same, err := w.ledger.Slot(ctx, v.Name, v.Time)
	if err != nil {
		return err
	}
	known := same != nil && (same.Serial > version.Serial || same.Digest == version.Digest)
	if known && same.Serial > version.Serial {
		version = *same
	}
	var alterations []ledger.Alteration
	if !known || indexing.Recovering() {
		tenures, err := w.ledger.TenuresOf(ctx, v.Name)
		if err != nil {
			return err
		}
		for old, claim := range pairs(v, tenures) {
			a := ledger.Alteration{Old: *old, New: *old}
			if !known {
				a.New = old.With(slot, claim)
			}
			if indexing.Undone(*old) && len(a.New.Spans) > 0 {
				a.Old.Spans = nil
			}
			if !a.New.Equal(a.Old) {
				alterations = append(alterations, a)
			}
		}
	}

	horizon, err := w.ledger.Horizon(ctx) // before the writes, which it would have to wait for
	if err != nil {
		return err
	}
	stirs, err := indexing.File(ctx, alterations, slot)
	if err != nil {
		return err
	}
	if err := w.stir(ctx, ledger.ByStateVersion, horizon.Within(stirs), nil); err != nil {
		return err
	}
	if err := w.drain(ctx); err != nil {
		return err
	}
	return indexing.Finish(ctx, version)
}

// pairs gives the tenure of every address that a state has had, with the version's claim on it, if any.
func pairs(v statesource.Version, tenures map[string]tenure.Tenure) iter.Seq2[*tenure.Tenure, *ownership.Claim] {
	return func(yield func(*tenure.Tenure, *ownership.Claim) bool) {
		for i := range v.Claims {
			address := v.Claims[i].Address
			old := tenure.Tenure{State: v.Name, Address: address, Spans: tenures[address].Spans}
			if delete(tenures, address); !yield(&old, &v.Claims[i]) {
				return
			}
		}
		for _, old := range tenures {
			if !yield(&old, nil) {
				return
			}
		}
	}
}
