package ledger

import (
	"cmp"
	"context"
	"slices"

	"github.com/driftledger/driftledger/internal/drift"
)

// after is above a position, whatever scope follows it in a key, and below the next.
func after(p drift.Position) drift.Position { return p + "$" }

// replay works the findings out again from where the head is stale, with arrivals in the place
// of the stored entries that they replace. A resource that never had an alert has no findings to replace.
func (l *Ledger) replay(ctx context.Context, subject drift.Subject, h *head, arrivals []arrival, hadAlert bool) (*fold, error) {
	start, from, err := l.restart(ctx, subject, h)
	if err != nil {
		return nil, err
	}
	f := newFold(subject, start)
	if hadAlert {
		if err := l.readDerived(ctx, f, from); err != nil {
			return nil, err
		}
	}
	entries, err := l.lookBack(ctx, subject, start, from)
	if err != nil {
		return nil, err
	}
	arrived := make(map[drift.Position]bool, len(arrivals))
	for _, a := range arrivals {
		arrived[a.Position], entries = true, append(entries, &a.Entry)
	}
	for found, err := range query[filed](ctx, l.store, entriesAround(subject, from)) {
		e := &found.value.Entry
		if err == nil && e.Subject == subject && !arrived[e.Position] {
			entries = append(entries, e)
			err = e.Locate(func(state, address string) (drift.Holder, error) { return l.locateHolder(ctx, state, address, e.Time) })
		}
		if err != nil {
			return nil, err
		}
	}
	return f, l.run(ctx, f, h, entries)
}

// run takes entries into a fold, with the state versions and plans that fall among and after them.
func (l *Ledger) run(ctx context.Context, f *fold, h *head, entries []*drift.Entry) error {
	byPosition := func(a, b *drift.Entry) int { return cmp.Compare(a.Position, b.Position) }
	slices.SortFunc(entries, byPosition)
	ev, err := l.findEvidence(ctx, f.subject, h, f.Timeline, entries)
	if err != nil {
		return err
	}
	unread := map[*drift.Entry]StoredPlan{}
	if ev != nil {
		found, err := ev.versions(ctx)
		if err != nil {
			return err
		}
		plans, err := ev.plans(ctx)
		if err != nil {
			return err
		}
		for _, p := range plans {
			found, unread[p.entry] = append(found, p.entry), p.plan
		}
		entries = append(entries, slices.DeleteFunc(found, func(e *drift.Entry) bool { return e.Position <= f.Timeline.Last })...)
		slices.SortFunc(entries, byPosition)
	}
	for step := range drift.Steps(entries) {
		if plan, ok := unread[step[0]]; ok && !f.Timeline.Idle() {
			if step[0], err = ev.read(ctx, plan); err != nil {
				return err
			}
		}
		f.add(step)
	}
	return nil
}

// restart gives the latest timeline that the stale stretch does not bear on, and the position
// from which to go on. The changes of one second are taken in together.
func (l *Ledger) restart(ctx context.Context, subject drift.Subject, h *head) (drift.Timeline, drift.Position, error) {
	stale := h.Stale.Second()
	if stale > h.Timeline.Last {
		return h.Timeline, stale, nil
	}
	q := derivedFrom(subject, checkpointPrefix, "")
	q.To, q.Descending, q.Limit = q.From+string(stale), true, 1
	for checkpoint, err := range query[drift.Timeline](ctx, l.store, q) {
		return checkpoint.value, after(checkpoint.value.Last), err
	}
	return drift.Timeline{}, earliest(h.First, h.Stale).Second(), nil
}

// lookBack reads the changes that an idle timeline has put off, as far back from a position as it could look.
func (l *Ledger) lookBack(ctx context.Context, subject drift.Subject, t drift.Timeline, from drift.Position) ([]*drift.Entry, error) {
	oldest := max(after(t.Last), drift.At(from.Time().Add(-drift.LookbackPeriod)))
	if !t.Idle() || oldest >= from {
		return nil, nil
	}
	q := entriesAround(subject, oldest)
	q.To, q.Descending = entriesAround(subject, from).From, true
	var changes []*drift.Entry
	for found, err := range query[filed](ctx, l.store, q) {
		if err != nil {
			return nil, err
		}
		if found.value.Informs() && found.value.Subject == subject {
			changes = append(changes, &found.value.Entry)
		}
		if len(changes) > drift.MaxLookback {
			break
		}
	}
	return changes, nil
}

// readDerived reads the findings and checkpoints that a fold from a position will replace.
func (l *Ledger) readDerived(ctx context.Context, f *fold, from drift.Position) error {
	first := from
	if e := cmp.Or(f.Timeline.Open, f.Timeline.Dismissed); e != nil {
		first = e.First
	}
	for item, err := range l.store.Query(ctx, derivedFrom(f.subject, findingPrefix, first)) {
		if err != nil {
			return err
		}
		episode, err := decode[*drift.Episode](item)
		if err != nil {
			return err
		}
		f.before[item.Key], f.known[episode.Finding.ID] = item, episode
	}
	for item, err := range l.store.Query(ctx, derivedFrom(f.subject, checkpointPrefix, from)) {
		if err != nil {
			return err
		}
		f.before[item.Key] = item
	}
	return nil
}
