package coverage

import (
	"time"

	"github.com/driftledger/driftledger/internal/coverage/inventory"
)

const (
	staleAfter  = 90 * 24 * time.Hour
	maxExamples = 5
)

func (r *Result) note(d Disagreement) {
	r.Disagreements = append(r.Disagreements, d)
	r.Disagreed[d.Kind]++
	if len(r.Examples[d.Kind]) < maxExamples {
		r.Examples[d.Kind] = append(r.Examples[d.Kind], d)
	}
}

// noteUnlisted notes the accounts that a state has and the inventory lacks. It needs the tally.
func (r *Result) noteUnlisted(held *holdings) {
	r.Unlisted = map[string]int{}
	for _, h := range held.all {
		if _, listed := r.ByAccount[h.account]; !listed && h.account != "" && h.named && !h.live && !h.deposed {
			r.Unlisted[h.account]++
		}
	}
}

// noteSecondState notes another state that holds the same resource, not just a setting of it.
func (r *Result) noteSecondState(it *Item, first *holding, holders []*holding) {
	for _, h := range holders {
		if h.state != first.state && !h.deposed && (h.named || h.terraformType == first.terraformType) {
			r.note(Disagreement{TwoStates, it.ARN, it.State, it.Address, "also in " + h.state.Name + " at " + h.address})
			return
		}
	}
}

func (r *Result) noteStates(held *holdings, inv *inventory.Inventory, now time.Time) {
	sees := wouldList(inv, r.Resources)
	for _, h := range held.all {
		if !h.live && sees(h) {
			r.note(Disagreement{Gone, h.arn, h.state.Name, h.address, "the inventory does not list it"})
		}
		if h.codeless {
			r.note(Disagreement{NoCode, h.arn, h.state.Name, h.address, "the code has no block for it"})
		}
	}
	for _, s := range held.states {
		if !s.touched.IsZero() && now.Sub(s.touched) > staleAfter {
			r.note(Disagreement{Kind: StaleState, State: s.Name, Detail: "last written or applied on " + s.touched.Format(time.DateOnly)})
		}
	}
}

// wouldList gives a test of whether an inventory would list a holding if it were live: it is complete,
// and lists something of that kind and something in that place.
func wouldList(inv *inventory.Inventory, items []Item) func(*holding) bool {
	type sort struct {
		service, kind string
		place
	}
	sortOf := func(service, kind string, p place) sort {
		if inv.Source != inventory.Config { // each recorder has its own list of types
			p = place{}
		}
		return sort{service, kind, p}
	}
	sorts, places := map[sort]bool{}, map[place]bool{}
	for i := range items {
		it := &items[i]
		p := place{it.Account, it.Region}
		sorts[sortOf(it.Service, it.Type, p)], places[p] = true, true
	}
	return func(h *holding) bool {
		hidden := inv.Partial != "" || inv.Source == inventory.Tagging && len(h.tags) == 0
		return !hidden && h.kind != "" && !h.deposed && places[h.place] && sorts[sortOf(h.service, h.kind, h.place)]
	}
}
