package config_test

import (
	"strings"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/base/input"
	"github.com/driftledger/driftledger/internal/config"
)

func TestTimesAsPeopleWriteThem(t *testing.T) {
	want := time.Date(2026, time.July, 1, 14, 0, 0, 0, time.UTC)
	for _, text := range []string{
		"2026-07-01T14:00:00Z", "2026-07-01t14:00:00.000z", "2026-07-01 14:00", "2026/7/1 14:00 utc", "2026-07-01 16:00 +02:00",
		"2026-07-01T09:00-0500", "1 Jul 2026, 16:00 Europe/Berlin", "July 1, 2026 10:00 am america/new_york", "1-JUL-2026 2pm",
	} {
		if got, _, err := input.ParseTime(text); err != nil || !got.Equal(want) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func TestDeadlines(t *testing.T) {
	c, err := config.Parse("f", []byte("escalation: {deadlines: {critical: 1d12h, high: 2 Weeks, low: 90min}}"))
	if err != nil {
		t.Fatal(err)
	}
	for level, hours := range map[config.Level]float64{"critical": 36, "high": 14 * 24, "medium": 30 * 24, "low": 1.5} {
		if got := c.Deadline(level).Hours(); got != hours {
			t.Errorf("%s: got %v hours, want %v", level, got, hours)
		}
	}
}

func TestReview(t *testing.T) {
	c, err := config.Parse("f", []byte(`
break_glass: [{name: glass, roles: "arn:aws:iam::*:role/emergency"}]
incidents: [{name: outage, from: 2026-07-01 14:00, until: 2026-07-02, accounts: 1111-1111-1111}]`))
	if err != nil {
		t.Fatal(err)
	}
	const glass, prod = "arn:aws:iam::111111111111:role/emergency", "111111111111"
	from := time.Date(2026, time.July, 1, 14, 0, 0, 0, time.UTC)
	end := time.Date(2026, time.July, 3, 0, 0, 0, 0, time.UTC)
	for _, test := range []struct {
		role, account, name string
		at, due             time.Time
	}{
		{"", prod, "outage", from, end},
		{glass, prod, "outage", end.Add(-time.Second), end},
		{glass, prod, "glass", end, end.Add(time.Hour)},
		{"", prod, "", from.Add(-time.Second), time.Time{}},
		{"", "222222222222", "", from, time.Time{}},
	} {
		if name, due := c.Review(test.role, test.account, test.at); name != test.name || !due.Equal(test.due) {
			t.Errorf("%+v: got %q, due %v", test, name, due)
		}
	}
}

func TestFollowUpMistakesHaveLines(t *testing.T) {
	for file, want := range map[string]string{
		"incidents:\n- name: a\n  from: 01/02/2026\n  until: 2026-03-01":           "f:3: \"01/02/2026\" is not a time; day and month",
		"incidents:\n- name: a\n  from: 2026-01-02 10:00 CST\n  until: 2026-03-01": "abbreviation",
		"incidents:\n- name: a\n  from: 2026-03-02\n  until: 2026-03-01":           "f:4: this incident ends",
		"incidents:\n- name: a\n  from: 2026-03-02":                                "f:2: this incident has no until",
		"break_glass:\n- name: a":                                                  "f:2: this break-glass entry has no roles",
		"escalation:\n  deadlines:\n    high: 7":                                   "f:3: \"7\" is not a deadline; write a number and a unit",
		"escalation:\n  deadlines:\n    low: 3m":                                   "minutes or months",
		"escalation:\n  deadlines:\n    low: 0d":                                   "between a minute and ten years",
		"digest:\n  timezone: Local":                                               "f:2: \"Local\" is not a time zone",
	} {
		if _, err := config.Parse("f", []byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v, want %s", file, err, want)
		}
	}
}
