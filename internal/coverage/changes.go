package coverage

import (
	"cmp"
	"context"
	"time"

	"github.com/driftledger/driftledger/internal/base/parallel"
	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/ledger"
)

// longestSilence is how far behind the rest of the ledger a place may be, and still count as sending events.
const longestSilence = 90 * 24 * time.Hour

// readChanges reads only the changes within longestSilence of the last. The little that is needed
// of older ones is looked up by state and by resource.
func (f *facts) readChanges(ctx context.Context, l *ledger.Ledger, now time.Time) error {
	newest, err := l.LastChange(ctx)
	if err != nil || newest.IsZero() {
		return err
	}
	recent, applied := newest.Add(-longestSilence), applies{}
	f.older, err = l.HasChangesBefore(ctx, recent)
	if err != nil {
		return err
	}
	for c, err := range l.Changes(ctx, ledger.Filter{Since: recent}) {
		if err != nil {
			return err
		}
		f.heard[place{c.Account, c.Region}], f.heard[place{account: c.Account}] = true, true
		applied.add(c)
		if !f.older {
			f.created.add(c)
		}
	}
	for _, s := range f.held.states {
		if f.older && applied[s.Name].IsZero() && now.Sub(s.touched) > staleAfter {
			earlier := applies{}
			for c, err := range l.Changes(ctx, ledger.Filter{State: s.Name, Since: s.touched}) {
				if err != nil {
					return err
				}
				earlier.add(c)
			}
			applied[s.Name] = earlier[s.Name]
		}
		if applied[s.Name].After(s.touched) {
			s.touched = applied[s.Name]
		}
	}
	return nil
}

// applies holds when a pipeline last changed each state's resources. Changes are added oldest first.
type applies map[string]time.Time

func (a applies) add(c *judge.Change) {
	if c.Origin == origin.Pipeline && c.Effect != effect.Failed {
		for _, t := range c.Resources {
			a[t.State] = c.Time
		}
	}
}

// creations holds who made each resource that still exists. Changes are added oldest first.
type creations map[identity]creation

type creation struct {
	by string
	at time.Time
}

func (made creations) add(c *judge.Change) {
	if c.Effect == effect.Failed {
		return
	}
	for _, t := range c.Resources {
		// Some creates are repeated as updates, so the first one counts.
		id := identityOf(t.Resource)
		if _, exists := made[id]; c.Action == target.Create && !exists {
			made[id] = creation{c.Actor.Name, c.Time}
		} else if c.Action == target.Delete {
			delete(made, id)
		}
	}
}

// nameCreators says who made each resource that is unmanaged, or would be but for a decision.
func (f *facts) nameCreators(ctx context.Context, l *ledger.Ledger, items []Item) error {
	var wanted []*Item
	for i := range items {
		if it := &items[i]; it.Class == Unmanaged || it.Decision != nil {
			wanted = append(wanted, it)
		}
	}
	return parallel.Each(ctx, len(wanted), func(ctx context.Context, i int) error {
		it, made := wanted[i], f.created
		if name := target.ShortName(cmp.Or(it.ARN, it.ID)); f.older && name != "" {
			made = creations{}
			for c, err := range l.Changes(ctx, ledger.Filter{Resource: name}) {
				if err != nil {
					return err
				}
				made.add(c)
			}
		}
		found := made[it.identity()]
		it.Creator, it.Created = found.by, found.at
		return nil
	})
}
