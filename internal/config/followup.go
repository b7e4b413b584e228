package config

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/base/input"
)

// breakGlassGrace is how long someone who broke the glass is left to work before a review is asked for.
const breakGlassGrace = time.Hour

// BreakGlass is a role kept for emergencies.
type BreakGlass struct {
	Name  string `yaml:"name" required:"true" doc:"A unique name."`
	Roles Globs  `yaml:"roles" required:"true" doc:"Patterns for role ARNs, with the role's path."`
}

// Incident is a declared window, which includes From and excludes Until. Parse leaves both in RFC 3339.
type Incident struct {
	Name     string   `yaml:"name" required:"true" doc:"A unique name."`
	From     string   `yaml:"from" required:"true" doc:"When it began, such as 2026-12-01 14:00. UTC unless it gives a zone."`
	Until    string   `yaml:"until" required:"true" doc:"When it ends. A date alone includes that whole day."`
	Accounts []string `yaml:"accounts" doc:"The accounts that it covers. All, if left out."`
}

// Escalation says when an open finding is overdue, and who then hears of it.
type Escalation struct {
	Slack     string    `yaml:"slack" doc:"The channel for overdue findings, in quotes."`
	Deadlines Deadlines `yaml:"deadlines" doc:"How long a finding of each severity may stay open."`
}

// Deadlines holds spans as ParseSpan reads them. Config.Deadline supplies the defaults.
type Deadlines struct {
	Critical string `yaml:"critical" doc:"A span such as 36h or 7d. The default is 1d."`
	High     string `yaml:"high" doc:"A span such as 36h or 7d. The default is 7d."`
	Medium   string `yaml:"medium" doc:"A span such as 36h or 7d. The default is 30d."`
	Low      string `yaml:"low" doc:"A span such as 36h or 7d. The default is 90d."`
}

// Digest says where the weekly digest goes, and whose weeks it counts.
type Digest struct {
	Slack    string `yaml:"slack" doc:"The channel for the digest of the whole estate, in quotes."`
	Timezone string `yaml:"timezone" doc:"The zone in which weeks begin, such as Europe/Berlin. The default is UTC."`
}

// MayApprove reports whether a person, in any letter case, may approve exceptions for an owner's resources.
func (c *Config) MayApprove(owner, person string) bool {
	team, _ := c.Owner(owner)
	person = strings.ToLower(strings.TrimSpace(person))
	return person != "" && slices.ContainsFunc(slices.Concat(c.Approvers, team.Approvers), func(pattern string) bool {
		return input.Match(strings.ToLower(pattern), person)
	})
}

// Review names the incident or break-glass entry that a call came under, and says when to ask for its review.
// The name is empty if there is neither. An incident comes first, so that nobody is asked while it lasts.
func (c *Config) Review(role, account string, at time.Time) (name string, due time.Time) {
	for _, incident := range c.Incidents {
		from, until, ok := incident.Window()
		covered := len(incident.Accounts) == 0 || slices.Contains(incident.Accounts, account)
		if ok && covered && !at.Before(from) && at.Before(until) && until.After(due) {
			name, due = incident.Name, until
		}
	}
	if name != "" || role == "" {
		return name, due
	}
	for _, entry := range c.BreakGlass {
		if entry.Roles.Match(role) {
			return entry.Name, at.Add(breakGlassGrace)
		}
	}
	return "", time.Time{}
}

// Window gives the two ends as times. ok is always true of an incident that Parse returned.
func (i Incident) Window() (from, until time.Time, ok bool) {
	from, badFrom := time.Parse(time.RFC3339, i.From)
	until, badUntil := time.Parse(time.RFC3339, i.Until)
	return from, until, badFrom == nil && badUntil == nil
}

// Deadline is how long a finding of a severity may stay open. An unknown severity counts as low.
func (c *Config) Deadline(level Level) time.Duration {
	set := c.Escalation.Deadlines
	written, usual := set.Low, 90*day
	switch level {
	case "critical":
		written, usual = set.Critical, day
	case "high":
		written, usual = set.High, 7*day
	case "medium":
		written, usual = set.Medium, 30*day
	}
	if span, err := ParseSpan(written); err == nil {
		return span
	}
	return usual
}

// Zone is the time zone in which the digest's weeks begin.
func (c *Config) Zone() *time.Location {
	zone, _ := input.FindZone(c.Digest.Timezone)
	return cmp.Or(zone, time.UTC)
}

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
