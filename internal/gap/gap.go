package gap

import "time"

// Gap is an account, region and span of time whose records were not read, or not logged. It includes both its ends.
type Gap struct {
	Account string    `json:"account"`
	Region  string    `json:"region"`
	Since   time.Time `json:"since"`
	Until   time.Time `json:"until"`
	Cause   Cause     `json:"cause"`
}

// Holds reports whether another gap says no more than this one.
func (g Gap) Holds(other Gap) bool {
	return byPlace(g, other) == 0 && g.Cause == other.Cause && !other.Since.Before(g.Since) && !other.Until.After(g.Until)
}

// Cause is why records are missing.
type Cause string

// The causes.
const (
	// Unread means that no record was read. From its files alone, a trail that is off looks the same.
	Unread Cause = "unread"
	// LoggingOff means that a record shows someone stopping or deleting the trail, or taking management writes out of its selectors.
	LoggingOff Cause = "logging_off"
)

const (
	// sweepStalled allows for a watermark that trails the clock, as files come late.
	sweepStalled = time.Hour
	// longSilence is how long a trail must go without a file before that counts as a gap.
	longSilence = 6 * time.Hour
)

// Stalled reports whether the sweep has stopped keeping up with the folder.
func (m SweepMark) Stalled(now time.Time) bool { return now.Sub(m.Watermark) > sweepStalled }

// Between gives the folder's gaps that reach past a time: its silences, and what the sweep has yet to read by now.
func (m SweepMark) Between(since, now time.Time) []Gap {
	var gaps []Gap
	add := func(from, to time.Time) {
		if to.After(since) {
			gaps = append(gaps, Gap{m.Account, m.Region, from, to, Unread})
		}
	}
	for _, silence := range m.Gaps {
		add(silence.From, silence.To)
	}
	heard := m.NewestFile
	if heard.Before(m.FirstSwept) {
		heard = m.FirstSwept
	}
	switch {
	case m.Watermark.Sub(heard) >= longSilence:
		add(heard, now)
	case m.Stalled(now):
		add(m.Watermark, now)
	}
	return gaps
}
