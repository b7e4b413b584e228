package seal

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/gap"
)

// A change, a decision or an answer belongs to a period if its day does. Other entries bear on more periods
// than that, so they are sealed under a day with a prefix, which says which periods' bundles must hold them.
const (
	everyPeriod  = "always"     // trail calls, and the beginning of the watches
	findingsFrom = "findings:"  // each period that ends on the day or later
	decidedFrom  = "unmanaged:" // likewise
	watchedOn    = "watched:"   // each period that has the day, or begins soon after it
)

// Days lists in order the days, with or without a prefix, whose sealed entries bear on a period. An empty day is no limit.
func Days(seals []Signed, firstDay, lastDay string) []string {
	remembered := ""
	if first, err := time.Parse(time.DateOnly, firstDay); err == nil {
		remembered = sealDay(first.Add(-gap.Remembered))
	}
	from := map[string]string{"": firstDay, watchedOn: remembered}
	days := map[string]bool{}
	for _, s := range seals {
		for _, sealed := range s.Days {
			prefix, day := splitDay(sealed.Day)
			if day == everyPeriod || day >= from[prefix] && (lastDay == "" || day <= lastDay) {
				days[sealed.Day] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(days))
}

func splitDay(sealed string) (prefix, day string) {
	i := strings.IndexByte(sealed, ':') + 1
	return sealed[:i], sealed[i:]
}

// FirstDays gives the earliest day that has a sealed change, and the earliest that has a watch. Either may be zero.
func FirstDays(seals []Signed) (changed, watched time.Time) {
	first := map[string]time.Time{}
	for _, sealed := range slices.Backward(Days(seals, "", "")) {
		prefix, day := splitDay(sealed)
		if date, err := time.Parse(time.DateOnly, day); err == nil {
			first[prefix] = date
		}
	}
	return first[""], first[watchedOn]
}

func sealDay(t time.Time) string { return t.UTC().Format(time.DateOnly) }
