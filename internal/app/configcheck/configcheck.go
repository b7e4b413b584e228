// Package configcheck finds what is valid in a configuration but probably not meant. It does no I/O.
package configcheck

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/config"
)

type checker struct {
	file  *config.File
	seen  Seen
	found []*config.Mistake
}

// Warnings lists the doubts about a file, in its order.
func Warnings(file *config.File, seen Seen) []*config.Mistake {
	c := &checker{file: file, seen: seen}
	if file.Blank {
		c.warn("version", "the file is empty, which a deployment refuses; write at least version: 1")
	}
	c.pipelines()
	c.rules()
	c.followUp()
	c.captures()
	for i, o := range file.Owners {
		if o.Slack == "" && !file.RoutesOwner(o.Name) {
			c.warn(index("owners", i), "owner %q has no channel of its own; add slack", o.Name)
		}
	}
	if file.DefaultOwner == "" {
		c.warn("default_owner", "there is no default_owner, so a change that no state, tag or account places has no owner")
	}
	slices.SortStableFunc(c.found, func(a, b *config.Mistake) int { return a.Line - b.Line })
	return c.found
}

func (c *checker) warn(path, format string, args ...any) {
	c.found = append(c.found, c.file.At(path, fmt.Sprintf(format, args...)))
}

func index(path string, i int) string { return fmt.Sprintf("%s[%d]", path, i) }

func fits(pattern string, values ...string) bool {
	return slices.ContainsFunc(values, config.Globs{pattern}.Match)
}

func (c *checker) pipelines() {
	if len(c.file.Pipelines) == 0 {
		c.warn("pipelines", "there is no pipeline, so Terraform's own runs count as out of band")
	}
	for i, p := range c.file.Pipelines {
		at := index("pipelines", i)
		if len(p.Roles) == 0 {
			c.warn(at, "pipeline %q has no roles, so it matches nothing", p.Name)
		}
		c.roles(at, p.Roles, true)
		for j, pattern := range p.AssumedBy {
			if anyRepository(pattern) {
				c.warn(index(at+".assumed_by", j), `%q allows any repository; name yours, as in "repo:acme/infra:*"`, pattern)
			}
		}
	}
}

// anyRepository reports whether a pattern leaves open the organisation or repository of a GitHub or GitLab subject.
func anyRepository(pattern string) bool {
	for _, prefix := range []string{"repo:", "project_path:"} {
		if rest, ok := strings.CutPrefix(pattern, prefix); ok {
			path, _, _ := strings.Cut(rest, ":")
			organisation, repository, _ := strings.Cut(path, "/")
			return strings.Contains(organisation, "*") || repository == "*"
		}
	}
	return fits(pattern, "repo:\x00/\x00:ref:refs/heads/main", "repo:\x00/\x00:pull_request")
}

// roles checks patterns for roles. lenient says that the rule keeps their changes from opening findings.
func (c *checker) roles(at string, patterns config.Globs, lenient bool) {
	for i, pattern := range patterns {
		path := index(at+".roles", i)
		_, name, _ := strings.Cut(pattern, "role/")
		center := func(arn string) bool { return strings.Contains(arn, "AWSReservedSSO") && fits(pattern, arn) }
		switch {
		case lenient && everyRole(pattern):
			c.warn(path, "%q matches every role, people's included; name the role", pattern)
		case lenient && (strings.Contains(name, "AWSReservedSSO") || strings.Contains(name, "aws-reserved/") || slices.ContainsFunc(c.seen.Roles, center)):
			c.warn(path, "%q matches Identity Center roles, which people use; give the program a role of its own", pattern)
		case c.seen.Trail && !fits(pattern, c.seen.Roles...):
			advice := "check its path and account"
			for _, arn := range c.seen.Roles {
				if account, _, _ := strings.Cut(arn, ":role/"); fits(pattern, account+":role"+arn[strings.LastIndexByte(arn, '/'):]) {
					advice = fmt.Sprintf("it lacks the path of %q", arn)
				}
			}
			c.warn(path, "%q matches no role that wrote or was assumed in the input; %s", pattern, advice)
		}
	}
}

// longIncident is the length past which a window more likely has a mistyped end.
const longIncident = 7 * 24 * time.Hour

func (c *checker) followUp() {
	c.approvers("approvers", c.file.Approvers)
	for i, o := range c.file.Owners {
		c.approvers(index("owners", i)+".approvers", o.Approvers)
	}
	for i, entry := range c.file.BreakGlass {
		for j, pattern := range entry.Roles {
			if everyRole(pattern) {
				c.warn(index(index("break_glass", i)+".roles", j), "%q matches every role, so their changes would page nobody; name the role", pattern)
			}
		}
	}
	for i, incident := range c.file.Incidents {
		if from, until, _ := incident.Window(); until.Sub(from) > longIncident {
			c.warn(index("incidents", i)+".until", "incident %q lasts over a week, and changes in it page nobody; check its dates", incident.Name)
		}
	}
}

func (c *checker) approvers(at string, patterns config.Globs) {
	for i, pattern := range patterns {
		if strings.Trim(pattern, "*@") == "" {
			c.warn(index(at, i), "%q lets anyone approve an exception, guests in Slack included; name people or a domain", pattern)
		}
	}
}

func everyRole(pattern string) bool {
	_, name, _ := strings.Cut(pattern, "role/")
	return strings.Trim(name, "*/") == "" && strings.HasSuffix(pattern, "*")
}
