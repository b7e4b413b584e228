package coverage

import (
	"context"
	"time"

	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
)

type creation struct {
	By string    `json:"by,omitempty"`
	At time.Time `json:"at,omitzero"`
}

// A lifeEvent is a call that created or deleted a resource.
type lifeEvent struct {
	action   target.Action
	position finding.Position
	creation
}

// lives holds the events of each resource, in any order.
type lives map[identity][]lifeEvent

func (all lives) addChange(c *judge.Change, key string) {
	if c.Effect == effect.Failed || c.Action != target.Create && c.Action != target.Delete {
		return
	}
	for _, t := range c.Resources {
		if id := identityOf(t.Resource); id.name != "" {
			all[id] = append(all[id], lifeEvent{c.Action, finding.PositionOf(c.Time, key), creation{c.Actor.Name, c.Time}})
		}
	}
}

// A lifeNote says who made a resource. Some creates are repeated as updates, so the first since its last deletion counts.
type lifeNote struct {
	Creation creation `json:"creation,omitzero"`
	// First and Last are the positions of the creates since Deleted. They are empty if there is none.
	First   finding.Position `json:"first,omitempty"`
	Last    finding.Position `json:"last,omitempty"`
	Deleted finding.Position `json:"deleted,omitempty"`
}

func lifeKey(id identity) store.Key {
	return store.At(store.Join("creator", id.name, id.account), store.Join(id.service, id.kind, id.region))
}

// add takes in an event. It reports false for a deletion that falls among the creates, since the note
// does not know which of those came next.
func (n *lifeNote) add(e lifeEvent) bool {
	switch {
	case e.position <= n.Deleted:
	case e.action == target.Create:
		if n.First == "" || e.position < n.First {
			n.First, n.Creation = e.position, e.creation
		}
		n.Last = max(n.Last, e.position)
	case e.position < n.First:
		n.Deleted = e.position
	case e.position > n.Last:
		*n = lifeNote{Deleted: e.position}
	default:
		return false
	}
	return true
}

// noteLives reads a resource's history only if a late deletion or an amendment leaves its note in doubt.
func noteLives(ctx context.Context, l *ledger.Ledger, added, withdrawn lives) error {
	return updateNotes(ctx, l.Store, byKey(lifeKey, added, withdrawn), func(ctx context.Context, id identity, note lifeNote) (lifeNote, error) {
		sure := withdrawn[id] == nil
		for _, e := range added[id] {
			sure = sure && note.add(e)
		}
		if sure {
			return note, nil
		}
		return replayLife(ctx, l, id)
	})
}

func replayLife(ctx context.Context, l *ledger.Ledger, id identity) (note lifeNote, err error) {
	for r, err := range l.RevisionsNaming(ctx, []string{id.name}) {
		if err != nil {
			return note, err
		}
		m := newMarks()
		m.add(&r.Change, r.Observation.Record.Key())
		for _, e := range m.lives[id] {
			note.add(e)
		}
	}
	return note, nil
}

// readCreators finds who made each resource that is unmanaged, or would be but for a decision.
func (r *Result) readCreators(ctx context.Context, l *ledger.Ledger) error {
	if len(r.facts.heard) == 0 { // the ledger has no changes
		return nil
	}
	type lookup struct {
		at  int
		key store.Key
	}
	lookups := stream.Of(func(yield func(lookup) bool) error {
		for i, it := range r.where(func(s standing) bool { return s.class == Unmanaged || s.decision != nil }) {
			if !yield(lookup{i, lifeKey(it.identity())}) {
				break
			}
		}
		return nil
	})
	created := map[int]creation{}
	for page := range stream.Pages(lookups, pageLength) {
		keys := make([]store.Key, len(page))
		for i, one := range page {
			keys[i] = one.key
		}
		notes, err := store.ReadAll[lifeNote](ctx, l.Store, keys)
		if err != nil {
			return err
		}
		for _, one := range page {
			if note := notes[one.key].Value; note.First != "" {
				created[one.at] = note.Creation
			}
		}
	}
	r.created = created
	return nil
}
