package input

import (
	"strings"
	"time"
	_ "time/tzdata"
	"unicode"
)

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
