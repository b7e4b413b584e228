package survey

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/config"
)

// Draft is a first configuration, which trusts no role, and the number of proposals in its comments.
type Draft struct {
	Text                  string
	Pipelines, Automation int
}

// page is YAML being written. A proposal is behind one #, and a note behind two, so that it outlives uncommenting.
type page struct{ text []byte }

func (p *page) line(format string, args ...any) { p.text = fmt.Appendf(p.text, format+"\n", args...) }

func (p *page) note(indent, t string) {
	for _, line := range text.Wrap(text.Clean(t), 100, indent+"## ", indent+"##   ") {
		p.line("%s", line)
	}
}

func (p *page) section(key, about string) {
	p.line("")
	p.note("", about)
	p.line("%s:", key)
}

// quote writes one line of YAML for any text: Go's escapes are all YAML's too.
func quote(text string) string { return strconv.Quote(strings.ToValidUTF8(text, "\uFFFD")) }

// Draft writes the configuration.
func (s *Survey) Draft() Draft {
	var p page
	p.note("", "Drafted by driftledger init. No role is trusted yet. Lines with one # are proposals.")
	p.note("", "Read the evidence, uncomment what is right, then run: driftledger config check")
	p.line("version: %d", config.Version)

	p.section("accounts", "The accounts that were seen. Give each the name that alerts should show.")
	for _, id := range slices.Sorted(maps.Keys(s.accounts)) {
		if accountID.MatchString(id) {
			p.line("  # %q: account-%s  ## %s", id, id, text.Count(s.accounts[id], "change"))
		}
	}
	pipelines, automation := s.proposeRoles(&p)
	key := s.proposeOwners(&p)
	s.listStates(&p, key)
	return Draft{string(p.text), pipelines, automation}
}

// proposeOwners makes an owner of each value of the commonest team tag, and gives that tag's key.
func (s *Survey) proposeOwners(p *page) string {
	keys, values := tally{}, map[string]tally{}
	for _, st := range s.states {
		for key, owners := range st.owners {
			for name, n := range owners {
				if values[key] == nil {
					values[key] = tally{}
				}
				keys[key] += n
				values[key][name] += n
			}
		}
	}
	p.section("owners", "Teams, from the tags in the states. Alerts need a channel.")
	if len(keys) == 0 {
		p.note("  ", "No resource has a tag that names a team: "+strings.Join(ownerKeys, ", ")+".")
		return ""
	}
	rank := func(key string) int { return slices.Index(ownerKeys, strings.ToLower(key)) }
	key := slices.MinFunc(keys.ranked(), func(a, b string) int { return cmp.Or(keys[b]-keys[a], rank(a)-rank(b)) })
	names := values[key].ranked()
	for _, name := range names {
		p.line("  - name: %s  ## %s", quote(name), text.Count(values[key][name], "resource"))
		p.line("    tags: {%s: %s}", quote(key), quote(name))
		p.line("    # slack: %s", quote("#"+strings.ToLower(strings.Join(strings.Fields(name), "-"))))
	}
	p.line("")
	p.note("", "Who hears of whatever no state, tag or account places.")
	p.line("# default_owner: %s", quote(names[0]))
	return key
}

func (s *Survey) listStates(p *page, ownerKey string) {
	p.section("states", "Paths are relative to this file. A source with * or {captures} also finds states made later.")
	if len(s.states) == 0 {
		p.note("  ", "None was given. Without --state, every resource counts as unmanaged.")
	}
	for _, st := range s.states {
		p.line("  - name: %s  ## %s", quote(st.name), text.Count(st.resources, "resource"))
		p.line("    source: %s", quote(st.source))
		// A state's owner overrides tags, so one is set only where they agree.
		for _, field := range []struct {
			key    string
			values tally
		}{{"owner", st.owners[ownerKey]}, {"account", st.accounts}, {"region", st.regions}} {
			switch {
			case len(field.values) > 1:
				p.note("    ", "more than one "+field.key+": "+field.values.summary())
			case len(field.values) == 1 && (field.key != "region" || config.IsRegion(field.values.ranked()[0])):
				p.line("    %s: %s", field.key, quote(field.values.ranked()[0]))
			}
		}
	}
}

// summary gives the commonest values with their counts.
func (t tally) summary() string {
	const shown = 5
	var parts []string
	for _, value := range t.ranked()[:min(shown, len(t))] {
		parts = append(parts, fmt.Sprintf("%.200q (%d)", value, t[value]))
	}
	if len(t) > shown {
		parts = append(parts, "and others")
	}
	return strings.Join(parts, ", ")
}
