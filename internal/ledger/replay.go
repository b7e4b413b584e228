package ledger

import (
	"cmp"
	"context"
	"slices"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger/plans"
	"github.com/driftledger/driftledger/internal/store"
)

// after is above a position, whatever scope follows it in a key, and below the next.
func after(p finding.Position) finding.Position { return p + "$" }

// replay works the findings out again from where the head is stale, with arrivals in the place
// of the stored entries that they replace. A resource that never had an alert has no findings to replace.
// It returns the arrivals together with those that were stored while the replay was put off.
func (l *Ledger) replay(ctx context.Context, subject finding.Subject, h *head, arrivals []arrival, hadAlert bool) (*fold, []arrival, error) {
	start, from, err := l.restart(ctx, subject, h)
	if err != nil {
		return nil, nil, err
	}
	f := newFold(subject, start)
	if hadAlert {
		if err := l.readDerived(ctx, f, from); err != nil {
			return nil, nil, err
		}
	}
	entries, err := l.lookBack(ctx, subject, start, from)
	if err != nil {
		return nil, nil, err
	}
	arrived := make(map[finding.Position]bool, len(arrivals))
	for _, a := range arrivals {
		arrived[a.Position], entries = true, append(entries, &a.Entry)
	}
	for item, err := range l.Store.Query(ctx, entriesAround(subject, from)) {
		if err != nil {
			return nil, nil, err
		}
		stored, err := store.Decode[*storedEntry](item)
		if err != nil {
			return nil, nil, err
		}
		e := &stored.Entry
		if e.Subject != subject || arrived[e.Position] {
			continue
		}
		if awaitsTimeline(item.Version) && (e.Alert() != nil || stored.Replaces != nil) {
			stored.indexed = item.Indexed
			arrivals = append(arrivals, arrival{storedEntry: stored, replaces: stored.Replaces, stored: true})
		}
		entries = append(entries, e)
		if err := e.Locate(func(state, address string) (finding.Holder, error) {
			return l.locateHolder(ctx, state, address, e.Time)
		}); err != nil {
			return nil, nil, err
		}
	}
	return f, arrivals, l.run(ctx, f, h, entries)
}

// run takes entries into a fold, with the state versions and plans that fall among and after them.
func (l *Ledger) run(ctx context.Context, f *fold, h *head, entries []*finding.Entry) error {
	byPosition := func(a, b *finding.Entry) int { return cmp.Compare(a.Position, b.Position) }
	slices.SortFunc(entries, byPosition)
	ev, err := l.findEvidence(ctx, f.subject, h, f.Timeline, entries)
	if err != nil {
		return err
	}
	unread := map[*finding.Entry]plans.Stored{}
	if ev != nil {
		found, err := ev.versions(ctx)
		if err != nil {
			return err
		}
		stored, err := ev.plans(ctx)
		if err != nil {
			return err
		}
		for _, p := range stored {
			found, unread[p.entry] = append(found, p.entry), p.plan
		}
		entries = append(entries, slices.DeleteFunc(found, func(e *finding.Entry) bool { return e.Position <= f.Timeline.Last })...)
		slices.SortFunc(entries, byPosition)
	}
	for step := range finding.Steps(entries) {
		if plan, ok := unread[step[0]]; ok && !f.Timeline.Idle() {
			step[0], err = ev.read(ctx, plan)
			if err != nil {
				return err
			}
		}
		f.add(step)
	}
	return nil
}

// restart gives the latest timeline that the stale stretch does not bear on, and the position
// from which to go on. The changes of one second are taken in together.
func (l *Ledger) restart(ctx context.Context, subject finding.Subject, h *head) (finding.Timeline, finding.Position, error) {
	stale := h.Stale.Second()
	if stale > h.Timeline.Last {
		return h.Timeline, stale, nil
	}
	q := derivedFrom(subject, checkpointPrefix, "")
	q.To, q.Descending, q.Limit = q.From+string(stale), true, 1
	for checkpoint, err := range store.Stream[finding.Timeline](ctx, l.Store, q) {
		return checkpoint.Value, after(checkpoint.Value.Last), err
	}
	return finding.Timeline{}, earliest(h.First, h.Stale).Second(), nil
}

// lookBack reads the changes that an idle timeline has put off, as far back from a position as it could look.
func (l *Ledger) lookBack(ctx context.Context, subject finding.Subject, t finding.Timeline, from finding.Position) ([]*finding.Entry, error) {
	oldest := max(after(t.Last), finding.At(from.Time().Add(-finding.LookbackPeriod)))
	if !t.Idle() || oldest >= from {
		return nil, nil
	}
	q := entriesAround(subject, oldest)
	q.To, q.Descending = entriesAround(subject, from).From, true
	var changes []*finding.Entry
	for found, err := range store.Stream[storedEntry](ctx, l.Store, q) {
		if err != nil {
			return nil, err
		}
		if found.Value.Informs() && found.Value.Subject == subject {
			changes = append(changes, &found.Value.Entry)
		}
		if len(changes) > finding.MaxLookback {
			break
		}
	}
	return changes, nil
}

// readDerived reads the findings and checkpoints that a fold from a position will replace.
func (l *Ledger) readDerived(ctx context.Context, f *fold, from finding.Position) error {
	first := from
	if e := cmp.Or(f.Timeline.Open, f.Timeline.Dismissed); e != nil {
		first = e.First
	}
	for item, err := range l.Store.Query(ctx, derivedFrom(f.subject, findingPrefix, first)) {
		if err != nil {
			return err
		}
		episode, err := store.Decode[*finding.Episode](item)
		if err != nil {
			return err
		}
		f.before[item.Key], f.known[episode.Finding.ID] = item, episode
	}
	for item, err := range l.Store.Query(ctx, derivedFrom(f.subject, checkpointPrefix, from)) {
		if err != nil {
			return err
		}
		f.before[item.Key] = item
	}
	return nil
}
