package ledger

import (
	"cmp"
	"context"
	"slices"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/store"
)

// WholeHistories gives every event of each resource of a name, in order: all that is stored, and all its states' versions and plans.
func (l *Ledger) WholeHistories(ctx context.Context, name string) (map[finding.Subject][]*finding.Entry, error) {
	stored, err := store.Values[storedEntry](ctx, l.Store, entriesFrom(name, ""))
	if err != nil {
		return nil, err
	}
	histories := map[finding.Subject][]*finding.Entry{}
	for i := range stored {
		histories[stored[i].Subject] = append(histories[stored[i].Subject], &stored[i].Entry)
	}
	for subject, entries := range histories {
		ev, err := l.findEvidence(ctx, subject, &head{}, finding.Timeline{}, entries)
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
		histories[subject] = slices.SortedFunc(slices.Values(append(entries, versions...)), func(a, b *finding.Entry) int { return cmp.Compare(a.Position, b.Position) })
	}
	return histories, nil
}
