package code

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/driftledger/driftledger/internal/redact"
)

// maxSelectors bounds the variables by which an override tries to tell one instance of a module from the others.
const maxSelectors = 3

// site is where an expression is evaluated for one instance.
type site struct {
	*scope
	symbols *hcl.EvalContext
	// origins says where each, an iterator, or a name in a for expression gets its value.
	origins map[string]origin
	// selector is a condition that holds for only this instance of a block with count or for_each.
	selector string
	// constant means that the expression may refer to nothing, and call no function.
	constant bool
}

// origin is one element of a collection.
type origin struct {
	at         site
	collection hclsyntax.Expression
	key        cty.Value
	bare       bool // the name stands for the element, and not for an object of key and value
}

// within gives the site of the arguments of one instance of a resource or a module call.
func (s *scope) within(b body, symbols *hcl.EvalContext) site {
	at := site{scope: s, symbols: symbols}
	switch {
	case defines(symbols, "each"):
		key := symbols.Variables["each"].GetAttr("key")
		at.selector = "each.key == " + renderConstant(key)
		at.origins = map[string]origin{"each": {at: site{scope: s}, collection: b.arguments["for_each"], key: key}}
	case defines(symbols, "count"):
		at.selector = "count.index == " + renderConstant(symbols.Variables["count"].GetAttr("index"))
	}
	return at
}

// caller gives the site of the arguments of the call that made this instance of a module.
func (s *scope) caller() site { return s.parent.within(s.call, s.symbols) }

// ours reports whether a module is the root, or is reached from it by paths alone.
func (s *scope) ours() bool {
	return s.parent == nil || s.run.code.Calls[s.key].Local() && s.parent.ours()
}

func (at site) value(expr hclsyntax.Expression) cty.Value { return at.evaluate(expr, at.symbols) }

func (at site) block(b body) cty.Value {
	return at.run.apart(func() cty.Value { return at.object(b, at.symbols) })
}

// binding gives the site in which a name stands for one element of a collection.
func (at site) binding(name string, value cty.Value, from origin) site {
	at.symbols = at.symbols.NewChild()
	at.symbols.Variables = map[string]cty.Value{name: value}
	origins := map[string]origin{}
	maps.Copy(origins, at.origins)
	origins[name] = from
	at.origins = origins
	return at
}

// selectors lists conditions that may hold for this instance alone, the plainest first. The empty one always holds.
func (at site) selectors() []string {
	all := []string{""}
	if at.selector != "" {
		all = append(all, at.selector)
	}
	for _, outer := range at.moduleSelectors() {
		all = append(all, outer)
		if at.selector != "" {
			all = append(all, outer+" && "+at.selector)
		}
	}
	return all
}

// moduleSelectors compares the variables that seem to name an instance of the module, and the workspace.
func (s *scope) moduleSelectors() []string {
	var all []string
	for _, name := range sortedKeys(s.module.variables) {
		words := strings.Split(name, "_")
		naming := slices.Contains([]string{"name", "identifier", "id", "prefix", "env", "environment", "stage", "bucket", "service"}, words[len(words)-1])
		value := s.input(name)
		if naming && !redact.ReadName(name).Secret && writable(value) && !value.IsNull() && value.Type() == cty.String {
			all = append(all, "var."+name+" == "+renderConstant(value))
		}
	}
	slices.SortStableFunc(all, func(a, b string) int { return selectorRank(a) - selectorRank(b) })
	all = all[:min(len(all), maxSelectors)]
	if workspace := s.run.inputs.Workspace; workspace != "" {
		all = append(all, "terraform.workspace == "+renderConstant(cty.StringVal(workspace)))
	}
	return all
}

// selectorRank ranks a selector: one on a name says more to a reader than one on an id.
func selectorRank(selector string) int {
	if strings.Contains(selector, "name == ") {
		return 0
	}
	return 1
}

// render writes a value in a form that the site allows.
func (at site) render(v cty.Value) string {
	if at.constant {
		return renderConstant(v)
	}
	return Render(v)
}
