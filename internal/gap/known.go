package gap

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

const (
	// delivery is how long after a call its record may still be on its way.
	delivery = time.Hour
	// steadyDays is how many days in a row a region must have had records before a day without any is a
	// gap, if the account's other regions were read. CloudTrail writes nothing for a region that is idle.
	steadyDays = 3
)

// Known is all that gaps are worked out from.
type Known struct {
	// Accounts should have records every day. So should any other, from its first watch on.
	Accounts   []string
	Watches    []Watch
	TrailCalls []TrailCall
	// Began is the first day that can be unread. It is zero if no day can be.
	Began time.Time
	Now   time.Time
}

// Gaps gives the gaps from since up to, but not including, until, cut to that period. They are in the
// order of account, region and time. A gap of an account with no region in use has no region.
func (k Known) Gaps(since, until time.Time) []Gap {
	last := until.Add(-time.Second)
	var gaps []Gap
	for _, g := range merged(append(k.unread(until), k.loggingOff()...)) {
		g.Since, g.Until = latest(g.Since, since).UTC(), earliest(g.Until, last).UTC()
		if !g.Until.Before(g.Since) {
			gaps = append(gaps, g)
		}
	}
	slices.SortStableFunc(gaps, func(a, b Gap) int { return cmp.Or(byPlace(a, b), a.Since.Compare(b.Since)) })
	return gaps
}

// unread gives the times that no watch covers. A day counts only once it has ended and its records have had time to come.
func (k Known) unread(until time.Time) []Gap {
	if k.Began.IsZero() {
		return nil
	}
	end := earliest(startOfDay(k.Now.Add(-delivery)), until)
	watches := map[string][]Watch{}
	for _, account := range k.Accounts {
		watches[account] = nil
	}
	for _, w := range k.Watches {
		watches[w.Account] = append(watches[w.Account], w)
	}
	var gaps []Gap
	for account, own := range watches {
		c, from := calendarOf(own), startOfDay(k.Began)
		if !slices.Contains(k.Accounts, account) {
			from = latest(from, c.first)
		}
		for _, region := range c.regionsInUse() {
			for _, since := range c.unread(region, from, end) {
				gaps = append(gaps, Gap{account, region, since, startOfDay(since).Add(day - time.Second), Unread})
			}
		}
	}
	return gaps
}

// calendar holds the days on which one account was watched.
type calendar struct {
	first time.Time
	// read has how much of each day was read, from its start: in each region, and under anyRegion the most in any.
	read  map[regionDay]time.Duration
	inUse map[string]bool
}

type regionDay struct{ region, day string }

const anyRegion = ""

func calendarOf(watches []Watch) calendar {
	c := calendar{read: map[regionDay]time.Duration{}, inUse: map[string]bool{}}
	for _, w := range watches {
		date, err := time.Parse(time.DateOnly, w.Day)
		if err != nil {
			continue
		}
		covered := day
		if !w.ScannedAt.IsZero() {
			covered = w.ScannedAt.Sub(date)
		}
		for _, at := range [...]regionDay{{w.Region, w.Day}, {anyRegion, w.Day}} {
			c.read[at] = max(c.read[at], covered)
		}
		if w.InUse {
			c.inUse[w.Region] = true
		}
		if c.first.IsZero() || date.Before(c.first) {
			c.first = date
		}
	}
	return c
}

func (c calendar) regionsInUse() []string {
	if len(c.inUse) == 0 {
		return []string{anyRegion}
	}
	return slices.Collect(maps.Keys(c.inUse))
}

// unread gives, for each day that was not read to its end, the time from which nothing of the account was read,
// or nothing of a region whose records had come steadily.
func (c calendar) unread(region string, from, end time.Time) (times []time.Time) {
	inARow, steady := 0, false
	for date := from; date.Before(end); date = date.Add(day) {
		covered, watched := c.read[regionDay{region, dayOf(date)}]
		if !steady {
			covered = c.read[regionDay{anyRegion, dayOf(date)}]
		}
		if covered < day {
			times = append(times, date.Add(covered))
		}
		if watched {
			inARow++
			steady = inARow >= steadyDays
		} else {
			inARow = 0
		}
	}
	return times
}

// merged joins the gaps of one place and cause that touch or overlap.
func merged(gaps []Gap) (joined []Gap) {
	slices.SortFunc(gaps, func(a, b Gap) int {
		return cmp.Or(byPlace(a, b), cmp.Compare(a.Cause, b.Cause), a.Since.Compare(b.Since))
	})
	for _, g := range gaps {
		last := len(joined) - 1
		if last >= 0 && byPlace(joined[last], g) == 0 && joined[last].Cause == g.Cause && g.Since.Sub(joined[last].Until) <= time.Second {
			joined[last].Until = latest(joined[last].Until, g.Until)
		} else {
			joined = append(joined, g)
		}
	}
	return joined
}

func byPlace(a, b Gap) int {
	return cmp.Or(cmp.Compare(a.Account, b.Account), cmp.Compare(a.Region, b.Region))
}

func earliest(times ...time.Time) time.Time { return slices.MinFunc(times, time.Time.Compare) }

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }
