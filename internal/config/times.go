package config

import (
	"errors"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata"
	"unicode"
)

const (
	day         = 24 * time.Hour
	longestSpan = 3650 * day
)

var units = map[string]time.Duration{
	"min": time.Minute, "minute": time.Minute, "h": time.Hour, "hr": time.Hour, "hour": time.Hour,
	"d": day, "day": day, "w": 7 * day, "week": 7 * day,
}

// ParseSpan reads a length of time such as 36h, 7d, "2 weeks" or 1d12h. Its error says only what to write instead.
func ParseSpan(text string) (time.Duration, error) {
	const numerals = digits + "."
	errForm := errors.New("write a number and a unit, as in 90min, 36h, 7d or 2w")
	var total float64
	for rest := strings.ToLower(strings.Join(strings.Fields(text), "")); rest != ""; {
		afterNumber := strings.TrimLeft(rest, numerals)
		number, err := strconv.ParseFloat(strings.TrimSuffix(rest, afterNumber), 64)
		rest = strings.TrimLeft(afterNumber, letters)
		word := strings.TrimSuffix(afterNumber, rest)
		unit, known := units[strings.TrimSuffix(word, "s")]
		switch {
		case word == "m":
			return 0, errors.New("m could be minutes or months; write min, or days as in 30d")
		case err != nil || !known:
			return 0, errForm
		}
		total += number * float64(unit)
	}
	if total < float64(time.Minute) || total > float64(longestSpan) {
		return 0, errors.New("write a span between a minute and ten years, such as 7d")
	}
	return time.Duration(total), nil
}

var (
	dateLayouts = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "20060102",
		"2 Jan 2006", "2 January 2006", "2-Jan-2006", "Jan 2 2006", "January 2 2006",
	}
	clockLayouts  = []string{"15:04", "15:04:05", "3:04PM", "3:04 PM", "3:04:05 PM", "3PM", "3 PM"}
	offsetLayouts = []string{"", "Z07:00", " Z07:00", "Z0700", " Z0700", "Z07", " Z07"}
)

// ParseTime reads a date with an optional time and zone, in UTC if it has none. It returns the start and the
// end of what was written, which differ only for a date alone. Its error says only what to write instead.
func ParseTime(text string) (start, end time.Time, err error) {
	words, zone := strings.Fields(strings.ReplaceAll(text, ",", " ")), time.UTC
	if last := len(words) - 1; last > 0 {
		if named, ok := findZone(words[last]); ok {
			words, zone = words[:last], named
		}
	}
	text = strings.ToUpper(strings.Join(words, " "))
	for _, date := range dateLayouts {
		if t, err := time.ParseInLocation(date, text, zone); err == nil {
			return t.UTC(), t.AddDate(0, 0, 1).UTC(), nil
		}
		for _, clock := range clockLayouts {
			for _, offset := range offsetLayouts {
				for _, between := range []string{"T", " "} {
					if t, err := time.ParseInLocation(date+between+clock+offset, text, zone); err == nil {
						return t.UTC(), t.UTC(), nil
					}
				}
			}
		}
	}
	return start, end, timeAdvice(words)
}

func timeAdvice(words []string) error {
	if len(words) > 0 {
		parts := strings.FieldsFunc(words[0], unicode.IsPunct)
		if len(parts) == 3 && len(parts[0]) <= 2 && onlyOf(strings.Join(parts, ""), digits) {
			return errors.New("day and month can be mistaken for each other; put the year first, as in 2026-12-01")
		}
		last := strings.ToLower(words[len(words)-1])
		if len(words) > 1 && onlyOf(last, letters) && strings.HasSuffix(last, "t") {
			return errors.New("a zone's abbreviation can mean several zones; write an offset such as +01:00, or a name such as Europe/Berlin")
		}
	}
	return errors.New("write it as 2026-12-01, 2026-12-01 14:00 or 2026-12-01T14:00+01:00")
}

// findZone knows UTC and names of the form Area/City. It refuses the likes of EST, which ignores summer
// time, and Local, which differs between a laptop and Lambda.
func findZone(name string) (*time.Location, bool) {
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
