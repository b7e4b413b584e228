package coverage

import (
	"cmp"
	"slices"
)

func (f *Figures) count(it *Item) {
	switch it.Class {
	case Managed:
		f.Managed++
		if it.OpenFinding {
			f.Drifted++
		}
	case Unmanaged:
		f.Unmanaged++
	case Child:
		f.Child++
	case AWSDefault:
		f.AWSDefault++
	case OtherTool:
		f.OtherTool++
	case Excluded:
		f.Excluded++
	}
}

func (f Figures) withShares() Figures {
	if all := float64(f.Managed + f.Unmanaged); all > 0 {
		f.Coverage, f.Effective = new(float64(f.Managed)/all), new(float64(f.Managed-f.Drifted)/all)
	}
	return f
}

func groupBy[K comparable](items []Item, key func(*Item) K) map[K]Figures {
	groups := map[K]Figures{}
	for i := range items {
		k := key(&items[i])
		f := groups[k]
		f.count(&items[i])
		groups[k] = f
	}
	for k, f := range groups {
		groups[k] = f.withShares()
	}
	return groups
}

func (r *Result) tally(f *facts) {
	const unknown = "unknown"
	for i := range r.Resources {
		it := &r.Resources[i]
		r.Total.count(it)
		if it.Unowned {
			r.Unowned.count(it)
		}
	}
	r.Total, r.Unowned = r.Total.withShares(), r.Unowned.withShares()
	r.ByAccount = groupBy(r.Resources, func(it *Item) string { return cmp.Or(it.Account, unknown) })
	r.ByRegion = groupBy(r.Resources, func(it *Item) string { return cmp.Or(it.Region, "global") })
	r.ByService = groupBy(r.Resources, func(it *Item) string { return cmp.Or(it.Service, unknown) })
	r.ByOwner = groupBy(r.Resources, func(it *Item) string { return cmp.Or(it.Owner, unknown) })
	r.ByStake = groupBy(r.Resources, func(it *Item) string { return string(it.Stake) })
	for p, figures := range groupBy(r.Resources, func(it *Item) place { return place{it.Account, it.Region} }) {
		r.Places = append(r.Places, Place{p.account, p.region, figures, f.ungoverned(p, figures)})
	}
	slices.SortFunc(r.Places, comparePlaces)
}

// ungoverned says what a place lacks. One with only AWS's defaults needs nothing, and a ledger with
// no record at all tells nothing about any one place.
func (f *facts) ungoverned(p place, figures Figures) string {
	stateless := figures.Managed == 0 && !f.held.places[p]
	unheard := len(f.heard) > 0 && !f.heard[p]
	switch {
	case p.account == "" || figures.Managed+figures.Unmanaged+figures.Excluded+figures.OtherTool == 0:
		return ""
	case stateless && unheard:
		return "no state and no events"
	case stateless:
		return "no state"
	case unheard:
		return "no events"
	}
	return ""
}
