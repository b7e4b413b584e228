package cli

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/driftledger/driftledger/internal/base/input"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/digest"
)

const dateForms = `A DATE is a UTC day (2026-12-01, today, yesterday, or 7d or 2w ago), a time
(2026-12-01T09:30:00Z, now, or 24h or 90m ago), an ISO week (2026-W49), a month
(2026-12) or a quarter (2026-Q4).`

const dateHelp = dateForms + `
A range includes both ends, and --period 7d runs up to today.`

const wholeDay = 24 * time.Hour

// day is a flag that takes a DATE: a second, a UTC day, a week, a month or a quarter.
type day struct {
	start, end time.Time // end is excluded
	// ago means that it was given as a span back from now.
	ago bool
	now func() time.Time
}

func (a *application) dayFlag(command *cobra.Command, d *day, name, usage string) {
	d.now = a.env.Now
	dateFlag(command, d, name, usage)
}

func dateFlag(command *cobra.Command, value pflag.Value, name, usage string) {
	command.Flags().Var(value, name, usage)
	must(command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions([]string{"today", "yesterday", "7d", "30d"}, cobra.ShellCompDirectiveNoFileComp)))
}

// periodFlag adds --period, which stands for both --since and --until. Add those first.
func periodFlag(command *cobra.Command, value pflag.Value) {
	dateFlag(command, value, "period", "--since and --until at once: all of `DATE`, such as 2026-Q4")
	command.MarkFlagsMutuallyExclusive("period", "since")
	command.MarkFlagsMutuallyExclusive("period", "until")
}

type bothEnds struct{ since, until *day }

func (bothEnds) Type() string     { return "date" }
func (b bothEnds) String() string { return b.since.String() }

func (b bothEnds) Set(text string) error {
	err := b.since.Set(text)
	*b.until = b.since.asPeriod()
	return err
}

// days is a flag that takes a DATE each time it is given.
type days struct {
	given []day
	now   func() time.Time
}

func (a *application) daysFlag(command *cobra.Command, d *days, name, usage string) {
	d.now = a.env.Now
	dateFlag(command, d, name, usage)
}

func (*days) Type() string     { return "date" }
func (d *days) String() string { return new(d.covering()).String() }

func (d *days) Set(text string) error {
	one := day{now: d.now}
	err := one.Set(text)
	d.given = append(d.given, one)
	return err
}

// covering runs from the earliest start to the latest end. It is zero if none was given.
func (d *days) covering() day {
	if len(d.given) == 0 {
		return day{}
	}
	return day{
		start: slices.MinFunc(d.given, func(a, b day) int { return a.start.Compare(b.start) }).start,
		end:   slices.MaxFunc(d.given, func(a, b day) int { return a.end.Compare(b.end) }).end,
	}
}

func (*day) Type() string { return "date" }

func (d *day) String() string {
	switch {
	case d.start.IsZero():
		return ""
	case d.isTime():
		return d.start.Format(time.RFC3339)
	}
	return d.start.Format(time.DateOnly)
}

func (d *day) isTime() bool { return d.end.Sub(d.start) == time.Second }

// first is the start of its first day, or zero if it was not given.
func (d *day) first() time.Time { return d.start.Truncate(wholeDay) }

// last is the start of its last day, or zero if it was not given.
func (d *day) last() time.Time {
	if d.end.IsZero() {
		return d.end
	}
	return d.end.Add(-time.Second).Truncate(wholeDay)
}

// asPeriod makes a span back from now run up to the end of today.
func (d *day) asPeriod() day {
	whole := *d
	if d.ago {
		whole.end = d.now().UTC().Truncate(wholeDay).Add(wholeDay)
	}
	return whole
}

func (d *day) span(start time.Time, months, days int) {
	d.start, d.end = start, start.AddDate(0, months, days)
}

// second is as fine as a record's time.
func (d *day) second(at time.Time) {
	d.start = at.Truncate(time.Second)
	d.end = d.start.Add(time.Second)
}

func (d *day) Set(text string) error {
	d.ago = false
	text = strings.TrimSpace(text)
	if at, end, err := input.ParseTime(text); err == nil && at.Equal(end) {
		d.second(at)
		return nil
	}
	text = strings.ToLower(text)
	if d.setRelative(text) {
		return nil
	}
	spaced := strings.Join(strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("-/., ", r) }), " ")
	if start, end, err := input.ParseTime(spaced); err == nil && start.Before(end) {
		d.span(start, 0, 1)
		return nil
	}
	if start, end, ok := input.ParseTimeAs(spaced, "2006 1", "1 2006", "Jan 2006", "January 2006"); ok && start.Before(end) {
		d.span(start, 1, 0)
		return nil
	}
	for _, shape := range []string{`^(?P<year>\d{4}) ?(?P<unit>[qw])(?P<n>\d\d?)$`, `^(?P<unit>[qw])(?P<n>\d\d?) (?P<year>\d{4})$`} {
		pattern := regexp.MustCompile(shape)
		if m := pattern.FindStringSubmatch(spaced); m != nil {
			year, yearErr := strconv.Atoi(m[pattern.SubexpIndex("year")])
			n, err := strconv.Atoi(m[pattern.SubexpIndex("n")])
			return errors.Join(yearErr, err, d.setNumbered(year, m[pattern.SubexpIndex("unit")], n))
		}
	}
	if _, _, ok := input.ParseTimeAs(spaced, "2 1 2006", "1 2 2006"); ok {
		return input.ErrDayOrMonth
	}
	return errors.New("use a UTC day such as 2026-12-01, today, 7d or 2w, a time such as 2026-12-01T09:30:00Z or 24h, or 2026-W49, 2026-12 or 2026-Q4")
}

// setNumbered takes the nth quarter (q) or ISO week (w) of a year.
func (d *day) setNumbered(year int, unit string, n int) error {
	if unit == "q" {
		if n < 1 || n > 4 {
			return errors.New("quarters run from Q1 to Q4")
		}
		d.span(time.Date(year, time.Month(3*n-2), 1, 0, 0, 0, 0, time.UTC), 3, 0)
		return nil
	}
	week, err := digest.ParseWeek(fmt.Sprintf("%04d-W%d", year, n))
	if err != nil {
		return fmt.Errorf("%d has no week %d: %w", year, n, err)
	}
	d.span(week.Monday(), 0, 7)
	return nil
}

// setRelative takes a DATE that counts back from now, and reports whether the text is one.
func (d *day) setRelative(text string) bool {
	now := d.now().UTC()
	if back := slices.Index([]string{"today", "yesterday"}, text); back >= 0 {
		d.span(now.Truncate(wholeDay).AddDate(0, 0, -back), 0, 1)
		return true
	}
	span, inDays, ok := spanAgo(text)
	switch {
	case !ok:
		return false
	case inDays:
		d.span(now.Add(-span).Truncate(wholeDay), 0, 1)
	default:
		d.second(now.Add(-span))
	}
	d.ago = true
	return true
}

// spanAgo reads 24h, 2w or "3 days ago", in lower case, and reports whether it counts whole days.
func spanAgo(text string) (span time.Duration, inDays, ok bool) {
	switch text {
	case "now":
		return 0, false, true
	case "0d":
		return 0, true, true
	}
	text = strings.TrimSpace(strings.TrimSuffix(text, "ago"))
	span, err := config.ParseSpan(text)
	if err != nil {
		span, err = time.ParseDuration(text)
	}
	return span, span%wholeDay == 0 && strings.ContainsAny(text, "dw"), err == nil && span >= 0
}

// period turns a range of dates that includes both ends into one of times that excludes its end.
func period(since, until day) (from, to time.Time, err error) {
	if !until.end.IsZero() && !since.start.Before(until.end) {
		if !until.isTime() {
			until.start = until.last()
		}
		return from, to, fmt.Errorf("--since %s is after --until %s", &since, &until)
	}
	return since.start, until.end, nil
}
