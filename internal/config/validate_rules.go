package config

import (
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/base/input"
	"github.com/driftledger/driftledger/internal/config/preset"
)

func (v validator) rules(c *Config) {
	automation := newNames("automation")
	for i, a := range c.Automation {
		at := index("automation", i)
		if a.Preset != "" {
			v.preset(at, &c.Automation[i])
		}
		v.define(automation, at, c.Automation[i].Name)
		if len(a.Roles) == 0 {
			v.fail(at, "this automation has no roles, and only a role earns trust; add roles, or write an ignore rule")
		}
		v.match(at, a.Match)
	}
	ignores := newNames("ignore rule")
	for i, rule := range c.Ignore {
		at := index("ignore", i)
		v.define(ignores, at, rule.Name)
		if rule.Name == "ignore_changes" {
			v.fail(at+".name", "the name ignore_changes is kept for what Terraform's code ignores; choose another")
		}
		v.conditional(at, rule.Match)
	}
	for i, rule := range c.Reclassify {
		at := index("reclassify", i)
		if len(rule.Calls) == 0 {
			v.fail(at, "this rule has no calls; list some, such as ecs:UpdateService")
		}
		v.calls(at+".calls", rule.Calls)
		c.Reclassify[i].Effect = oneOf(v, at, "effect", rule.Effect, []string{"change", "operation"})
	}
	for i, rule := range c.Severity {
		at := index("severity", i)
		c.Severity[i].Level = oneOf(v, at, "level", rule.Level, Levels)
		v.conditional(at, rule.Match)
	}
}

// preset checks an entry's preset, and names the entry after it if it has no name.
func (v validator) preset(at string, a *Automation) {
	a.Preset = oneOf(v, at, "preset", a.Preset, preset.Names())
	if a.Name == "" {
		a.Name, v.lines[at+".name"] = a.Preset, v.lines[at+".preset"]
	}
}

func (v validator) conditional(at string, m Match) {
	if len(m.Roles)+len(m.Calls)+len(m.Accounts) == 0 && !m.AsksOfResource() {
		v.fail(at, "this rule has no condition, so it would fit every change; add roles, calls, accounts, addresses or tags")
	}
	v.match(at, m)
}

func (v validator) match(at string, m Match) {
	v.roles(at+".roles", m.Roles)
	v.calls(at+".calls", m.Calls)
	v.patterns(at+".addresses", m.Addresses)
	for i, id := range m.Accounts {
		m.Accounts[i] = v.account(index(at+".accounts", i), id)
	}
}

func (v validator) calls(path string, globs Globs) {
	for i, pattern := range globs {
		service, name, _ := strings.Cut(strings.ToLower(pattern), ":")
		if short, _, isHost := strings.Cut(service, ".amazonaws."); isHost {
			v.fail(index(path, i), "%q is not of the form service:Call; write the service as %q", pattern, short)
		} else if pattern != "*" && (service == "" || name == "" || !onlyOf(service+name, letters+digits+"*-_.")) {
			v.fail(index(path, i), `%q is not of the form service:Call, as in "ec2:CreateTags" or "ecs:*"; give one call an entry`, pattern)
		}
	}
}

// oneOf gives an entry's word in lower case, and checks that it is an allowed one.
func oneOf[T ~string](v validator, entry, key string, typed T, allowed []T) T {
	word := T(strings.ToLower(string(typed)))
	if slices.Contains(allowed, word) {
		return word
	}
	var words []string
	for _, w := range allowed {
		words = append(words, string(w))
	}
	if advice := "use one of " + strings.Join(words, ", "); typed == "" {
		v.fail(entry, "this rule has no %s; %s", key, advice)
	} else {
		v.fail(entry+"."+key, "%s cannot be %q; %s", key, typed, Suggest(string(typed), words, advice))
	}
	return word
}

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
