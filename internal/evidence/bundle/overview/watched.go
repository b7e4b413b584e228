package overview

import (
	"cmp"
	"maps"
	"slices"

	"github.com/driftledger/driftledger/internal/gap"
)

type place struct{ Account, Region string }

// watch is a row of the table of accounts and regions.
type watch struct {
	place
	// DaysRead leaves out a day that was scanned only before its end.
	Changes, DaysRead int
	Gaps              excerpt[gap.Gap]
}

// watches lists every place that was read, or has changes or gaps. Those with gaps come first, so that a table
// that is cut short loses only good news while it can.
func (f *Facts) watches() (rows excerpt[watch], withGaps int) {
	byPlace := map[place]watch{}
	for at, changes := range f.seen {
		byPlace[at] = watch{place: at, Changes: changes}
	}
	read := map[gap.SourceDay]bool{}
	for _, watched := range f.Watched.Watches {
		if watched.Day < f.FirstDay || watched.Day > f.LastDay {
			continue
		}
		at := place{watched.Account, watched.Region}
		w := byPlace[at]
		w.place = at
		if watched.ScannedAt.IsZero() && !read[watched.SourceDay] {
			read[watched.SourceDay] = true
			w.DaysRead++
		}
		byPlace[at] = w
	}
	for _, g := range f.Gaps {
		at := place{g.Account, g.Region}
		w := byPlace[at]
		if w.Gaps.Total == 0 {
			withGaps++
		}
		w.place = at
		w.Gaps.add(g, maxGaps)
		byPlace[at] = w
	}
	for _, w := range slices.SortedFunc(maps.Values(byPlace), func(a, b watch) int {
		return cmp.Or(min(b.Gaps.Total, 1)-min(a.Gaps.Total, 1), cmp.Compare(a.Account, b.Account), cmp.Compare(a.Region, b.Region))
	}) {
		rows.add(w, maxPlaces)
	}
	return rows, withGaps
}
