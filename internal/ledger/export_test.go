package ledger

import (
	"cmp"
	"context"
	"slices"

	"github.com/driftledger/driftledger/internal/drift"
)

// WholeHistories gives every event of each resource of a name, in order: all that is stored, and all its states' versions and plans.
func (l *Ledger) WholeHistories(ctx context.Context, name string) (map[drift.Subject][]*drift.Entry, error) {
	stored, err := values[filed](ctx, l.store, entriesFrom(name, ""))
	if err != nil {
		return nil, err
	}
	histories := map[drift.Subject][]*drift.Entry{}
	for i := range stored {
		histories[stored[i].Subject] = append(histories[stored[i].Subject], &stored[i].Entry)
	}
	for subject, entries := range histories {
		ev, err := l.findEvidence(ctx, subject, &head{}, drift.Timeline{}, entries)
		if err != nil {
			return nil, err
		}
		if ev == nil {
			continue
		}
		versions, err := ev.versions(ctx)
		if err != nil {
			return nil, err
		}
		plans, err := ev.plans(ctx)
		for _, p := range plans {
			if err == nil {
				p.entry, err = ev.read(ctx, p.plan)
				entries = append(entries, p.entry)
			}
		}
		if err != nil {
			return nil, err
		}
		histories[subject] = slices.SortedFunc(slices.Values(append(entries, versions...)), func(a, b *drift.Entry) int { return cmp.Compare(a.Position, b.Position) })
	}
	return histories, nil
}
