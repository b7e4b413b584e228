package config

import (
	"time"

	"github.com/driftledger/driftledger/internal/base/input"
)

func (v validator) followUp(c *Config) {
	v.patterns("approvers", c.Approvers)
	entries := newNames("break-glass entry")
	for i, entry := range c.BreakGlass {
		at := index("break_glass", i)
		v.define(entries, at, entry.Name)
		if len(entry.Roles) == 0 {
			v.fail(at, "this break-glass entry has no roles; list the ARNs of your emergency roles")
		}
		v.roles(at+".roles", entry.Roles)
	}
	incidents := newNames("incident")
	for i := range c.Incidents {
		at := index("incidents", i)
		v.define(incidents, at, c.Incidents[i].Name)
		v.incident(at, &c.Incidents[i])
	}
	set := c.Escalation.Deadlines
	for i, written := range []string{set.Low, set.Medium, set.High, set.Critical} {
		if _, err := ParseSpan(written); written != "" && err != nil {
			v.fail("escalation.deadlines."+string(Levels[i]), "%q is not a deadline; %v", written, err)
		}
	}
	if name := c.Digest.Timezone; name != "" {
		if _, ok := input.FindZone(name); !ok {
			v.fail("digest.timezone", "%q is not a time zone; write UTC, or a name such as Europe/Berlin or America/New_York", name)
		}
	}
}

func (v validator) incident(at string, incident *Incident) {
	for i, id := range incident.Accounts {
		incident.Accounts[i] = v.account(index(at+".accounts", i), id)
	}
	from, _, hasFrom := v.moment(at, "from", incident.From)
	_, until, hasUntil := v.moment(at, "until", incident.Until)
	incident.From, incident.Until = from.Format(time.RFC3339), until.Format(time.RFC3339)
	if hasFrom && hasUntil && !until.After(from) {
		v.fail(at+".until", "this incident ends at %s, which is not after its start at %s", incident.Until, incident.From)
	}
}

func (v validator) moment(entry, key, written string) (start, end time.Time, ok bool) {
	start, end, err := input.ParseTime(written)
	switch {
	case written == "":
		v.fail(entry, "this incident has no %s; a window needs both ends, and you can move them later", key)
	case err != nil:
		v.fail(entry+"."+key, "%q is not a time; %v", written, err)
	}
	return start, end, err == nil
}
