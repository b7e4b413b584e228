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

// groups counts resources by a key.
type groups[K comparable] map[K]Figures

func (g groups[K]) count(key K, it *Item) {
	f := g[key]
	f.count(it)
	g[key] = f
}

func (g groups[K]) withShares() groups[K] {
	for key, f := range g {
		g[key] = f.withShares()
	}
	return g
}

// A tally is a snapshot's figures in the making.
type tally struct {
	total, unowned                              Figures
	accounts, regions, services, owners, stakes groups[string]
	places                                      groups[place]
}

func newTally() *tally {
	type named = groups[string]
	return &tally{accounts: named{}, regions: named{}, services: named{}, owners: named{}, stakes: named{}, places: groups[place]{}}
}

func (t *tally) add(it *Item) {
	const unknown = "unknown"
	t.total.count(it)
	if it.Unowned {
		t.unowned.count(it)
	}
	t.accounts.count(cmp.Or(it.Account, unknown), it)
	t.regions.count(cmp.Or(it.Region, "global"), it)
	t.services.count(cmp.Or(it.Service, unknown), it)
	t.owners.count(cmp.Or(it.Owner, unknown), it)
	t.stakes.count(string(it.Stake), it)
	t.places.count(place{it.Account, it.Region}, it)
}

func (t *tally) fill(s *Snapshot, f *facts) {
	s.Total, s.Unowned = t.total.withShares(), t.unowned.withShares()
	s.ByAccount, s.ByRegion = t.accounts.withShares(), t.regions.withShares()
	s.ByService, s.ByOwner, s.ByStake = t.services.withShares(), t.owners.withShares(), t.stakes.withShares()
	for p, figures := range t.places.withShares() {
		s.Places = append(s.Places, Place{p.account, p.region, figures, f.ungoverned(p, figures)})
	}
	slices.SortFunc(s.Places, comparePlaces)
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
