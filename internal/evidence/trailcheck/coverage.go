package trailcheck

import (
	"maps"
	"time"

	"github.com/driftledger/driftledger/internal/gap"
)

// Coverage says how much of the period the records are of.
type Coverage struct {
	// Days counts those of the period, and Past those that have ended. Covered counts the past ones with records
	// of every account that the bundle has a change of.
	Days, Past, Covered int
}

// Coverage counts the days that the records' watches cover. Those from now's day on have not ended, so no files cover them.
func (k *Check) Coverage(watches []gap.Watch, now time.Time) (c Coverage) {
	watched := map[string]map[string]bool{}
	for _, w := range watches {
		if watched[w.Day] == nil {
			watched[w.Day] = map[string]bool{}
		}
		watched[w.Day][w.Account] = true
	}
	const day = 24 * time.Hour
	c.Days = int((k.to.Unix() - k.from.Unix()) / int64(day/time.Second)) // a Duration ends at 292 years
	for start := k.from; start.Before(k.to) && !start.Add(day).After(now); start = start.Add(day) {
		present, missing := watched[start.UTC().Format(time.DateOnly)], maps.Clone(k.accounts)
		maps.DeleteFunc(missing, func(account string, _ bool) bool { return present[account] })
		c.Past++
		if len(present) > 0 && len(missing) == 0 {
			c.Covered++
		}
	}
	return c
}
