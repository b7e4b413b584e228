package survey

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/config/preset"
	"github.com/driftledger/driftledger/internal/redact"
)

const (
	maxProposals = 200 // of each kind: more would not be read
	maxListed    = 20  // calls or callers in one proposal
)

var plainCall = regexp.MustCompile(`^[\w.-]+:[\w.-]+$`)

// proposed is what proposeRoles wrote.
type proposed struct {
	pipelines, presets, automation int
	pipelineOf                     map[*role]string
}

func (s *Survey) proposeRoles(p *page) proposed {
	var pipelines, controllers, automation, human []*roleFamily
	for _, f := range families(slices.Collect(maps.Values(s.roles))) {
		switch {
		case f.changes == 0:
		case f.terraform > 0 && !f.looksHuman():
			pipelines = append(pipelines, f)
		case len(f.presets) > 0: // even if people use it too, since a preset does not trust them
			controllers = append(controllers, f)
		case f.looksHuman():
			human = append(human, f)
		default:
			automation = append(automation, f)
		}
	}
	pipelines = s.mergeVariants(pipelines, inSeparateAccounts)
	automation = s.mergeVariants(automation, inSeparateAccounts)
	result := proposed{pipelines: min(len(pipelines), maxProposals), automation: min(len(automation), maxProposals), pipelineOf: map[*role]string{}}

	p.section("pipelines", "Roles that ran Terraform. A caller chooses its user agent and session name: neither is proof.")
	p.noneIf(len(pipelines) == 0)
	for i, name := range p.proposals(pipelines, uniqueNames{}, (*page).callers) {
		for _, r := range pipelines[i].roles {
			result.pipelineOf[r] = name
		}
	}

	p.section("automation", "Roles through which other programs made changes. A preset trusts only what its controller does.")
	p.noneIf(len(controllers)+len(automation) == 0)
	taken := uniqueNames{}
	for _, known := range preset.All {
		if s.proposePreset(p, known, controllers) {
			taken[known.Name] = true
			result.presets++
		}
	}
	if result.presets > 0 && len(automation) > 0 {
		p.line("")
	}
	p.proposals(automation, taken, (*page).calls)

	if len(human) > 0 {
		p.line("")
		p.note("", "Not proposed, because they look like people's roles:")
		for _, f := range human[:min(len(human), maxProposals)] {
			p.note("", fmt.Sprintf("%s: %s", quote(f.pattern()), text.Count(f.changes, "change")))
		}
	}
	return result
}

// proposePreset writes one line for all the roles that resembled a controller, and reports whether any did.
func (s *Survey) proposePreset(p *page, known *preset.Preset, controllers []*roleFamily) bool {
	resembling := slices.DeleteFunc(slices.Clone(controllers), func(f *roleFamily) bool { return f.presets[known.Name] == 0 })
	if len(resembling) == 0 {
		return false
	}
	var all roleFamily
	var patterns []string
	for _, f := range s.mergeVariants(resembling, func([]*roleFamily) bool { return true }) {
		all.add(f.roles...)
		patterns = append(patterns, f.pattern())
	}
	p.note("  ", text.Count(all.changes, "change")+" by "+text.Count(len(all.roles), "role"))
	if beyond := all.beyondPresets(); len(beyond) > 0 {
		p.note("  ", "these would still be reported: "+beyond.summary())
	}
	if len(all.people) > 0 {
		p.note("  ", "people also use it, and would still be reported: "+all.people.summary())
	}
	p.line("  # - {preset: %s, roles: %s}", known.Name, flowList(patterns))
	return true
}

func (p *page) noneIf(none bool) {
	if none {
		p.note("  ", "None was seen.")
	}
}

// uniqueNames holds the names that a list has used.
type uniqueNames map[string]bool

func (taken uniqueNames) take(base string) string {
	name := base
	for n := 2; taken[name]; n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	taken[name] = true
	return name
}

// proposals writes an entry for each family, and gives the entries' names in the same order.
func (p *page) proposals(all []*roleFamily, taken uniqueNames, narrow func(*page, *roleFamily)) []string {
	var names []string
	for i, f := range all {
		if i > 0 {
			p.line("")
		}
		if i == maxProposals {
			p.note("  ", "Left out, with fewer changes: "+text.Count(len(all)-i, "role"))
			break
		}
		base := strings.Trim(strings.NewReplacer("-*", "", "_*", "", "*", "").Replace(lastPart(f.name)), "-_. ")
		names = append(names, taken.take(cmp.Or(base, "role")))
		p.evidence(f)
		p.line("  # - name: %s", quote(names[i]))
		p.line("  #   roles: [%s]", quote(f.pattern()))
		narrow(p, f)
	}
	return names
}

func (p *page) evidence(f *roleFamily) {
	by := ""
	if len(f.roles) > 1 {
		by = " by " + text.Count(len(f.roles), "role")
	}
	p.note("  ", text.Count(f.changes, "change")+by+", through "+f.tools.summary())
	list := func(label string, t tally) {
		if len(t) > 0 {
			p.note("  ", label+": "+t.summary())
		}
	}
	list("session names", f.sessions)
	list("OIDC subjects", f.subjects)
	list("assumed from roles", f.parentRoles)
	list("CAUTION, people also use it", f.people)
	if len(f.people) == 0 {
		p.note("  ", "no person was seen to use it")
	}
}

// callers proposes the subjects and roles that were seen.
func (p *page) callers(f *roleFamily) {
	// One with a * would become a wider pattern.
	plain := func(t tally) []string {
		return slices.DeleteFunc(t.ranked(), func(c string) bool {
			return strings.Contains(c, "*") || strings.TrimSpace(c) == "" || c == redact.Placeholder
		})
	}
	callers := acrossEnvironments(plain(f.subjects))
	var parents []*role
	for _, arn := range plain(f.parentRoles) {
		parents = append(parents, &role{arn: arn})
	}
	for _, parent := range families(parents) {
		callers = append(callers, parent.pattern())
	}
	if len(callers) == 0 || len(callers) > maxListed {
		p.note("  ", "  Add assumed_by: without it, anyone who can assume the role counts as the pipeline.")
		return
	}
	p.line("  #   assumed_by:")
	for _, caller := range slices.Sorted(slices.Values(callers)) {
		p.line("  #     - %s", quote(caller))
	}
}

// acrossEnvironments gives one pattern for the subjects of a repository that deploys to many environments,
// or of an HCP Terraform project with many workspaces. Other subjects stay as they are.
func acrossEnvironments(subjects []string) []string {
	const most = 5
	groups := map[string][]string{}
	for _, subject := range subjects {
		pattern := environmentInSubject.ReplaceAllString(subject, "${1}*")
		groups[pattern] = append(groups[pattern], subject)
	}
	var patterns []string
	for pattern, group := range groups {
		if len(group) > most {
			group = []string{pattern}
		}
		patterns = append(patterns, group...)
	}
	return patterns
}

var environmentInSubject = regexp.MustCompile(`(:environment:|:workspace:)[^:]+`)

func (p *page) calls(f *roleFamily) {
	calls := slices.DeleteFunc(f.calls.ranked(), func(c string) bool { return !plainCall.MatchString(c) })
	if len(calls) == 0 || len(calls) > maxListed {
		p.note("  ", "  This trusts every call. The commonest were "+f.calls.summary())
		return
	}
	p.line("  #   calls: %s", flowList(calls))
}
