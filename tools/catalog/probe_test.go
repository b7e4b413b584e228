package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
)

// steps reads "a>b" as a change in place, "a!b" as a replacement, and "a?b" as one that blames another argument.
func steps(text string) []step {
	var all []step
	for field := range strings.FieldsSeq(text) {
		i := strings.IndexAny(field, ">!?")
		all = append(all, step{before: field[:i], after: field[i+1:], replaces: field[i] == '!', unclear: field[i] == '?'})
	}
	return all
}

func TestConclude(t *testing.T) {
	for _, c := range []struct{ name, unset, changes, omissions, want string }{
		{"emptied", "", "a>b b>a", "a> b>", "se"},
		{"a default", "a", "a>b b>a", "a>a b>a", "se=a"},
		{"kept", "", "a>b b>a", "a>a b>b", "sk"},
		{"kept for one value only", "", "a>b b>a", "a>a b>", "s"},
		{"always replaces", "", "a!b b!a", "a! b!", "se!"},
		{"replaces one way", "", "a>b b!a", "a>a b>b", "sk?"},
		{"replaces only when removed", "", "a>b b>a", "a! b!", "se?"},
		{"another argument is blamed", "", "a?b b?a", "a>a b>b", "sk?"},
		{"samples that are ignored leave the schema's word", "", "a>a a>a", "a>a a>a", "se?"},
		{"a default made of the probe's values", "probea", "a>b b>a", "a>probea b>probea", "se?"},
	} {
		t.Run(c.name, func(t *testing.T) {
			a := argument{form: stringForm, omitted: reset}
			a.conclude(trial{unset: cty.StringVal(c.unset), changes: steps(c.changes), omissions: steps(c.omissions)}, false)
			if got := a.facts(); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestSuggested(t *testing.T) {
	for complaint, want := range map[string][]string{
		`expected mode to be one of ["b c" "" "a"], got x`: {"a", "b c"},
		`Valid Values: [ON OFF]`:                           {"OFF", "ON"},
		`expected size to be in the range (512 - 10240)`:   {"513", "512"},
		`value must be at least 60, got: 2`:                {"61", "60"},
		`invalid ARN`:                                      nil,
	} {
		if got := suggested([]string{complaint}, true); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", complaint, got, want)
		}
	}
}

func TestProposeKeepsComputedValuesExceptInAChangedElementOfASet(t *testing.T) {
	inner := body{Attributes: map[string]attribute{
		"name": {Type: "string", Required: true},
		"size": {Type: "string", Optional: true, Computed: true},
	}}
	for _, c := range []struct{ nesting, name, want string }{{"list", "a", "9"}, {"list", "b", "9"}, {"set", "a", "9"}, {"set", "b", ""}} {
		schema := body{Blocks: map[string]block{"disk": {Nesting: c.nesting, Block: inner}}}
		resource := func(name string, size cty.Value) cty.Value {
			disk := cty.ObjectVal(map[string]cty.Value{"name": cty.StringVal(name), "size": size})
			return cty.ObjectVal(map[string]cty.Value{"disk": collect(schema.objectType().AttributeType("disk"), disk)})
		}
		proposed := schema.propose(resource("a", cty.StringVal("9")), resource(c.name, cty.NullVal(cty.String)))
		if got := normal(at(proposed, []string{"disk", "size"})); got != c.want {
			t.Errorf("%s with name %s: size = %q, want %q", c.nesting, c.name, got, c.want)
		}
	}
}
