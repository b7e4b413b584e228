package cloudtrail

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/base/input"
)

// The dates that a spreadsheet writes. One that fits both lists is taken only if both readings agree.
var (
	dayFirstDates   = []string{"2/1/2006", "2-1-2006", "2/1/06", "2.1.2006", "2.1.06", "2-Jan-06"}
	monthFirstDates = []string{"1/2/2006", "1-2-2006", "1/2/06"}
)

// parseTime reads an eventTime, which must have a time of day. With no zone it is UTC, as all of CloudTrail's are.
func parseTime(text string) (time.Time, error) {
	const fix = "write it as 2026-12-01T09:14:03Z"
	text = strings.TrimSpace(text)
	if text == "" {
		return time.Time{}, errors.New("the record has no eventTime")
	}
	if start, end, err := input.ParseTime(text); err == nil && start.Equal(end) {
		return start, nil
	}
	if t, ok := parseEpoch(text); ok {
		return t, nil
	}
	dayFirst, isDayFirst := parseInstant(text, dayFirstDates)
	monthFirst, isMonthFirst := parseInstant(text, monthFirstDates)
	switch {
	case isDayFirst && isMonthFirst && !dayFirst.Equal(monthFirst):
		return time.Time{}, fmt.Errorf("eventTime %.40q is ambiguous, as its day and month could be either way round: %s", text, fix)
	case isDayFirst:
		return dayFirst, nil
	case isMonthFirst:
		return monthFirst, nil
	}
	return time.Time{}, fmt.Errorf("eventTime %.40q is not a time, or could mean more than one: %s", text, fix)
}

func parseInstant(text string, dates []string) (time.Time, bool) {
	start, end, ok := input.ParseTimeAs(text, dates...)
	return start, ok && start.Equal(end)
}

// parseEpoch reads seconds or milliseconds since 1970. Their ranges do not overlap from 2001 to 2286.
func parseEpoch(text string) (time.Time, bool) {
	count, err := strconv.ParseFloat(text, 64)
	if count < 1e10 {
		count *= 1000
	}
	return time.UnixMilli(int64(math.Round(count))).UTC(), err == nil && count >= 1e12 && count < 1e13
}

// asCloudTrailWrites respells a session's time that an export or a spreadsheet has altered, so that the record keeps its
// hash. The form with no hyphens, which some of CloudTrail's own records have, stays as it is.
func asCloudTrailWrites(text string) string {
	if !strings.Contains(text, "-") || len(text) == len("2026-12-01T09:14:03Z") && text[10] == 'T' {
		return text
	}
	t, err := parseTime(text)
	if err != nil {
		return text
	}
	return t.UTC().Format(time.RFC3339Nano)
}
