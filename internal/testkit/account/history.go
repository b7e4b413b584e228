package account

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// values holds a resource's settings by name. The empty value is one that is absent.
type values map[string]string

// History is one resource: what is true of it, and what has happened to it.
type History struct {
	Seed uint64

	account *Account
	random  *rand.Rand
	kind    *kind
	name    string
	now     time.Time
	calls   int
	story   []string

	// In AWS.
	live       values
	generation int    // how often it has been created
	left       values // what the pipeline last gave each setting

	// In the code, which is nil once the resource is taken out of it.
	code             map[string]argument
	ignored          string // the entry of ignore_changes, if any
	exclusive        bool   // whether an *_exclusive resource holds the attachments
	label, movedFrom string

	// In the state, which is nil while the resource is not in it.
	state             values
	attached          values // the attachments with an instance of their own
	listed            values // the attachments in the *_exclusive instance
	stack, stateLabel string

	truth
}

func newHistory(a *Account, seed uint64) *History {
	random := rand.New(rand.NewPCG(seed, 0))
	name := fmt.Sprintf("h%06dx", seed)
	h := &History{
		Seed: seed, account: a, random: random, kind: pick(random, kinds...), name: name, label: name, stack: Main,
		now: epoch, live: values{}, code: map[string]argument{}, truth: newTruth(),
	}
	for _, s := range h.kind.settings {
		if s.name == fixedRule || s.name != defaultTag && h.chance(0.5) {
			h.set(s, pick(random, s.choices...))
		}
	}
	if h.chance(0.2) {
		h.ignored = pick(random, h.kind.ignorable...)
	}
	h.exclusive = h.kind == role && h.chance(0.5)
	h.note("%s, ignore_changes [%s], exclusive %t", h.address(), h.ignored, h.exclusive)
	return h
}

func (h *History) chance(p float64) bool { return h.random.Float64() < p }
func (h *History) exists() bool          { return h.live[existence] != "" }
func (h *History) address() string       { return h.kind.terraform + "." + h.label }

// Owns reports whether an address, an id or an ARN is of this resource or one of its parts.
func (h *History) Owns(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		return strings.Contains(name, h.name) || strings.Contains(name, h.groupPrefix())
	})
}

// want is the value with which a setting is in line.
func (h *History) want(s setting) string {
	switch {
	case h.code == nil:
		return ""
	case h.ignores(s), s.class == document && !h.sets(s):
		return h.left[s.name]
	}
	return h.configured(s)
}

// configured is the value that creating the resource would give a setting.
func (h *History) configured(s setting) string {
	if h.sets(s) {
		return h.code[s.name].value
	}
	return s.fallback
}

func (h *History) sets(s setting) bool { return h.code[s.name].value != "" }

func (h *History) ignores(s setting) bool {
	return h.ignored == s.name || h.ignored == "tags" && s.class == tag && s.name != defaultTag
}

// enforces reports whether a refreshed apply would put a setting back.
func (h *History) enforces(s setting) bool {
	switch s.class {
	case document:
		return h.sets(s)
	case attachment:
		return h.sets(s) || h.exclusive
	}
	return !h.ignores(s)
}

// all lists the settings, with the resource's existence as one of them.
func (h *History) all() []setting { return append([]setting{exists}, h.kind.settings...) }

// drifted lists the settings that are out of line.
func (h *History) drifted() []setting {
	return h.where(func(s setting) bool { return h.live[s.name] != h.want(s) })
}

func (h *History) where(keep func(setting) bool) []setting {
	return slices.DeleteFunc(slices.Clone(h.kind.settings), func(s setting) bool { return !keep(s) })
}

// only copies the values of one class of setting.
func (h *History) only(c class, from values) values {
	kept := values{}
	for _, s := range h.kind.settings {
		if s.class == c && from[s.name] != "" {
			kept[s.name] = from[s.name]
		}
	}
	return kept
}

func (h *History) note(format string, args ...any) {
	h.story = append(h.story, h.now.Format(time.TimeOnly)+" "+fmt.Sprintf(format, args...))
}

// String tells the history, a line for each thing that happened.
func (h *History) String() string { return strings.Join(h.story, "\n") }

func (v values) String() string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(v)) {
		pairs = append(pairs, fmt.Sprintf("%s=%q", name, v[name]))
	}
	return strings.Join(pairs, " ")
}
