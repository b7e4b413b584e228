package page

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/gap"
)

const (
	// silence is the shortest time without a file that the sweep keeps as a gap.
	silence = 6 * time.Hour
	// keptGaps is how many of those a mark holds before it forgets the oldest.
	keptGaps = 100
)

// watch is a row of the table of accounts and regions.
type watch struct {
	place
	Records   *activity
	Swept     bool
	Holes     []hole
	MoreHoles int
}

// hole is a time for which the sweep cannot vouch.
type hole struct {
	From, To time.Time
	Why      string
}

func (w watch) whole() bool { return w.Swept && len(w.Holes) == 0 }

// watches lists every place that was swept or has records. Those with something to explain come
// first, so that a table that is cut short loses only good news while it can.
func (f *Facts) watches(from, to time.Time) []watch {
	var rows []watch
	swept := map[place]bool{}
	for _, mark := range f.Marks {
		at, all := place{mark.Account, mark.Region}, holes(mark, from, to)
		shown := min(len(all), maxHoles)
		swept[at] = true
		rows = append(rows, watch{place: at, Records: f.seen[at], Swept: true, Holes: all[:shown], MoreHoles: len(all) - shown})
	}
	for at, records := range f.seen {
		if !swept[at] {
			rows = append(rows, watch{place: at, Records: records})
		}
	}
	slices.SortStableFunc(rows, func(a, b watch) int {
		switch {
		case a.whole() == b.whole():
			return cmp.Or(strings.Compare(a.Account, b.Account), strings.Compare(a.Region, b.Region))
		case a.whole():
			return 1
		}
		return -1
	})
	return rows
}

// holes gives those of a mark that fall between two times, oldest first.
func holes(mark gap.SweepMark, from, to time.Time) (found []hole) {
	add := func(start, end time.Time, why string) {
		h := hole{later(start, from), slices.MinFunc([]time.Time{end, to}, time.Time.Compare), why}
		if h.From.Before(h.To) {
			found = append(found, h)
		}
	}
	add(from, mark.FirstSwept, "not yet watched")
	if len(mark.Gaps) >= keptGaps {
		add(mark.FirstSwept, mark.Gaps[0].From, "silences this old are no longer known")
	}
	for _, gap := range mark.Gaps {
		add(gap.From, gap.To, "no log file came")
	}
	if quiet := later(mark.NewestFile, mark.FirstSwept); mark.Watermark.Sub(quiet) >= silence {
		add(quiet, mark.Watermark, "no log file came")
	}
	add(mark.Watermark, to, "not yet checked")
	return found
}

func later(a, b time.Time) time.Time { return slices.MaxFunc([]time.Time{a, b}, time.Time.Compare) }
