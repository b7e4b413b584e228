package survey

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/config"
)

// Draft is a first configuration, which trusts no role.
type Draft struct {
	Text string
	// Pipelines, Presets and Automation count the proposals in its comments.
	Pipelines, Presets, Automation int
	// Coded counts those of the States whose code was found.
	States, Coded int
	// Unread names the states and records that it had to do without.
	Unread error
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

func flowList(values []string) string {
	var quoted []string
	for _, value := range slices.Sorted(slices.Values(values)) {
		quoted = append(quoted, quote(value))
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// draft writes the configuration that is to be kept in dir. It asks for the entries once it knows each state's owner and pipelines.
func (s *Survey) draft(dir string, cover func() []entry) Draft {
	var p page
	p.note("", "Drafted by driftledger init. No role is trusted yet. Lines with one # are proposals.")
	p.note("", "Read the evidence, uncomment what is right, then run: driftledger config check")
	p.line("version: %d", config.Version)

	s.listAccounts(&p)
	roles := s.proposeRoles(&p)
	ownerKey := s.proposeOwners(&p)
	d := Draft{Pipelines: roles.pipelines, Presets: roles.presets, Automation: roles.automation, States: len(s.states)}
	for _, st := range s.states {
		// A state's owner overrides tags, so it has one only where they agree.
		st.owner, st.pipelines = st.owners[ownerKey].sole(), st.pipelinesAmong(roles.pipelineOf)
		if st.code != "" {
			d.Coded++
		}
	}
	entries := cover()
	p.section("states", "Paths are relative to this file. A * or {capture} also finds later states. The first match wins.")
	if len(entries) == 0 {
		p.note("  ", "None was given. Without --state, every resource counts as unmanaged.")
	}
	for _, e := range entries {
		p.entry(dir, e)
	}
	d.Text = string(p.text)
	return d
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

func (p *page) entry(dir string, e entry) {
	resources, applied := 0, 0
	for _, st := range e.states {
		resources += st.resources
		if st.pipelines != "" {
			applied++
		}
	}
	p.line("  - source: %s  ## %s, %s", quote(relativeTo(dir, e.source)), text.Count(len(e.states), "state"), text.Count(resources, "resource"))
	for _, field := range []struct{ key, value string }{
		{"name", e.name}, {"owner", e.owner}, {"account", e.account}, {"region", e.region}, {"code", relativeTo(dir, e.code)},
	} {
		if field.value != "" {
			p.line("    %s: %s", field.key, quote(field.value))
		}
	}
	if e.pipelines != "" {
		p.line("    # pipeline: %s  ## seen to apply %d of %d", flowList(strings.Split(e.pipelines, "\n")), applied, len(e.states))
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
