package survey

import (
	"regexp"
	"slices"
	"strings"
)

// template is a setting written with a layout's captures, and the states that it gets wrong.
type template struct {
	text    string
	misfits []*state
}

func fewestCaptures(a, b string) int { return strings.Count(a, "{") - strings.Count(b, "{") }
func mostCaptures(a, b string) int   { return fewestCaptures(b, a) }

// templateFor finds the template that gives most states their own value of a setting, and among those
// the first in an order. mayGuess says what a state whose value is not known may be given.
func (l layout) templateFor(valueOf func(*state) string, mayGuess func(string) bool, order func(a, b string) int) template {
	known := slices.DeleteFunc(slices.Clone(l.states), func(st *state) bool { return valueOf(st) == "" })
	if len(known) == 0 {
		return template{}
	}
	var candidates []string
	const samples = 4 // so that one odd state cannot hide the rule
	for i := range samples {
		st := known[i*len(known)/samples]
		candidates = append(candidates, l.spellings(valueOf(st), st)...)
	}
	slices.SortStableFunc(candidates, order)

	var best template
	for i, text := range candidates {
		misfits := slices.DeleteFunc(slices.Clone(l.states), func(st *state) bool {
			got, want := l.fill(text, st), valueOf(st)
			return got == want || want == "" && mayGuess(got)
		})
		if i == 0 || len(misfits) < len(best.misfits) {
			best = template{text, misfits}
		}
	}
	return best
}

// maxSpellings bounds the work on very deep paths.
const maxSpellings = 64

// spellings gives a state's value with each choice of its steps written as their captures.
func (l layout) spellings(value string, st *state) []string {
	spellings, steps := []string{value}, l.steps(st)
	for i, c := range l.columns {
		if !c.capture || steps[i] == "" || !strings.Contains(value, steps[i]) {
			continue
		}
		word := regexp.MustCompile(`(^|[-_./\n])` + regexp.QuoteMeta(strings.ToValidUTF8(steps[i], "")) + `($|[-_./\n])`)
		for _, text := range spellings {
			if captured := word.ReplaceAllString(text, "${1}"+c.text+"${2}"); captured != text && len(spellings) < maxSpellings {
				spellings = append(spellings, captured)
			}
		}
	}
	return spellings
}
