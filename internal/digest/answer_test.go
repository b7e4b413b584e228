package digest

import (
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/gap"
)

func TestTheAnswerFollowsTheCounts(t *testing.T) {
	first := Week{2026, 10}
	at := func(days int) time.Time { return first.Monday().AddDate(0, 0, days) }
	week := func(pipeline, outOfBand, open int) Figures {
		return Figures{Data: Active, Activity: Activity{Pipeline: pipeline, OutOfBand: outOfBand}, Managed: 100, Drifted: open, Open: open}
	}
	with := func(f Figures, alter func(*Figures)) Figures {
		alter(&f)
		return f
	}
	covered := func(then, now coverage.Figures, alter func(*coverage.Snapshot)) []coverage.Snapshot {
		then.Effective, now.Effective = new(0.5), new(0.5)
		later := coverage.Snapshot{Time: at(13), Total: now}
		if alter != nil {
			alter(&later)
		}
		return []coverage.Snapshot{{Time: at(0), Total: then}, later}
	}
	gapOn := func(day int) []gap.Gap { return []gap.Gap{{Since: at(day), Until: at(day).Add(time.Hour)}} }
	type weeks = []Figures
	usual := week(80, 20, 5)
	level, better := weeks{usual, week(81, 19, 5)}, weeks{usual, week(80, 10, 5)}
	poor, good := coverage.Figures{Managed: 60, Unmanaged: 40}, coverage.Figures{Managed: 90, Unmanaged: 10}
	for name, c := range map[string]struct {
		grounds
		want Answer
	}{
		"nothing":                       {grounds{}, NotKnown},
		"one busy week":                 {grounds{weeks: weeks{{Data: NoData}, week(500, 5, 1)}}, NotKnown},
		"too few changes":               {grounds{weeks: weeks{week(1, 3, 9), week(40, 0, 0)}}, NotKnown},
		"fewer out of band":             {grounds{weeks: better}, Improving},
		"a small movement":              {grounds{weeks: level}, Holding},
		"this week is not over":         {grounds{weeks: append(level[:2:2], week(80, 0, 0))}, Holding},
		"the first week is partial":     {grounds{weeks: weeks{with(week(10, 2, 5), func(f *Figures) { f.Partial = true }), usual}}, NotKnown},
		"only a busier pipeline":        {grounds{weeks: weeks{usual, week(900, 20, 5)}}, Holding},
		"a busier pipeline hides more":  {grounds{weeks: weeks{usual, week(900, 60, 5)}}, Slipping},
		"a larger state hides more":     {grounds{weeks: weeks{usual, with(week(80, 20, 35), func(f *Figures) { f.Managed = 2000 })}}, Slipping},
		"one more open finding":         {grounds{weeks: weeks{week(80, 20, 50), week(80, 10, 51)}}, Mixed},
		"more of them unmanaged":        {grounds{weeks: weeks{usual, with(week(80, 10, 3), func(f *Figures) { f.Unmanaged = 2 })}}, Mixed},
		"closed by hand":                {grounds{weeks: weeks{usual, with(week(80, 20, 0), func(f *Figures) { f.ClosedByHand = 5 })}}, Holding},
		"excepted":                      {grounds{weeks: weeks{usual, with(usual, func(f *Figures) { f.Open, f.Exceptions = 0, 5 })}}, Holding},
		"a gap could explain the gain":  {grounds{weeks: better, gaps: gapOn(9)}, NotKnown},
		"an earlier gap could not":      {grounds{weeks: better, gaps: gapOn(2)}, Improving},
		"a gap does not excuse a loss":  {grounds{weeks: weeks{usual, week(80, 40, 5)}, gaps: gapOn(9)}, Slipping},
		"coverage rose":                 {grounds{weeks: level, snapshots: covered(poor, good, nil)}, Improving},
		"more is unmanaged":             {grounds{weeks: better, snapshots: covered(good, coverage.Figures{Managed: 900, Unmanaged: 20}, nil)}, Mixed},
		"the unmanaged were excluded":   {grounds{weeks: level, snapshots: covered(poor, coverage.Figures{Managed: 60, Excluded: 40}, nil)}, Holding},
		"another source":                {grounds{weeks: level, snapshots: covered(poor, good, func(s *coverage.Snapshot) { s.Source = "tagging" })}, Holding},
		"part of an inventory":          {grounds{weeks: level, snapshots: covered(poor, good, func(s *coverage.Snapshot) { s.Partial = "cut" })}, Holding},
		"the inventory lost an account": {grounds{weeks: level, snapshots: covered(poor, good, func(s *coverage.Snapshot) { s.Unlisted = map[string]int{"1": 9} })}, Holding},
	} {
		c.zone, c.now = time.UTC, at(16)
		for i := range c.weeks {
			c.weeks[i].Week = first.Add(i)
		}
		if got := c.assess(); got.Answer != c.want {
			t.Errorf("%s: got %+v, want %s", name, got, c.want)
		}
	}
}
