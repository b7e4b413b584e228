package coverage

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"
	"unique"

	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/coverage/inventory"
	"github.com/driftledger/driftledger/internal/ledger"
)

const backlogLength = 200

// MemoryLimit is the soft limit for a process that measures so many resources. Nearly all that a
// measurement keeps stays in use, so without one the collector would let the heap grow to twice that.
func MemoryLimit(resources int) int64 {
	const bytesEach = 460
	return bytesEach * int64(max(resources, 1_000_000))
}

// Measure sets an inventory against the states that a ledger has indexed. It writes only its notes
// on the changes that were recorded since the last measurement.
func Measure(ctx context.Context, l *ledger.Ledger, cfg *config.Config, inv *inventory.Inventory, now time.Time) (*Result, error) {
	if err := catchUp(ctx, l); err != nil {
		return nil, fmt.Errorf("read the new changes: %w", err)
	}
	f, err := readFacts(ctx, l, inv)
	if err != nil {
		return nil, err
	}
	result := measure(f, cfg, inv, now)
	if err := result.readCreators(ctx, l); err != nil {
		return nil, fmt.Errorf("look for who created each unmanaged resource: %w", err)
	}
	result.Backlog = result.Ranked().first(backlogLength)
	return result, nil
}

func measure(f *facts, cfg *config.Config, inv *inventory.Inventory, now time.Time) *Result {
	r := &Result{
		Snapshot:  Snapshot{Time: now.UTC(), Source: string(inv.Source), Blind: inv.Source.Blind(), Partial: inv.Partial},
		inventory: inv, facts: f, outcomes: make([]outcome, inv.Len()),
		sights: newSights(inv), tags: newTagCheck(cfg.Coverage.RequiredTags),
	}
	c := classifier{f.held, map[string]bool{}}
	for resource := range inv.All() {
		if resource.Default {
			c.defaults[describe(&resource).ID] = true
		}
	}
	counts := newTally()
	for i := range r.outcomes {
		resource := inv.At(i)
		it := describe(&resource)
		holders := f.held.holders(&it)
		r.outcomes[i] = f.decide(&it, &resource, holders, c, cfg, now)
		r.noteSecondState(&it, holders)
		counts.add(&it)
		r.sights.add(&it)
		r.tags.count(r.checkedTags(i))
	}
	f.held.lookups = nil // frees their memory
	counts.fill(&r.Snapshot, f)
	r.countDisagreements()
	r.countUnlisted()
	return r
}

// decide classes a resource, completes its item, and marks the holdings of it as live.
func (f *facts) decide(it *Item, r *inventory.Resource, holders []*holding, c classifier, cfg *config.Config, now time.Time) outcome {
	v, tags := verdict{}, r.Tags
	if len(holders) > 0 {
		v = verdict{Managed, "a state holds it", principal(holders)}
		for _, h := range holders {
			h.live, it.OpenFinding = true, it.OpenFinding || f.openAt[address{h.state.Name, h.address}]
		}
		it.Account = cmp.Or(it.Account, v.holder.account)
		if tags == nil {
			tags = v.holder.tags.Unpack()
		}
	} else {
		v = c.classify(it, r)
	}
	owner, basis := cfg.OwnerOf(tags, it.Account)
	it.Owner, it.Unowned = owner, !basis.Clear()
	f.applyVerdict(it, v, now)
	return outcome{v.holder, unique.Make(standing{
		class: it.Class, reason: it.Reason, decision: it.Decision,
		owner: it.Owner, unowned: it.Unowned, openFinding: it.OpenFinding,
	})}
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
