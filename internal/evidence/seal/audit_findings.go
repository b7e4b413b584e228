package seal

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/driftledger/driftledger/internal/base/parallel"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ingest"
	"github.com/driftledger/driftledger/internal/store"
)

// findings checks that each finding is as last sealed, or else is what its history now gives.
func (a *auditor) findings(ctx context.Context, c chain) error {
	all, err := a.track(ctx, c)
	if err != nil {
		return err
	}
	for _, t := range all {
		if t.listed != (likeness{}) {
			a.found.Findings++
		}
	}
	if err := a.patiently(ctx, func() error { return a.evidence(ctx, all) }); err != nil {
		return err
	}
	doubted := all.doubts(func(t *tracked) bool { return t.listed != t.sealed })
	subjects := slices.Collect(maps.Keys(doubted))
	busy, err := parallel.Map(ctx, subjects, func(ctx context.Context, subject finding.Subject) (busy bool, err error) {
		err = a.patiently(ctx, func() (err error) {
			busy, err = a.checkHistory(ctx, all, subject, doubted[subject])
			return err
		})
		return busy, err
	})
	for i := range busy {
		if busy[i] {
			a.found.Waiting += len(doubted[subjects[i]].ids)
		}
	}
	return err
}

// evidence checks that the ledger has the plans, readings and state versions that findings were sealed with.
func (a *auditor) evidence(ctx context.Context, all tracking) error {
	var sealed []Evidence
	for _, t := range all {
		sealed = append(sealed, t.last.Evidence...)
	}
	reader := &evidenceReader{ledger: a.ledger}
	return parallel.Each(ctx, len(sealed), func(ctx context.Context, i int) error { return reader.check(ctx, sealed[i]) })
}

// checkHistory checks one resource's doubted findings, unless a writer is busy with them.
func (a *auditor) checkHistory(ctx context.Context, all tracking, subject finding.Subject, d doubt) (busy bool, err error) {
	found, err := a.ledger.Rederive(ctx, subject, d.from)
	if err != nil || found.Busy {
		return found.Busy, err
	}
	if err := a.ledger.CheckHistory(ctx, subject, d.from); err != nil {
		return false, err
	}
	for _, id := range d.ids {
		t, stored, derived := all[id], found.Stored[id], found.Derived[id]
		erased, err := a.erased(ctx, t)
		switch {
		case err != nil:
			return false, err
		case erased:
			return false, fmt.Errorf("finding %s is sealed, and its history was deleted from the ledger", id)
		case found.Frozen && t.last.Seq > 0 && likenessOf(findingOf(stored)).outcome != t.sealed.outcome:
			return false, fmt.Errorf("finding %s was edited or deleted: it is not as it was sealed", id)
		case stored == nil && derived != nil:
			return false, lagging{fmt.Errorf("finding %s was deleted from the ledger", id)}
		case !follows(stored, derived, a.ledger.Now()):
			return false, lagging{fmt.Errorf("finding %s was edited: it is neither as it was sealed, nor what its changes, decisions, states and plans give", id)}
		case t.listed == (likeness{}) && likenessOf(findingOf(stored)) == t.sealed && t.last.RecordedAt.Before(a.ledger.Now().Add(-sealOverlap)):
			return false, fmt.Errorf("finding %s is sealed, and the ledger does not list it", id)
		}
	}
	return false, nil
}

// dispositions checks that the decision in force on each unmanaged resource is the last that was kept, as those are what is sealed.
func (a *auditor) dispositions(ctx context.Context) error {
	inForce, err := coverage.Dispositions(ctx, a.ledger.Store)
	if err != nil {
		return err
	}
	kept, err := store.Values[*coverage.Disposition](ctx, a.ledger.Store, coverage.DispositionsQuery())
	if err != nil {
		return fmt.Errorf("read the decisions on unmanaged resources: %w", err)
	}
	last := map[string]*coverage.Disposition{}
	for _, d := range kept {
		last[d.ARN] = d
	}
	for _, arn := range slices.Concat(slices.Sorted(maps.Keys(inForce)), slices.Sorted(maps.Keys(last))) {
		if !bytes.Equal(store.Encode(inForce[arn]), store.Encode(last[arn])) {
			return lagging{fmt.Errorf("the decision on unmanaged resource %s was edited, added or deleted: it is not the last that was recorded", arn)}
		}
	}
	return nil
}

// configurations checks that the ledger has each one that a sealed entry names. The hash in the entry binds its meaning.
func (a *auditor) configurations(ctx context.Context) error {
	for _, hash := range slices.Sorted(maps.Keys(a.used)) {
		text, found, err := ingest.Configuration(ctx, a.ledger, hash)
		if err != nil {
			return err
		}
		if !found {
			return fmt.Errorf("configuration %s was deleted from the ledger: a sealed verdict or decision was reached under it", hash)
		}
		if cfg, err := config.Parse(hash, text); err != nil || cfg.Hash != hash {
			return fmt.Errorf("configuration %s was edited: its text no longer has that hash", hash)
		}
	}
	return nil
}
