package eventhistory

import (
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/gap"
)

const day = 24 * time.Hour

// regionRead is how the reading of one region went.
type regionRead struct {
	region string
	// withRecords has a watch for each day on which there was a record.
	withRecords []gap.Watch
	complete    bool
}

// watches covers each whole day of the period, with records or not, in each region that was read in full.
// Only a record names the account, so with none at all nothing is covered.
func (q Query) watches(regions []regionRead) (watches []gap.Watch) {
	named := slices.IndexFunc(regions, func(r regionRead) bool { return len(r.withRecords) > 0 })
	if named < 0 {
		return nil
	}
	account, days := regions[named].withRecords[0].Account, q.wholeDays()
	for _, r := range regions {
		if !r.complete {
			continue
		}
		for _, date := range days {
			w := gap.Watch{SourceDay: gap.SourceDay{Account: account, Region: r.region, Day: date}, By: gap.History, InUse: true}
			w.InUse = slices.Contains(r.withRecords, w)
			watches = append(watches, w)
		}
	}
	return watches
}

// wholeDays gives the period's days that have ended, and of which AWS has forgotten nothing.
func (q Query) wholeDays() (days []string) {
	for start := q.Now.UTC().Truncate(day).Add(-day); q.Now.Sub(start) <= Retention; start = start.Add(-day) {
		if !start.Before(q.From) && (q.To.IsZero() || !start.Add(day).After(q.To)) {
			days = append(days, start.Format(time.DateOnly))
		}
	}
	return days
}
