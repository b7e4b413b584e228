package configcheck

import (
	"slices"
	"strings"
	"sync"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/config"
)

// call is a catalogued call. key is its name in lower case.
type call struct {
	name, key string
	class     catalog.Class
}

// catalogued classes every call, which is slow enough to do only once, and only for a file that names some.
var catalogued = sync.OnceValue(func() []call {
	var all []call
	for c := range catalog.All() {
		name := c.Prefix + ":" + c.Name
		all = append(all, call{name, strings.ToLower(name), c.Class})
	}
	return all
})

func (c *checker) rules() {
	var automation, ignores, classes, severities []config.Match
	for i, a := range c.file.Automation {
		automation = append(automation, a.Match)
		for _, p := range c.file.Pipelines {
			if covers(p.Roles, a.Roles) && len(p.Roles) > 0 {
				c.warn(index("automation", i), "this rule never applies: its roles belong to pipeline %q", p.Name)
			}
		}
	}
	for i, rule := range c.file.Ignore {
		ignores = append(ignores, rule.Match)
		if hidden := sweeps(rule.Match); hidden != "" {
			c.warn(index("ignore", i), "this rule ignores %s, whoever calls; %s", hidden, narrowing(rule.Match))
		}
	}
	for i, rule := range c.file.Reclassify {
		classes = append(classes, config.Match{Calls: rule.Calls})
		if rule.Effect == "operation" && covers(lower(rule.Calls), config.Globs{"iam:*"}) {
			c.warn(index("reclassify", i), "this rule keeps all of IAM out of the ledger; name the calls")
		}
	}
	for i, rule := range c.file.Severity {
		severities = append(severities, rule.Match)
		if rule.Level != "critical" && len(rule.Accounts) == 0 && everyCall(rule.Calls) {
			if lowered := sweeps(rule.Match); lowered != "" {
				c.warn(index("severity", i), "this rule makes %s %s, critical ones too; %s", lowered, rule.Level, narrowing(rule.Match))
			}
		}
	}
	c.list("automation", automation, true)
	c.list("ignore", ignores, true)
	c.list("reclassify", classes, false)
	c.list("severity", severities, false)
}

// sweeps names what a rule takes in wholesale, or is empty if the rule is narrower than all of IAM.
func sweeps(m config.Match) string {
	switch {
	case len(m.Roles) > 0 || narrowsResources(m):
		return ""
	case everyCall(m.Calls) && len(m.Addresses) > 0:
		return "every change to a managed resource" + inAccounts(m)
	case everyCall(m.Calls):
		return "every change" + inAccounts(m)
	case covers(lower(m.Calls), config.Globs{"iam:*"}):
		return "all of IAM" + inAccounts(m)
	}
	return ""
}

func inAccounts(m config.Match) string {
	if len(m.Accounts) > 0 {
		return " in its accounts"
	}
	return ""
}

// narrowing is the advice for a rule that sweeps.
func narrowing(m config.Match) string {
	if len(m.Addresses) > 0 {
		return `replace "*" in addresses with the resources that you mean`
	}
	return "narrow it by roles, calls, addresses or tags"
}

func everyCall(calls config.Globs) bool { return covers(calls, config.Globs{"*:*"}) }

func narrowsResources(m config.Match) bool {
	return len(m.Tags) > 0 || !covers(m.Addresses, config.Globs{"*"})
}

func (c *checker) list(key string, rules []config.Match, lenient bool) {
	for i, m := range rules {
		at := index(key, i)
		c.roles(at, m.Roles, lenient)
		c.unseen(at, m)
		for j, pattern := range m.Calls {
			c.call(index(at+".calls", j), pattern)
		}
		for j, pattern := range m.Addresses {
			if c.seen.States && !fits(pattern, c.seen.Addresses...) {
				c.warn(index(at+".addresses", j), "no state has an address that matches %q; %s", pattern,
					config.Suggest(pattern, c.seen.Addresses, "an address starts with its modules and ends with its index"))
			}
		}
		for j, earlier := range rules[:i] {
			if shadows(earlier, m) && (key != "automation" || c.presetAllows(j, i)) {
				c.warn(at, "this rule never applies: the one on line %d fits first; put the narrower rule first", c.file.At(index(key, j), "").Line)
				break
			}
		}
	}
}

// presetAllows reports whether one automation entry's preset, if it has one, allows all that another's does.
func (c *checker) presetAllows(wide, narrow int) bool {
	preset := c.file.Automation[wide].Preset
	return preset == "" || preset == c.file.Automation[narrow].Preset
}

func (c *checker) call(path, pattern string) {
	service, name, _ := strings.Cut(strings.ToLower(pattern), ":")
	// The catalog is listed by IAM's names, and a rule may use CloudTrail's.
	prefix := catalog.Lookup(service+".amazonaws.com", name).Prefix
	globs := config.Globs{strings.ToLower(pattern), prefix + ":" + name}
	var all, sameService []string
	reads := false
	for _, known := range catalogued() {
		if globs.Match(known.key) {
			if known.class != catalog.Read {
				return
			}
			reads = true
		}
		all = append(all, known.name)
		if strings.HasPrefix(known.key, prefix+":") {
			sameService = append(sameService, known.name)
		}
	}
	if reads {
		c.warn(path, "%q matches only reads, and rules apply to writes", pattern)
		return
	}
	if len(sameService) > 0 {
		all = sameService
	}
	c.warn(path, "the catalog has no call that matches %q; %s", pattern, config.Suggest(pattern, all, "it may be newer than "+catalog.Date()))
}

// shadows reports whether a surely fits all that b does.
func shadows(a, b config.Match) bool {
	for key, want := range a.Tags {
		if got, ok := b.Tags[key]; !ok || !fits(want, got) {
			return false
		}
	}
	return covers(a.Roles, b.Roles) && covers(lower(a.Calls), lower(b.Calls)) &&
		covers(a.Accounts, b.Accounts) && covers(a.Addresses, b.Addresses)
}

// covers reports whether one condition allows all that another does. An empty one allows everything.
// A pattern that matches another's text matches all that it stands for, since only a * can match a *.
func covers(wide, narrow config.Globs) bool {
	return len(wide) == 0 || len(narrow) > 0 && !slices.ContainsFunc(narrow, func(p string) bool { return !wide.Match(p) })
}

func lower(patterns config.Globs) config.Globs {
	var lowered config.Globs
	for _, pattern := range patterns {
		lowered = append(lowered, strings.ToLower(pattern))
	}
	return lowered
}
