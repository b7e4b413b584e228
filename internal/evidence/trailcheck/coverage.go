package trailcheck

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/gap"
)

// Coverage says how much of the period the records are of.
type Coverage struct {
	// Days counts those of the period, and Past those that have ended. Covered counts the past ones with records of
	// every account and region in which the bundle has a change, and of every one that the ledger read for that day.
	Days, Past, Covered int
	// Lacking is in the order of account and region. It leaves out the days that have no records at all.
	Lacking []Lack
}

// Lack is an account and region whose records are missing for some days.
type Lack struct {
	gap.Place
	Days     int
	FirstDay string
}

// ExpectWatch takes a watch of the bundle. Event history also covers days that have no records, for which a trail has no file.
func (k *Check) ExpectWatch(w gap.Watch) {
	if w.By != gap.History || w.InUse {
		k.watched.add(w.Day, gap.Place{Account: w.Account, Region: w.Region})
	}
}

// placesByDay holds a set of places for each day.
type placesByDay map[string]map[gap.Place]bool

func (p placesByDay) add(day string, place gap.Place) {
	if p[day] == nil {
		p[day] = map[gap.Place]bool{}
	}
	p[day][place] = true
}

// Coverage counts the days that the records' watches cover. Those from now's day on have not ended, so no files cover them.
func (k *Check) Coverage(watches []gap.Watch, now time.Time) (c Coverage) {
	given := placesByDay{}
	for _, w := range watches {
		given.add(w.Day, gap.Place{Account: w.Account, Region: w.Region})
		given.add(w.Day, gap.Place{Account: w.Account}) // for a change whose record names no region
	}
	const day = 24 * time.Hour
	c.Days = int((k.to.Unix() - k.from.Unix()) / int64(day/time.Second)) // a Duration ends at 292 years
	lacking := map[gap.Place]Lack{}
	for start := k.from; start.Before(k.to) && !start.Add(day).After(now); start = start.Add(day) {
		c.Past++
		date := start.UTC().Format(time.DateOnly)
		if len(given[date]) == 0 {
			continue
		}
		missing := maps.Clone(k.changed)
		maps.Copy(missing, k.watched[date])
		maps.DeleteFunc(missing, func(place gap.Place, _ bool) bool { return given[date][place] })
		if len(missing) == 0 {
			c.Covered++
		}
		for place := range missing {
			lacking[place] = Lack{place, lacking[place].Days + 1, cmp.Or(lacking[place].FirstDay, date)}
		}
	}
	c.Lacking = slices.SortedFunc(maps.Values(lacking), func(a, b Lack) int {
		return cmp.Or(cmp.Compare(a.Account, b.Account), cmp.Compare(a.Region, b.Region))
	})
	return c
}
