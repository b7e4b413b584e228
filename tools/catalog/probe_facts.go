package main

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// step is what one plan does to the argument being probed.
type step struct {
	before, after string // in normal form
	replaces      bool   // because of this argument
	unclear       bool   // the plan replaces the resource, but blames another argument
}

func (s step) changes() bool { return s.before != s.after }

// trial is the plans that were made for one argument.
type trial struct {
	unset     cty.Value // its planned value in a new resource that leaves it out
	addition  step      // from left out to the first sample
	changes   []step    // from each sample to the next, and back
	omissions []step    // from each sample to left out
}

// try plans an argument's trial, leaving it out as well if omit is true. It reports false if the provider refuses any of it.
func (p *prober) try(n *node, samples []cty.Value, omit bool) (trial, bool) {
	var t trial
	ok := true
	plan := func(state, v cty.Value) (cty.Value, step) {
		if !ok {
			return state, step{}
		}
		var result planned
		result, ok = p.plan(state, n.code(v, p.fill))
		if !ok {
			return state, step{}
		}
		return result.state, result.step(state, n.path)
	}

	start := n.absent()
	if !omit {
		start = samples[0]
	}
	created, ok := p.create(n.code(start, p.fill))
	if !ok {
		return t, false
	}
	state := created.state
	t.unset = at(created.value, n.path)
	if omit {
		state, t.addition = plan(state, samples[0])
	}
	for i, sample := range samples {
		if i > 0 {
			var forth, back step
			state, forth = plan(state, sample)
			_, back = plan(state, samples[i-1])
			t.changes = append(t.changes, forth, back)
		}
		if omit {
			_, omitted := plan(state, n.absent())
			t.omissions = append(t.omissions, omitted)
		}
	}
	return t, ok
}

// conclude records what a trial shows. It reports false if the provider ignored the samples, which shows nothing.
func (a *argument) conclude(t trial, block bool) bool {
	tookEffect := slices.ContainsFunc(t.changes, step.changes) || block && t.addition.changes()
	all := slices.Concat(t.changes, t.omissions)
	if !tookEffect || slices.ContainsFunc(all, func(s step) bool { return s.before == unknownText }) {
		return false
	}
	wasOmitted := len(t.omissions) > 0
	steps, defaultKnown := t.changes, wasOmitted || a.required || a.omitted == kept
	if wasOmitted {
		a.omitted = t.omission()
	}
	if wasOmitted && a.omitted == reset {
		a.defaultText, defaultKnown = t.defaultText()
		steps = slices.Concat(all, []step{t.addition})
	}
	replaces, agreed := replacement(steps)
	a.replaces, a.probed = replaces, agreed && defaultKnown
	return true
}

// omission is kept or reset only if it is so whatever value the resource had.
func (t trial) omission() omission {
	target := normal(t.unset)
	if target == unknownText {
		target = ""
	}
	switch {
	case !slices.ContainsFunc(t.omissions, step.changes):
		return kept
	case !slices.ContainsFunc(t.omissions, func(s step) bool { return s.after != target }):
		return reset
	default:
		return undetermined
	}
}

// defaultText reports false for a default that the table cannot hold, or that came from the probe's own values.
func (t trial) defaultText() (string, bool) {
	switch {
	case !t.unset.IsKnown() || t.unset.IsNull():
		return "", true
	case !t.unset.Type().IsPrimitiveType():
		return "", normal(t.unset) == ""
	}
	text := plainText(t.unset)
	if strings.ContainsAny(text, "\t\n") || strings.Contains(text, placeholder) || strings.Contains(text, probeRegion) {
		return "", false
	}
	return text, true
}

// replacement says whether the changes replace the resource, if they all agree. They do not
// where it depends on the values, as for a disk that can grow in place and cannot shrink.
func replacement(steps []step) (replaces, agreed bool) {
	var some, others bool
	for _, s := range steps {
		if s.changes() {
			some = some || s.replaces || s.unclear
			others = others || !s.replaces
		}
	}
	return some && !others, some != others
}

// reconcile withdraws what a block's trial says of replacement if an argument inside it says otherwise.
func (a *argument) reconcile() {
	if slices.ContainsFunc(a.inner, func(inner *argument) bool { return inner.replaces != a.replaces && (inner.probed || inner.replaces) }) {
		a.replaces, a.probed = false, false
	}
}

// planned is the provider's plan for a resource.
type planned struct {
	value   cty.Value
	state   cty.Value  // after its apply
	replace [][]string // the paths at which a change forces replacement
}

func (p planned) step(prior cty.Value, path []string) step {
	s := step{before: normal(at(prior, path)), after: normal(at(p.value, path))}
	for _, cause := range p.replace {
		shared := min(len(cause), len(path))
		switch {
		case slices.Equal(cause[:shared], path[:shared]):
			s.replaces = true
		case cause[0] != "id" && normal(at(prior, cause)) != normal(at(p.value, cause)): // Terraform ignores a path that does not change
			s.unclear = true
		}
	}
	return s
}
