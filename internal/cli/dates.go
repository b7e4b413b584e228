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

	"github.com/driftledger/driftledger/internal/base/input"
)

const dateHelp = `A DATE is a UTC day (2026-12-01, today, yesterday, or 7d for seven days ago), an
ISO week (2026-W49), a month (2026-12) or a quarter (2026-Q4). A range includes
both ends, and --period 7d runs up to today.`

// day is a flag that takes a run of whole UTC days: one, a week, a month or a quarter.
type day struct {
	start, end time.Time // end is excluded
	// ago means that it was given as a number of days back.
	ago bool
	now func() time.Time
}

func (a *application) dayFlag(command *cobra.Command, d *day, name, usage string) {
	d.now = a.env.Now
	command.Flags().Var(d, name, usage)
	must(command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions([]string{"today", "yesterday", "7d", "30d"}, cobra.ShellCompDirectiveNoFileComp)))
}

// periodFlag adds --period, which sets both since and until. Add their own flags first.
func (a *application) periodFlag(command *cobra.Command, since, until *day) {
	command.Flags().Var(bothEnds{since, until}, "period", "--since and --until at once: all of `DATE`, such as 2026-Q4")
	must(command.RegisterFlagCompletionFunc("period", cobra.NoFileCompletions))
	command.MarkFlagsMutuallyExclusive("period", "since")
	command.MarkFlagsMutuallyExclusive("period", "until")
}

type bothEnds struct{ since, until *day }

func (bothEnds) Type() string     { return "date" }
func (b bothEnds) String() string { return b.since.String() }

func (b bothEnds) Set(text string) error {
	if err := b.since.Set(text); err != nil {
		return err
	}
	if b.since.ago {
		text = "today"
	}
	return b.until.Set(text)
}

func (*day) Type() string { return "date" }

func (d *day) String() string {
	if d.start.IsZero() {
		return ""
	}
	return d.start.Format(time.DateOnly)
}

// last is the start of its last day, or zero if it was not given.
func (d *day) last() time.Time {
	if d.end.IsZero() {
		return d.end
	}
	return d.end.AddDate(0, 0, -1)
}

func (d *day) span(start time.Time, months, days int) {
	d.start, d.end = start, start.AddDate(0, months, days)
}

func (d *day) Set(text string) error {
	text = strings.ToLower(strings.TrimSpace(text))
	if ago, ok := daysAgo(text); ok {
		d.span(d.now().UTC().Truncate(24*time.Hour).AddDate(0, 0, -ago), 0, 1)
		d.ago = strings.HasSuffix(text, "d")
		return nil
	}
	d.ago = false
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
	return errors.New("use a UTC day such as 2026-12-01, today, yesterday or 7d (days ago), or 2026-W49, 2026-12 or 2026-Q4")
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
	// 4 January is always in week 1.
	fourth := time.Date(year, time.January, 4, 0, 0, 0, 0, time.UTC)
	monday := fourth.AddDate(0, 0, 7*(n-1)-(int(fourth.Weekday())+6)%7)
	if _, week := monday.ISOWeek(); week != n {
		return fmt.Errorf("%d has no week %d", year, n)
	}
	d.span(monday, 0, 7)
	return nil
}

func daysAgo(text string) (int, bool) {
	if ago := slices.Index([]string{"today", "yesterday"}, text); ago >= 0 {
		return ago, true
	}
	number, ok := strings.CutSuffix(text, "d")
	ago, err := strconv.ParseUint(number, 10, 16)
	return int(ago), ok && err == nil
}

// period turns a range of dates that includes both ends into one of times that excludes its end.
func period(since, until day) (from, to time.Time, err error) {
	if !until.end.IsZero() && !since.start.Before(until.end) {
		return from, to, fmt.Errorf("--since %s is after --until %s", &since, until.last().Format(time.DateOnly))
	}
	return since.start, until.end, nil
}
