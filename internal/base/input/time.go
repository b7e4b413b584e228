package input

import (
	"errors"
	"strings"
	"time"
	_ "time/tzdata" // a Lambda function has no zone files
	"unicode"

	"github.com/driftledger/driftledger/internal/base/memo"
)

// The spellings that people, exports and spreadsheets give a time, once commas are dropped.
// Seconds may have a fraction.
var (
	unambiguousDates = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "2006 1 2", "20060102",
		"2 Jan 2006", "2 January 2006", "2-Jan-2006", "Jan 2 2006", "January 2 2006",
		"Mon 2 Jan 2006", "Monday January 2 2006", "Monday 2 January 2006",
	}
	clocks  = []string{"15:04:05", "15:04", "3:04:05 PM", "3:04 PM", "3:04PM", "3 PM", "3PM"}
	offsets = []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " Z07", " (UTC)", " (UTC-07:00)"}

	decimalComma     = memo.Pattern(`(:\d\d:\d\d),(\d)`)
	yearLast         = memo.Pattern(`^\s*\d\d?\pP+\d+\pP+\d+(\s|,|$)`)
	zoneAbbreviation = memo.Pattern(`(?i)\S[\s,]+[a-z]*t\s*$`)
)

// ErrDayOrMonth refuses a date such as 01/02/2026.
var ErrDayOrMonth = errors.New("day and month can be mistaken for each other; put the year first, as in 2026-12-01")

// ParseTime reads a date with an optional time and zone, in UTC if it has none. It returns the start and the
// end of what was written, which differ only for a date alone. Its error says only what to write instead.
func ParseTime(text string) (start, end time.Time, err error) {
	for _, layout := range []string{time.RFC3339, "20060102T150405Z0700"} {
		if t, err := time.Parse(layout, text); err == nil && inRange(t) {
			return t.UTC(), t.UTC(), nil
		}
	}
	start, end, ok := ParseTimeAs(text, unambiguousDates...)
	switch {
	case ok:
		return start, end, nil
	case yearLast().MatchString(text):
		return start, end, ErrDayOrMonth
	case zoneAbbreviation().MatchString(text):
		return start, end, errors.New("a zone's abbreviation can mean several zones; write an offset such as +01:00, or a name such as Europe/Berlin")
	}
	return start, end, errors.New("write it as 2026-12-01, 2026-12-01 14:00 or 2026-12-01T14:00+01:00")
}

// ParseTimeAs is ParseTime for a caller that has its own layouts for the date.
func ParseTimeAs(text string, dates ...string) (start, end time.Time, ok bool) {
	text, zone := cutZone(text)
	for _, date := range dates {
		day, err := time.ParseInLocation(date, text, zone)
		if err == nil {
			return day.UTC(), day.AddDate(0, 0, 1).UTC(), true
		}
		// An error names no element of the layout when the date fits and more text follows it.
		if failure, ok := errors.AsType[*time.ParseError](err); !ok || failure.LayoutElem != "" {
			continue
		}
		if t, ok := parseWithClock(date, text, zone); ok {
			return t, t, true
		}
	}
	return start, end, false
}

// cutZone takes a zone's name off the end of a text, and gives the rest in capitals, without commas.
func cutZone(text string) (string, *time.Location) {
	text = decimalComma().ReplaceAllString(text, "$1.$2")
	words, zone := strings.Fields(strings.ReplaceAll(text, ",", " ")), time.UTC
	if last := len(words) - 1; last > 0 {
		if named, ok := FindZone(words[last]); ok {
			words, zone = words[:last], named
		}
	}
	return strings.ToUpper(strings.Join(words, " ")), zone
}

func parseWithClock(date, text string, zone *time.Location) (time.Time, bool) {
	for _, clock := range clocks {
		for _, offset := range offsets {
			for _, between := range []string{" ", "T"} {
				if t, err := time.ParseInLocation(date+between+clock+offset, text, zone); err == nil && inRange(t) {
					return t.UTC(), true
				}
			}
		}
	}
	return time.Time{}, false
}

// inRange keeps out the times that RFC 3339 cannot spell in UTC.
func inRange(t time.Time) bool {
	year := t.UTC().Year()
	return year >= 0 && year <= 9999
}

// FindZone knows UTC and names of the form Area/City. It refuses the likes of EST, which ignores summer
// time, and Local, which differs between a laptop and Lambda.
func FindZone(name string) (*time.Location, bool) {
	if strings.EqualFold(name, "UTC") || strings.EqualFold(name, "GMT") {
		return time.UTC, true
	}
	if !strings.Contains(name, "/") {
		return nil, false
	}
	name = strings.ReplaceAll(name, " ", "_")
	for _, spelling := range []string{name, capitalized(name)} {
		if zone, err := time.LoadLocation(spelling); err == nil {
			return zone, true
		}
	}
	return nil, false
}

// capitalized turns america/new_york into America/New_York.
func capitalized(name string) string {
	previous := '/'
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(previous) {
			previous = unicode.ToLower(r)
		} else {
			previous = unicode.ToUpper(r)
		}
		return previous
	}, name)
}
