package survey

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/driftledger/driftledger/internal/config"
)

// entry is one item under states.
type entry struct {
	name, source string
	settings
	states []*state // those that its source matches
}

// settings are what an entry says of its states. Each may hold captures.
type settings struct{ account, region, owner, pipelines, code string }

// adds reports whether an entry says anything that a later, wider one does not.
func (own settings) adds(wider settings) bool {
	differs := func(a, b string) bool { return a != "" && a != b }
	return differs(own.account, wider.account) || differs(own.region, wider.region) || differs(own.owner, wider.owner) ||
		differs(own.pipelines, wider.pipelines) || own.code != wider.code
}

// entryOf gives a state an entry of its own.
func entryOf(st *state) entry {
	e := entry{name: st.name, source: st.location, states: []*state{st}}
	e.settings = settings{account: st.accounts.sole(), owner: st.owner, pipelines: st.pipelines, code: st.code}
	if region := st.regions.sole(); config.IsRegion(region) {
		e.region = region
	}
	return e
}

// handful is how many states a folder may have for each to be given its owner by name. In a larger one, that is left to tags.
const handful = 5

// openFamily covers the states of a folder with as few entries as can say what is known of each.
// The last covers the whole folder, later states included. Those before it are narrower, and the first that matches wins.
func (s *Survey) openFamily(f folder, states []*state) []entry {
	last := s.describe(s.widest(f, states)).entry
	last.code = "" // what the * matches cannot be put in a folder's name
	var entries []entry
	if len(states) <= handful && last.owner == "" {
		for _, st := range states {
			if st.owner != "" {
				entries = append(entries, entryOf(st))
			}
		}
		states = slices.DeleteFunc(slices.Clone(states), func(st *state) bool { return st.owner != "" })
	}
	for _, l := range s.byDepth(f, states) {
		entries = append(entries, s.refine(l, last.settings)...)
	}
	return append(entries, last)
}

// closedFamily is openFamily for a folder that also holds other states. It covers only paths of the shapes that were seen.
func (s *Survey) closedFamily(f folder, states []*state) []entry {
	var entries []entry
	for _, l := range s.byDepth(f, states) {
		last := s.describe(l).entry
		entries = append(append(entries, s.refine(l, last.settings)...), last)
	}
	return entries
}

// byDepth gives a layout for each length of path. No path fits two of them, since a capture holds no slash.
func (s *Survey) byDepth(f folder, states []*state) []layout {
	var layouts []layout
	for _, group := range groupBy(states, func(st *state) string { return strconv.Itoa(len(f.steps(st))) }) {
		layouts = append(layouts, s.layoutOf(f, group, len(f.steps(group[0]))))
	}
	return layouts
}

// refine gives the entries that a layout's states need ahead of a wider one.
func (s *Survey) refine(l layout, wider settings) []entry {
	if len(l.states) == 1 {
		// Its resources give their own account, region and owner, so only a wrong owner is worth an entry.
		st := l.states[0]
		own, given := settings{pipelines: st.pipelines, code: st.code}, wider.replaced(l.filler(st))
		if given.owner != "" {
			own.owner = st.owner
		}
		if own.adds(given) {
			return []entry{entryOf(st)}
		}
		return nil
	}
	d := s.describe(l)
	if !strings.Contains(wider.pipelines, "{") {
		d.pipelines = cmp.Or(d.pipelines, wider.pipelines)
	}
	var entries []entry
	if parts := s.bestSplit(l, d); parts != nil {
		for _, part := range parts {
			entries = append(entries, s.refine(part, d.within(l, part))...)
		}
	} else {
		for _, st := range d.exceptions {
			entries = append(entries, entryOf(st))
		}
	}
	if d.adds(wider) {
		entries = append(entries, d.entry)
	}
	return entries
}

// replaced gives the settings with some captures filled in.
func (own settings) replaced(r *strings.Replacer) settings {
	return settings{r.Replace(own.account), r.Replace(own.region), r.Replace(own.owner), r.Replace(own.pipelines), r.Replace(own.code)}
}

// within gives what the settings of a layout come to in one of its parts.
func (own settings) within(whole, part layout) settings {
	var pairs []string
	for i, c := range whole.columns {
		if c.capture {
			pairs = append(pairs, c.text, part.columns[i].text)
		}
	}
	return own.replaced(strings.NewReplacer(pairs...))
}

// mostParts is how many entries its pipelines are worth splitting a family into. Code is worth any number.
const mostParts = 12

// bestSplit divides a layout by the column that leaves the fewest states unexplained, or gives nil if none helps.
func (s *Survey) bestSplit(l layout, d description) []layout {
	if !d.mixed {
		return nil
	}
	var best []layout
	fewest := len(l.states)
	for i, c := range l.columns {
		if !c.capture {
			continue
		}
		parts := l.split(i)
		if len(parts) == 1 || len(parts) > mostParts && !d.mixedCode {
			continue
		}
		// An entry costs as much as a state that is left unexplained.
		cost := len(parts) - 1
		for _, part := range parts {
			if s.describe(part).mixed {
				cost += len(part.states)
			}
		}
		if cost < fewest || best == nil && d.mixedCode {
			best, fewest = parts, cost
		}
	}
	return best
}

// description is the entry that says most of a layout's states.
type description struct {
	entry
	// exceptions are the few states that it would describe wrongly.
	exceptions []*state
	// mixed means that the states differ in a way that no capture explains, and mixedCode that their code does.
	mixed, mixedCode bool
}

func (s *Survey) describe(l layout) description {
	d := description{entry: entry{name: l.name(), source: l.source(), states: l.states}}
	if account := l.meaningOf(byAccount); strings.HasPrefix(account, "{") {
		d.account = account
	} else {
		d.account = s.accountCalled(account)
	}
	elsewhere := func(st *state) bool {
		return len(st.regions) > 0 && st.regions[l.fill(l.meaningOf(byRegion), st)] == 0
	}
	if !slices.ContainsFunc(l.states, elsewhere) {
		d.region = l.meaningOf(byRegion)
	}

	// settle gives the template of a setting if it has few enough exceptions.
	settle := func(t template) (string, bool) {
		const statesPerException = 10
		if len(t.misfits)*statesPerException > len(l.states) || l.open && len(t.misfits) > 0 {
			d.mixed = true
			return "", false
		}
		for _, st := range t.misfits {
			if !slices.Contains(d.exceptions, st) {
				d.exceptions = append(d.exceptions, st)
			}
		}
		return t.text, true
	}
	// A state's owner overrides tags, so a later state must not get one just for being in the same folder.
	if owner := l.templateFor(ownerOf, anyValue, fewestCaptures); strings.Contains(owner.text, "{") {
		d.owner, _ = settle(owner)
	}
	var settled bool
	d.pipelines, settled = settle(l.templateFor(pipelinesOf, anyValue, fewestCaptures))
	if !settled {
		var each []string
		for _, st := range l.states {
			each = append(each, st.pipelines)
		}
		d.pipelines = distinctLines(each)
	}
	// A state with no code may be given a captured folder that does not exist, but not one that does.
	// A step that all states share so far, such as a region, is captured too, or a later state would get another's code.
	d.code, settled = settle(l.templateFor(codeOf, func(folder string) bool { return !s.checkout.has(folder) }, mostCaptures))
	d.mixedCode = !settled
	return d
}

func ownerOf(st *state) string     { return st.owner }
func pipelinesOf(st *state) string { return st.pipelines }
func codeOf(st *state) string      { return st.code }
func anyValue(string) bool         { return true }
