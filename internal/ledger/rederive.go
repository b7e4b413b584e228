package ledger

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/store"
)

// unwritten is a store that drops what is put in it.
type unwritten struct{ store.Store }

func (unwritten) Put(context.Context, ...store.Write) ([]store.Key, error) { return nil, nil }

// timeless gives a view of the ledger that writes nothing, and in which no exception has yet expired.
func (l *Ledger) timeless() *Ledger {
	view := *l
	view.Store, view.Now = unwritten{l.Store}, func() time.Time { return time.Time{} }
	return &view
}

// Episodes streams every finding, with its review and only its latest event id, and with no regard to the clock.
// It reads an index that may lag.
func (l *Ledger) Episodes(ctx context.Context) iter.Seq2[*finding.Episode, error] {
	view := l.timeless()
	stored := store.StreamValues[*finding.Episode](ctx, l.Store, store.Query{Index: store.ByTime, Partition: everyFinding})
	return stream.Map(stored, func(e *finding.Episode) (*finding.Episode, error) { return e, view.complete(ctx, e) })
}

// WithEvents gives an episode's finding with the ids of its latest changes.
func (l *Ledger) WithEvents(ctx context.Context, e finding.Episode) (*finding.Finding, error) {
	err := l.listEvents(ctx, &e)
	return &e.Finding, err
}

// Rederived holds one resource's findings by id, in the form in which Episodes gives them.
type Rederived struct {
	// Stored is what the ledger has, and Derived what the resource's history, states and plans give.
	Stored, Derived map[string]*finding.Episode
	// Busy means that a writer has yet to finish with the resource, so the two may differ.
	Busy bool
	// Frozen means that the findings are of format 1, whose rules are gone. Derived is then Stored.
	Frozen bool
}

// Rederive works out again, without writing, at least those of a resource's findings that reach past a position.
func (l *Ledger) Rederive(ctx context.Context, subject finding.Subject, from finding.Position) (Rederived, error) {
	l = l.timeless()
	h, err := store.Read[head](ctx, l.Store, headKey(subject))
	if err != nil {
		return Rederived{}, err
	}
	stored, err := store.Values[*finding.Episode](ctx, l.Store, derivedFrom(subject, findingPrefix, ""))
	if err != nil {
		return Rederived{}, err
	}
	r := Rederived{Busy: h.Value.Stale != "", Frozen: h.Version > 0 && h.Value.Format != store.Format}
	r.Stored, err = l.completedByID(ctx, stored)
	if err != nil || r.Frozen {
		r.Derived = r.Stored
		return r, err
	}
	h.Value.Stale = earliest(h.Value.Stale, from)
	fold, _, err := l.replay(ctx, subject, &h.Value, nil, false)
	if err != nil {
		return Rederived{}, err
	}
	r.Derived, err = l.completedByID(ctx, listOf(fold.episodes))
	if err != nil {
		return Rederived{}, err
	}
	after, err := store.Read[head](ctx, l.Store, h.Key)
	r.Busy = r.Busy || after.Version != h.Version
	return r, err
}

func (l *Ledger) completedByID(ctx context.Context, episodes []*finding.Episode) (map[string]*finding.Episode, error) {
	byID := make(map[string]*finding.Episode, len(episodes))
	for _, e := range episodes {
		if err := l.complete(ctx, e); err != nil {
			return nil, err
		}
		byID[e.Finding.ID] = e
	}
	return byID, nil
}

// HasEntry reports whether a history has a stored entry at a position. One that is amended away leaves a pointer there.
func (l *Ledger) HasEntry(ctx context.Context, subject finding.Subject, at finding.Position) (bool, error) {
	found, err := l.Store.Get(ctx, entryKey(subject, at))
	return len(found) > 0, err
}

func (r *Revision) outOfLine() bool {
	return slices.ContainsFunc(r.Change.Resources, func(t judge.Touched) bool { return t.Finding != "" })
}

// OutOfLine gives the places of a revision in its resources' histories, if it puts any of them in a finding.
func (r *Revision) OutOfLine() iter.Seq2[finding.Subject, finding.Position] {
	return func(yield func(finding.Subject, finding.Position) bool) {
		if !r.outOfLine() {
			return
		}
		for _, at := range r.Entries {
			if !yield(at.Subject, at.Position) {
				return
			}
		}
	}
}
