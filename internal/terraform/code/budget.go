package code

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// The limits of one evaluation. Work is counted in expressions evaluated and values handled.
const (
	maxInstances      = 200_000   // of resources and modules together
	maxExpressionWork = 1_000_000 // of one argument, local value or variable
	maxWork           = 4_000_000 // in all, to which each instance in state adds workPerInstance
	workPerInstance   = 1000
	maxDepth          = 2000 // of expressions, through the references between them
	maxValueDepth     = 100
	maxExponent       = 4096 // in bits; a larger number takes long to write out
	bytesPerWork      = 16
	blockWork         = 10 // of one nested block, apart from its content
)

// budget bounds an evaluation. What it cannot afford is unknown.
type budget struct {
	total      int // the work that is left
	expression int // the work that is left to the expression in hand
	instances  int // how many more there may be
	depth      int
}

func newBudget(instancesInState int) budget {
	return budget{total: maxWork + workPerInstance*instancesInState, instances: maxInstances + instancesInState}
}

// spend reports whether that much work may be done. A refusal ends the expression in hand.
func (b *budget) spend(work int) bool {
	if work > b.expression || work > b.total {
		b.expression = 0
		return false
	}
	b.expression -= work
	b.total -= work
	return true
}

// apart gives some work an allowance of its own, so that one huge expression leaves the others known.
// The value is unknown if cty panics, which is how it refuses an operation.
func (b *budget) apart(work func() cty.Value) (value cty.Value) {
	if b.depth >= maxDepth {
		return unknown
	}
	defer func(expression, depth int) {
		b.expression, b.depth = expression, depth
		if recover() != nil {
			value = unknown
		}
	}(b.expression, b.depth)
	b.expression = maxExpressionWork
	b.depth++
	return work()
}

// affords spends the size of a value. Values share their parts, so a few lines can make a huge one.
func (b *budget) affords(v cty.Value) bool { return b.affordsWithin(v, maxValueDepth) }

func (b *budget) affordsWithin(v cty.Value, depth int) bool {
	v, _ = v.Unmark()
	switch {
	case depth == 0 || !b.spend(1):
		return false
	case !present(v):
		return true
	case v.Type() == cty.String:
		return b.spend(len(v.AsString()) / bytesPerWork)
	case v.Type() == cty.Number:
		exponent := v.AsBigFloat().MantExp(nil)
		return max(exponent, -exponent) <= maxExponent
	case v.CanIterateElements():
		for key, element := range v.Elements() {
			if key.Type() == cty.String && !b.affordsWithin(key, depth) || !b.affordsWithin(element, depth-1) {
				return false
			}
		}
	}
	return true
}

var formatWidth = regexp.MustCompile(`%[-+# 0]*(\d*)(?:\.(\d+))?`)

// growth estimates the work of the functions that can do far more than their arguments' size suggests.
// The arguments have no marks, and size is theirs in all.
func growth(function string, args []cty.Value, size int) int {
	length := func(i int) float64 {
		switch {
		case i >= len(args) || !present(args[i]):
			return 1
		case args[i].Type() == cty.String:
			return float64(len(args[i].AsString()))
		case args[i].CanIterateElements():
			return float64(args[i].LengthInt())
		}
		return 1
	}
	text := func(i int) string {
		if i >= len(args) {
			return ""
		}
		s, _ := asText(args[i])
		return s
	}
	var work float64
	switch function {
	case "setproduct":
		work = float64(len(args))
		for i := range args {
			work *= length(i)
		}
	case "distinct":
		work = length(0) * float64(size) / bytesPerWork
	case "replace":
		matches := length(0) + 1
		if !isPattern(text(1)) {
			matches = float64(strings.Count(text(0), text(1)))
		}
		work = matches * length(2) / bytesPerWork
	case "split", "regexall", "jsondecode", "yamldecode", "csvdecode":
		work = float64(size) * bytesPerWork / 4
	case "join":
		work = length(0) * float64(size) / bytesPerWork
	case "indent":
		spaces, _ := strconv.ParseFloat(text(0), 64)
		work = spaces * float64(1+strings.Count(text(1), "\n")) / bytesPerWork
	case "format", "formatlist":
		rows, row := 1.0, length(0)/bytesPerWork
		for i := 1; i < len(args); i++ {
			if function == "formatlist" && args[i].Type() != cty.String {
				rows = max(rows, length(i))
			}
		}
		for _, verb := range formatWidth.FindAllStringSubmatch(text(0), -1) {
			width, _ := strconv.ParseFloat(verb[1], 64)
			precision, _ := strconv.ParseFloat(verb[2], 64)
			row += (width+precision)/bytesPerWork + float64(size)/rows
		}
		work = rows * row
	}
	if !(work <= maxExpressionWork) { // so too if it is not a number
		return maxExpressionWork + 1
	}
	return max(0, int(work))
}
