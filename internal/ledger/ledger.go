// Package ledger lays changes, ownership, findings and alerts out in a Store.
package ledger

import (
	"context"
	"time"
)

// Ledger is the record of everything that driftledger knows.
type Ledger struct {
	store  Store
	now    func() time.Time
	claims *claimMemory
}

// New returns the ledger kept in a store.
func New(store Store, now func() time.Time) *Ledger {
	return &Ledger{store: store, now: now, claims: &claimMemory{}}
}

// on gives the same ledger through another view of its store.
func (l *Ledger) on(s Store) *Ledger { return &Ledger{store: s, now: l.now, claims: l.claims} }

// Batch runs work on a view of the ledger that the store may make one transaction. A Batch within it joins it.
func (l *Ledger) Batch(ctx context.Context, work func(*Ledger) error) error {
	if l.Exclusive() {
		return work(l)
	}
	return l.store.Batch(ctx, func(s Store) error {
		view := l.on(s)
		if s.Exclusive() {
			if err := view.checkEdition(ctx); err != nil {
				return err
			}
		}
		return work(view)
	})
}

// Exclusive reports that no other writer can act until the current Batch ends.
func (l *Ledger) Exclusive() bool { return l.store.Exclusive() }
