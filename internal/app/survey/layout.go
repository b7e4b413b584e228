package survey

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/config"
)

const stateEnding = ".tfstate"

// folder is where the states of one --state lie.
type folder struct {
	root   string // how every path begins
	ending string // of every state's name: stateEnding, or empty
}

// steps splits a state's path below the folder, without its ending.
func (f folder) steps(st *state) []string {
	return strings.Split(strings.TrimSuffix(strings.TrimPrefix(st.path, f.root), f.ending), "/")
}

// layout is a source for some states of a folder. Each column is a step of their paths: its text, or a capture.
type layout struct {
	folder
	columns []column
	open    bool // a * follows the columns
	states  []*state
}

type column struct {
	text    string
	capture bool
	meaning meaning
}

// meaning is what a step of the path says of a state. It names the step's capture.
type meaning string

const (
	byAccount     meaning = "account"
	byRegion      meaning = "region"
	byTeam        meaning = "team"
	byEnvironment meaning = "env"
)

func (l layout) texts() []string {
	texts := make([]string, len(l.columns))
	for i, c := range l.columns {
		texts[i] = c.text
	}
	return texts
}

func (l layout) source() string {
	texts := l.texts()
	if l.open {
		texts = append(texts, "*")
	}
	return l.root + strings.Join(texts, "/") + l.ending
}

// name gives each state the name that --state does, so that a ledger made with that flag goes on.
func (l layout) name() string {
	name := l.root + strings.Join(l.texts(), "/")
	if _, rest, isURL := strings.Cut(name, "://"); isURL {
		name = rest
	}
	return strings.TrimSuffix(name, "/")
}

// filler puts a state's own steps for the captures in a template.
func (l layout) filler(st *state) *strings.Replacer {
	var pairs []string
	for i, step := range l.steps(st)[:len(l.columns)] {
		if l.columns[i].capture {
			pairs = append(pairs, l.columns[i].text, step)
		}
	}
	return strings.NewReplacer(pairs...)
}

func (l layout) fill(template string, st *state) string { return l.filler(st).Replace(template) }

// meaningOf gives the text of the column with a meaning, or "".
func (l layout) meaningOf(m meaning) string {
	if i := slices.IndexFunc(l.columns, func(c column) bool { return c.meaning == m }); i >= 0 {
		return l.columns[i].text
	}
	return ""
}

// split gives a layout for each value of a column, in order.
func (l layout) split(at int) []layout {
	var parts []layout
	for _, states := range groupBy(l.states, func(st *state) string { return l.steps(st)[at] }) {
		part := layout{folder: l.folder, columns: slices.Clone(l.columns), states: states}
		part.columns[at].text, part.columns[at].capture = l.steps(states[0])[at], false
		parts = append(parts, part)
	}
	return parts
}

// layoutOf finds the first width columns of some states. What is the same in all of them, and means nothing, stays text.
func (s *Survey) layoutOf(f folder, states []*state, width int) layout {
	l := layout{folder: f, states: states, columns: make([]column, width)}
	var plain []int
	for i := range l.columns {
		c, values := &l.columns[i], map[*state]string{}
		for _, st := range states {
			values[st] = f.steps(st)[i]
		}
		if m := s.meaningOf(values); l.meaningOf(m) == "" {
			c.meaning = m
		}
		switch {
		case c.meaning != "":
			c.text, c.capture = "{"+string(c.meaning)+"}", true
		case slices.ContainsFunc(states, func(st *state) bool { return values[st] != values[states[0]] }):
			plain = append(plain, i)
		default:
			c.text = values[states[0]]
		}
	}
	for n, i := range plain {
		l.columns[i].text, l.columns[i].capture = plainCapture(n, len(plain)), true
	}
	return l
}

// plainCapture names the nth of the steps that mean nothing in particular. The last is the stack.
func plainCapture(n, of int) string {
	switch n {
	case of - 1:
		return "{stack}"
	case 0:
		return "{group}"
	}
	return fmt.Sprintf("{group%d}", n+1)
}

// widest gives the layout that covers a whole folder at any depth, with captures for the steps that all its states share.
func (s *Survey) widest(f folder, states []*state) layout {
	width := len(f.steps(states[0]))
	for _, st := range states {
		width = min(width, len(f.steps(st)))
	}
	l := s.layoutOf(f, states, width-1)
	for len(l.columns) > 0 && l.columns[len(l.columns)-1].meaning == "" {
		l.columns = l.columns[:len(l.columns)-1]
	}
	l.open = true
	return l
}

var environments = []string{
	"dev", "development", "test", "testing", "qa", "uat", "stage", "staging", "stg", "preprod", "nonprod", "prod", "production", "prd", "sandbox",
}

// meaningOf tells what one step means, given its value for each state.
func (s *Survey) meaningOf(values map[*state]string) meaning {
	count := func(fits func(st *state, value string) bool) (n int) {
		for st, value := range values {
			if fits(st, value) {
				n++
			}
		}
		return n
	}
	most := func(fits func(*state, string) bool) bool { return 2*count(fits) > len(values) }
	namesAccount := func(st *state, value string) bool { return st.accounts[s.accountCalled(value)] > 0 }
	// A capture that names no account gives none, which is harmless. One that names the wrong account is not.
	misleads := func(st *state, value string) bool {
		return s.accountCalled(value) != "" && len(st.accounts) > 0 && !namesAccount(st, value)
	}
	switch {
	case most(func(_ *state, value string) bool { return s.accountCalled(value) != "" }) && count(misleads) == 0:
		return byAccount
	case count(func(_ *state, value string) bool { return config.IsRegion(value) }) == len(values):
		return byRegion
	case most(func(st *state, value string) bool { return st.owner == value }):
		return byTeam
	case most(func(_ *state, value string) bool { return slices.Contains(environments, strings.ToLower(value)) }):
		return byEnvironment
	}
	return ""
}

// groupBy partitions states by a key, in the keys' order.
func groupBy(states []*state, key func(*state) string) [][]*state {
	byKey := map[string][]*state{}
	for _, st := range states {
		byKey[key(st)] = append(byKey[key(st)], st)
	}
	var groups [][]*state
	for _, k := range slices.Sorted(maps.Keys(byKey)) {
		groups = append(groups, byKey[k])
	}
	return groups
}
