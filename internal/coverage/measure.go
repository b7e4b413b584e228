package coverage

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/coverage/inventory"
	"github.com/driftledger/driftledger/internal/ledger"
)

const backlogLength = 200

// MemoryLimit is the soft limit for a process that measures. Nearly all that a measurement allocates
// stays in use, so without one the collector would let the heap grow to twice that.
const MemoryLimit = 1792 << 20

// Measure sets an inventory against the states that a ledger has indexed. It writes nothing.
func Measure(ctx context.Context, l *ledger.Ledger, cfg *config.Config, inv *inventory.Inventory, now time.Time) (*Result, error) {
	f, err := readFacts(ctx, l, now)
	if err != nil {
		return nil, err
	}
	result := measure(f, cfg, inv, now)
	if err := f.nameCreators(ctx, l, result.Resources); err != nil {
		return nil, fmt.Errorf("look for who created each unmanaged resource: %w", err)
	}
	result.Backlog = result.ranked(backlogLength)
	return result, nil
}

func measure(f *facts, cfg *config.Config, inv *inventory.Inventory, now time.Time) *Result {
	result := &Result{
		Snapshot:  Snapshot{Time: now.UTC(), Source: string(inv.Source), Blind: inv.Source.Blind(), Partial: inv.Partial},
		Resources: make([]Item, len(inv.Resources)),
	}
	result.Disagreed, result.Examples = map[Kind]int{}, map[Kind][]Disagreement{}
	c := classifier{f.held, map[string]bool{}}
	for i := range inv.Resources {
		result.Resources[i] = describe(&inv.Resources[i])
		if inv.Resources[i].Default {
			c.defaults[result.Resources[i].ID] = true
		}
	}
	tags := newTagCheck(cfg.Coverage.RequiredTags)
	for i := range inv.Resources {
		it, r := &result.Resources[i], &inv.Resources[i]
		v, known := verdict{}, r.Tags
		if holders := f.held.holders(it); len(holders) > 0 {
			v = verdict{Managed, "a state holds it", principal(holders)}
			for _, h := range holders {
				h.live, it.OpenFinding = true, it.OpenFinding || f.openAt[address{h.state.Name, h.address}]
			}
			it.Account = cmp.Or(it.Account, v.holder.account)
			if known == nil {
				known = v.holder.tags
			}
			result.noteSecondState(it, v.holder, holders)
		} else {
			v = c.classify(it, r)
		}
		owner, basis := cfg.OwnerOf(known, it.Account)
		it.Owner, it.Unowned = owner, !basis.Clear()
		f.applyVerdict(it, v, now)
		if known != nil && (it.Class == Managed || it.Class == Unmanaged) {
			tags.add(it, known)
		}
	}
	result.noteStates(f.held, inv, now)
	tags.report(result)
	result.tally(f)
	result.noteUnlisted(f.held)
	return result
}

// principal picks the holding that is the resource itself, over its settings and deposed objects.
func principal(holders []*holding) *holding {
	return holders[max(0, slices.IndexFunc(holders, func(h *holding) bool { return h.named && !h.deposed }))]
}

// applyVerdict gives an item its verdict, and what the ledger knows of it.
func (f *facts) applyVerdict(it *Item, v verdict, now time.Time) {
	it.Class, it.Reason = v.class, v.reason
	if h := v.holder; h != nil {
		it.State, it.Address, it.Owner = h.state.Name, h.address, cmp.Or(h.state.Owner, it.Owner)
		it.Unowned = it.Unowned && h.state.Owner == ""
	}
	it.OpenFinding = it.OpenFinding || f.open[it.identity()]
	if it.Class != Unmanaged {
		return
	}
	it.Decision = cmp.Or(f.decisions[it.ARN], f.decisions[plainARN(it.ARN)])
	if it.Decision != nil && it.Decision.Excludes(now) {
		it.Class, it.Reason = Excluded, "excluded until "+it.Decision.Review.Format(time.DateOnly)+": "+it.Decision.Reason
	}
}
