package coverage

import (
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/coverage/inventory"
)

const (
	staleAfter  = 90 * 24 * time.Hour
	maxExamples = 5
)

// Disagreements lists the disagreements of some kinds, or of all if none is given.
func (r *Result) Disagreements(kinds ...Kind) List[Disagreement] {
	wanted := func(k Kind) bool { return len(kinds) == 0 || slices.Contains(kinds, k) }
	searches := []struct {
		finds []Kind
		list  List[Disagreement]
	}{
		{[]Kind{TwoStates}, List[Disagreement](slices.Values(r.heldTwice))},
		{[]Kind{Gone, NoCode}, r.ofHoldings},
		{[]Kind{StaleState}, r.staleStates},
		{[]Kind{MissingTags, TagSpelling}, r.ofTags},
	}
	return func(yield func(Disagreement) bool) {
		for _, search := range searches {
			if !slices.ContainsFunc(search.finds, wanted) {
				continue
			}
			for d := range search.list {
				if wanted(d.Kind) && !yield(d) {
					return
				}
			}
		}
	}
}

func (r *Result) countDisagreements() {
	r.Disagreed, r.Examples = map[Kind]int{}, map[Kind][]Disagreement{}
	for d := range r.Disagreements() {
		r.Disagreed[d.Kind]++
		if len(r.Examples[d.Kind]) < maxExamples {
			r.Examples[d.Kind] = append(r.Examples[d.Kind], d)
		}
	}
}

// countUnlisted notes the accounts that a state has and the inventory lacks. It needs the figures.
func (r *Result) countUnlisted() {
	r.Unlisted = map[string]int{}
	for _, h := range r.facts.held.all {
		if _, listed := r.ByAccount[h.account]; !listed && h.account != "" && h.named && !h.live && !h.deposed {
			r.Unlisted[h.account]++
		}
	}
}

// noteSecondState notes if another state holds the same resource, not just a setting of it.
func (r *Result) noteSecondState(it *Item, holders []*holding) {
	if len(holders) < 2 {
		return
	}
	first := principal(holders)
	second := slices.IndexFunc(holders, func(h *holding) bool {
		return h.state != first.state && !h.deposed && (h.named || h.terraformType == first.terraformType)
	})
	if second >= 0 {
		h := holders[second]
		r.heldTwice = append(r.heldTwice, Disagreement{Kind: TwoStates, ARN: it.ARN, Detail: "also in " + h.state.Name + " at " + h.address})
	}
}

func (r *Result) ofHoldings(yield func(Disagreement) bool) {
	for _, h := range r.facts.held.all {
		gone := !h.live && r.sights.wouldList(h)
		if gone && !yield(Disagreement{Gone, h.arn, h.state.Name, h.address, "the inventory does not list it"}) {
			return
		}
		if h.codeless && !yield(Disagreement{NoCode, h.arn, h.state.Name, h.address, "the code has no block for it"}) {
			return
		}
	}
}

func (r *Result) staleStates(yield func(Disagreement) bool) {
	for _, s := range r.facts.held.states {
		stale := !s.touched.IsZero() && r.Time.Sub(s.touched) > staleAfter
		if stale && !yield(Disagreement{Kind: StaleState, State: s.Name, Detail: "last written or applied on " + s.touched.Format(time.DateOnly)}) {
			return
		}
	}
}

// sights holds the kinds of resource, and the places, of which an inventory lists anything.
type sights struct {
	inventory *inventory.Inventory
	kinds     map[sight]bool
	places    map[place]bool
}

type sight struct {
	service, kind string
	place
}

func newSights(inv *inventory.Inventory) sights {
	return sights{inv, map[sight]bool{}, map[place]bool{}}
}

func (s sights) of(service, kind string, p place) sight {
	if s.inventory.Source != inventory.Config { // each recorder has its own list of types
		p = place{}
	}
	return sight{service, kind, p}
}

func (s sights) add(it *Item) {
	p := place{it.Account, it.Region}
	s.kinds[s.of(it.Service, it.Type, p)], s.places[p] = true, true
}

// wouldList reports whether the inventory would list a holding if it were live: it is complete,
// and lists something of that kind and something in that place.
func (s sights) wouldList(h *holding) bool {
	hidden := s.inventory.Partial != "" || s.inventory.Source == inventory.Tagging && h.tags.Empty()
	return !hidden && h.kind != "" && !h.deposed && s.places[h.place] && s.kinds[s.of(h.service, h.kind, h.place)]
}
