package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"
	"time"

	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/ledger"
)

// Index takes in a state version, and amends the changes that it bears on. Versions may come in any order.
// It fails with store.ErrConflict while another writer is indexing the same state.
func (in *Ingester) Index(ctx context.Context, v tenure.Version) (Tally, error) {
	// CloudTrail's times are whole seconds, and so are S3's.
	v.Time = v.Time.UTC().Truncate(time.Second)
	tally, err := in.batch(ctx, func(w *work) error {
		if err := w.ledger.ClearUnread(ctx, v.Name); err != nil {
			return err
		}
		times, err := w.place(ctx, v)
		if err != nil || len(times) == 0 {
			return err
		}
		for _, at := range times {
			v.Time = at
			if err := w.indexAt(ctx, v); err != nil {
				return err
			}
		}
		if w.postponed {
			if err := w.endWaits(ctx); err != nil {
				return err
			}
		}
		return keepLines(ctx, w.ledger, v.Name, v.Lines)
	})
	if err != nil {
		return tally, fmt.Errorf("index state %s: %w", v.Name, err)
	}
	return tally, nil
}

// Retire ends the claims of a state that was deleted, as of now. Earlier changes keep their addresses.
func (in *Ingester) Retire(ctx context.Context, name string) (Tally, error) {
	return in.retire(ctx, name, tenure.Version{Time: in.Now()})
}

// Unwatch is Retire for a state that may still exist, so that none of its resources becomes an unmanaged finding.
func (in *Ingester) Unwatch(ctx context.Context, name string, at time.Time) (Tally, error) {
	return in.retire(ctx, name, tenure.Version{Time: at, Unwatched: true})
}

func (in *Ingester) retire(ctx context.Context, name string, empty tenure.Version) (Tally, error) {
	state, known, err := in.Ledger.State(ctx, name)
	if err != nil || !known {
		return Tally{}, err
	}
	last, _, err := in.Ledger.LatestVersion(ctx, name)
	if err != nil || last.Instances == 0 {
		return Tally{}, err
	}
	empty.Source = tenure.Source{State: config.State{Name: name, Owner: state.Owner, Pipeline: state.Pipelines}, Location: state.Location}
	empty.Serial = last.Serial
	return in.Index(ctx, empty)
}

// place gives the times at which a version is to be indexed. Within one lineage the serial gives the order,
// whatever the times say: a copy of an earlier version adds nothing, and one that was indexed is overwritten.
func (w *work) place(ctx context.Context, v tenure.Version) ([]time.Time, error) {
	var times []time.Time
	for at := v.Time; ; {
		_, near, err := w.ledger.Slot(ctx, v.Name, at)
		sameLineage := func(other *ledger.StateVersion) bool {
			return other != nil && v.Lineage != "" && other.Lineage == v.Lineage
		}
		if err != nil || sameLineage(near.Previous) && near.Previous.Serial > v.Serial {
			return times, err
		}
		times = append(times, at)
		if !sameLineage(near.Next) || near.Next.Serial >= v.Serial {
			return times, nil
		}
		at = near.Next.Time
	}
}

func (w *work) indexAt(ctx context.Context, v tenure.Version) error {
	state := judge.State{Name: v.Name, Location: cmp.Or(v.Place, v.Location), Owner: v.Owner, Pipelines: v.Pipeline}
	indexing, err := w.ledger.BeginIndexing(ctx, state, v.Time)
	if err != nil {
		return err
	}
	if err := w.index(ctx, indexing, v); err != nil {
		return errors.Join(err, indexing.Abandon(context.WithoutCancel(ctx)))
	}
	return nil
}

func (w *work) index(ctx context.Context, indexing *ledger.Indexing, v tenure.Version) error {
	version := ledger.StateVersion{
		Time: v.Time, Serial: v.Serial, Lineage: v.Lineage, Digest: ledger.ClaimsDigest(v.Claims), Instances: len(v.Claims), Code: v.Unapplied,
		Provider: v.Provider,
	}
	slot, near, err := w.ledger.Slot(ctx, v.Name, v.Time)
	if err != nil {
		return err
	}
	same := near.Same
	known := same != nil && (same.Serial > version.Serial || same.Digest == version.Digest)
	if known && same.Serial > version.Serial {
		version = *same
	}
	slot.Indexed = same != nil && same.Serial == version.Serial
	var altered []ledger.TenureChange
	if !known || indexing.Recovering() {
		tenures, err := w.ledger.TenuresOf(ctx, v.Name)
		if err != nil {
			return err
		}
		for old, claim := range withClaims(v, tenures) {
			a := ledger.TenureChange{Old: *old, New: *old}
			if !known {
				a.New = old.With(slot, claim)
			}
			if indexing.MayBeUnfinished(*old) && len(a.New.Spans) > 0 {
				a.Old.Spans = nil
			}
			if !a.New.Equal(a.Old) {
				altered = append(altered, a)
			}
		}
	}

	if !v.Unwatched {
		if err := w.noteDrops(ctx, altered, slot); err != nil {
			return err
		}
	}
	since, err := indexing.File(ctx, altered, slot)
	if err != nil {
		return err
	}
	names := make(map[string]time.Time, len(since))
	for key, from := range since {
		keepEarliest(names, key.Name, from)
	}
	if err := w.revisitNamed(ctx, ledger.ByStateVersion, names); err != nil {
		return err
	}
	if indexing.MayHaveNewPipelines() {
		if err := w.revisitRecent(ctx, v.Claims); err != nil {
			return err
		}
	}
	if err := w.drain(ctx); err != nil {
		return err
	}
	if len(since) > 0 {
		if err := w.refold(ctx, indexing, v.Name, slot, altered); err != nil {
			return err
		}
	}
	if indexing.MayHaveNewOwner() {
		if err := w.reassign(ctx, v.Name); err != nil {
			return err
		}
	}
	receipt, err := indexing.Finish(ctx, version)
	w.tally.receive(receipt)
	return err
}

// revisitRecent queues those changes to some claims' resources that a change of configuration amends.
func (w *work) revisitRecent(ctx context.Context, claims []ownership.Claim) error {
	names, since := map[string]time.Time{}, w.now().Add(-recentVerdicts)
	for i := range claims {
		for _, key := range claims[i].Keys() {
			names[key.Name] = since
		}
	}
	return w.revisitNamed(ctx, ledger.ByConfiguration, names)
}

// refold brings up to date what was worked out from claims that have changed.
func (w *work) refold(ctx context.Context, indexing *ledger.Indexing, state string, slot tenure.Slot, altered []ledger.TenureChange) error {
	receipt, err := indexing.UpdateFollowers(ctx)
	w.tally.receive(receipt)
	if err != nil {
		return err
	}
	from := slot.Time
	if slot.Previous.IsZero() { // the first version also covers the past
		from = time.Time{}
	}
	// The lease keeps them as they are, so one read serves every plan.
	tenures := sync.OnceValues(func() (map[string]tenure.Tenure, error) { return w.ledger.TenuresOf(ctx, state) })
	plans, err := w.ledger.Plans().Since(ctx, state, from)
	for _, p := range plans {
		if err == nil {
			err = w.takeStoredPlan(ctx, p, altered, tenures)
		}
	}
	return err
}

// withClaims gives the tenure of every address that a state has had, with the version's claim on it, if any.
func withClaims(v tenure.Version, tenures map[string]tenure.Tenure) iter.Seq2[*tenure.Tenure, *ownership.Claim] {
	return func(yield func(*tenure.Tenure, *ownership.Claim) bool) {
		for i := range v.Claims {
			address := v.Claims[i].Address
			old := tenure.Tenure{State: v.Name, Address: address, Spans: tenures[address].Spans}
			delete(tenures, address)
			if !yield(&old, &v.Claims[i]) {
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
