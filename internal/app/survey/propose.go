package survey

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/base/text"
)

const (
	maxProposals = 200 // of each kind: more would not be read
	maxListed    = 20  // calls or callers in one proposal
)

var plainCall = regexp.MustCompile(`^[\w.-]+:[\w.-]+$`)

// looksHuman reports whether people made most of a role's changes, or are all that was seen to assume it.
func (r *role) looksHuman() bool {
	if len(r.subjects)+len(r.parentRoles) > 0 {
		return r.byPeople == r.changes
	}
	return 2*r.byPeople > r.changes || r.byPeople == 0 && len(r.people) > 0
}

func (s *Survey) proposeRoles(p *page) (int, int) {
	var pipelines, automation, human []*role
	for _, r := range slices.SortedFunc(maps.Values(s.roles), func(a, b *role) int {
		return cmp.Or(b.changes-a.changes, cmp.Compare(a.arn, b.arn))
	}) {
		switch {
		case r.changes == 0:
		case r.looksHuman():
			human = append(human, r)
		case r.terraform > 0:
			pipelines = append(pipelines, r)
		default:
			automation = append(automation, r)
		}
	}
	p.section("pipelines", "Roles that ran Terraform. A caller chooses its user agent and session name: neither is proof.")
	p.proposals(pipelines, (*page).callers)
	p.section("automation", "Roles through which other programs made changes. Remove calls to trust all that a role does.")
	p.proposals(automation, (*page).calls)
	if len(human) > 0 {
		p.line("")
		p.note("", "Not proposed, because they look like people's roles:")
		for _, r := range human[:min(len(human), maxProposals)] {
			p.note("", fmt.Sprintf("%s: %s", quote(r.arn), text.Count(r.changes, "change")))
		}
	}
	return min(len(pipelines), maxProposals), min(len(automation), maxProposals)
}

func (p *page) proposals(roles []*role, narrow func(*page, *role)) {
	if len(roles) == 0 {
		p.note("  ", "None was seen.")
	}
	taken := map[string]bool{}
	for i, r := range roles {
		if i > 0 {
			p.line("")
		}
		if i == maxProposals {
			p.note("  ", "Left out, with fewer changes: "+text.Count(len(roles)-i, "role"))
			return
		}
		base := cmp.Or(strings.TrimSpace(lastPart(r.arn)), "role")
		name := base
		for n := 2; taken[name]; n++ {
			name = fmt.Sprintf("%s-%d", base, n)
		}
		taken[name] = true
		p.evidence(r)
		p.line("  # - name: %s", quote(name))
		p.line("  #   roles: [%s]", quote(r.arn))
		narrow(p, r)
	}
}

func (p *page) evidence(r *role) {
	p.note("  ", text.Count(r.changes, "change")+", through "+r.tools.summary())
	list := func(label string, t tally) {
		if len(t) > 0 {
			p.note("  ", label+": "+t.summary())
		}
	}
	list("session names", r.sessions)
	list("OIDC subjects", r.subjects)
	list("assumed from roles", r.parentRoles)
	list("CAUTION, people also use it", r.people)
	if len(r.people) == 0 {
		p.note("  ", "no person was seen to use it")
	}
}

// callers proposes the very subjects and roles that were seen. One with a * would become a wider pattern.
func (p *page) callers(r *role) {
	callers := slices.DeleteFunc(append(r.subjects.ranked(), r.parentRoles.ranked()...), func(c string) bool {
		return strings.Contains(c, "*") || strings.TrimSpace(c) == ""
	})
	if len(callers) == 0 || len(callers) > maxListed {
		p.note("  ", "  Add assumed_by: without it, anyone who can assume the role counts as the pipeline.")
		return
	}
	p.list("assumed_by", callers)
}

func (p *page) calls(r *role) {
	calls := slices.DeleteFunc(r.calls.ranked(), func(c string) bool { return !plainCall.MatchString(c) })
	if len(calls) == 0 || len(calls) > maxListed {
		p.note("  ", "  This trusts every call. The commonest were "+r.calls.summary())
		return
	}
	p.list("calls", calls)
}

func (p *page) list(key string, values []string) {
	p.line("  #   %s:", key)
	for _, value := range slices.Sorted(slices.Values(values)) {
		p.line("  #     - %s", quote(value))
	}
}
