package digest

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Week is an ISO 8601 week. It runs from Monday to Sunday, in whichever zone it is placed.
type Week struct{ Year, Number int }

// WeekOf gives the week that a time falls in, in a zone.
func WeekOf(t time.Time, zone *time.Location) Week {
	year, number := t.In(zone).ISOWeek()
	return Week{year, number}
}

// LastComplete gives the latest week that has ended.
func LastComplete(now time.Time, zone *time.Location) Week { return WeekOf(now, zone).Add(-1) }

var weekForm = regexp.MustCompile(`^(\d{4})[-/ ]?[Ww](\d{1,2})$`)

// ParseWeek reads a week such as 2026-W49, or a day in it such as 2026-12-01.
func ParseWeek(text string) (Week, error) {
	text = strings.TrimSpace(text)
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		return WeekOf(day, time.UTC), nil
	}
	parts := weekForm.FindStringSubmatch(text)
	if parts == nil {
		return Week{}, errors.New("use an ISO week such as 2026-W49, or a day in it such as 2026-12-01")
	}
	year, yearErr := strconv.Atoi(parts[1])
	number, numberErr := strconv.Atoi(parts[2])
	if last := (Week{year + 1, 1}).Add(-1).Number; number < 1 || number > last {
		return Week{}, fmt.Errorf("the weeks of %d run from W01 to W%d", year, last)
	}
	return Week{year, number}, errors.Join(yearErr, numberErr)
}

func (w Week) String() string { return fmt.Sprintf("%04d-W%02d", w.Year, w.Number) }

// MarshalText gives the form 2026-W49.
func (w Week) MarshalText() ([]byte, error) { return []byte(w.String()), nil }

// UnmarshalText reads what ParseWeek does.
func (w *Week) UnmarshalText(text []byte) (err error) {
	*w, err = ParseWeek(string(text))
	return err
}

// Add gives the week so many later.
func (w Week) Add(weeks int) Week { return WeekOf(w.Monday().AddDate(0, 0, 7*weeks), time.UTC) }

// Start is the week's first instant in a zone. It ends where the next one starts.
func (w Week) Start(zone *time.Location) time.Time {
	start := w.mondayAt(0, zone)
	if start.Weekday() != time.Monday { // the clocks skipped midnight
		_, start = start.ZoneBounds()
	}
	return start
}

const sendingHour = 8

// Due is when the week's digests go out: the next Monday morning in a zone.
func (w Week) Due(zone *time.Location) time.Time { return w.Add(1).mondayAt(sendingHour, zone) }

func (w Week) mondayAt(hour int, zone *time.Location) time.Time {
	year, month, day := w.Monday().Date()
	return time.Date(year, month, day, hour, 0, 0, 0, zone)
}

// Monday gives the first day, in UTC. It counts from 4 January, which is always in week 1.
func (w Week) Monday() time.Time {
	fourth := time.Date(w.Year, time.January, 4, 0, 0, 0, 0, time.UTC)
	return fourth.AddDate(0, 0, 7*(w.Number-1)-(int(fourth.Weekday())+6)%7)
}

// Short gives the form W49.
func (w Week) Short() string { return fmt.Sprintf("W%02d", w.Number) }
