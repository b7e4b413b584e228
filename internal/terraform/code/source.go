package code

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// maxFollowed bounds the expressions that are followed for one value, which also ends a cycle.
const maxFollowed = 100

// Sources tells where the values of instances are written. It is for one goroutine.
type Sources struct {
	root *scope
	// The instance that was last asked about, and what is left of maxFollowed.
	address string
	target  target
	left    int
}

// Sources begins an evaluation, which works out only what it is asked.
func (c *Code) Sources(in Inputs) *Sources { return &Sources{root: c.start(in)} }

// Place gives the file and line that an argument's value comes from, or that of one entry if key is set.
// The argument is dotted if it lies in a block. The place is empty if the value is not written in the
// root module, its variable files or its local modules.
func (s *Sources) Place(address, argument, key string) string {
	if address != s.address {
		s.address = address
		s.target, _ = s.root.find(address)
	}
	if s.target.scope == nil {
		return ""
	}
	var path Path
	if key != "" {
		path = Path{cty.StringVal(key)}
	}
	s.left = maxFollowed
	return s.root.run.code.place(s.inBody(s.target.site, s.target.body, argument, path))
}

func (s *Sources) inBody(at site, b body, argument string, path Path) hcl.Range {
	name, inner, nested := strings.Cut(argument, ".")
	blocks := b.blocks[name]
	switch {
	case len(blocks) == 0:
		return s.of(at, b.arguments[name], path)
	case blocks[0].dynamic:
		return s.of(at, blocks[0].arguments["for_each"], nil)
	case nested:
		return s.inBody(at, blocks[0].body, inner, path)
	}
	return at.own(blocks[0].header)
}

// own passes over a place in a module from elsewhere, which its user cannot edit.
func (at site) own(place hcl.Range) hcl.Range {
	if !at.ours() {
		return hcl.Range{}
	}
	return place
}

// of gives the place of what lies at a path in an expression's value: as far back as that can be followed.
func (s *Sources) of(at site, expr hclsyntax.Expression, path Path) hcl.Range {
	if expr == nil || s.left == 0 {
		return hcl.Range{}
	}
	s.left--
	return cmp.Or(s.behind(at, expr, path), at.own(expr.Range()))
}

// behind takes one step back from an expression that only passes a value on.
func (s *Sources) behind(at site, expr hclsyntax.Expression, path Path) hcl.Range {
	switch e := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return s.of(at, e.Expression, path)
	case *hclsyntax.TemplateWrapExpr:
		return s.of(at, e.Wrapped, path)
	case *hclsyntax.ScopeTraversalExpr:
		return s.referred(at, e.Traversal, path)
	case *hclsyntax.RelativeTraversalExpr:
		return s.of(at, e.Source, slices.Concat(pathOf(e.Traversal), path))
	case *hclsyntax.IndexExpr:
		return s.of(at, e.Collection, slices.Concat(Path{at.value(e.Key)}, path))
	case *hclsyntax.ConditionalExpr:
		return s.of(at, taken(at, e), path)
	case *hclsyntax.FunctionCallExpr:
		return s.of(at, passedOn(at, e, path), path)
	case *hclsyntax.ObjectConsExpr:
		for _, item := range e.Items {
			if len(path) > 0 && Alike(at.value(item.KeyExpr), path[0]) {
				return s.of(at, item.ValueExpr, path[1:])
			}
		}
	case *hclsyntax.TupleConsExpr:
		for i, element := range e.Exprs {
			if len(path) > 0 && Alike(cty.NumberIntVal(int64(i)), path[0]) {
				return s.of(at, element, path[1:])
			}
		}
	}
	return hcl.Range{}
}

func (s *Sources) referred(at site, traversal hcl.Traversal, path Path) hcl.Range {
	root, name := nameAt(traversal, 0), nameAt(traversal, 1)
	if name == "" || at.constant {
		return hcl.Range{}
	}
	path = slices.Concat(pathOf(traversal)[2:], path)
	switch from, bound := at.origins[root]; {
	case bound && name == "value":
		return s.of(from.at, from.collection, slices.Concat(Path{from.key}, path))
	case root == "local":
		return s.of(site{scope: at.scope}, at.module.locals[name], path)
	case root != "var" || at.config != nil:
		return hcl.Range{}
	case at.parent != nil: // a called module's default is for every caller, so a value for this one belongs in the call
		return cmp.Or(s.of(at.caller(), at.call.arguments[name], path), at.caller().own(at.call.header))
	}
	if _, configured := at.run.inputs.Variables[name]; configured {
		return hcl.Range{}
	}
	given, assigned := at.run.code.assigned.values[name]
	if !assigned && at.run.terragrunt() != nil {
		if file, inputs := at.run.terragrunt().inputPlace(name); inputs != nil {
			return s.of(file, inputs, slices.Concat(Path{cty.StringVal(name)}, path))
		}
	}
	if !assigned {
		given = at.module.variables[name].fallback
	}
	native, _ := given.(hclsyntax.Expression)
	return s.of(site{scope: at.scope, constant: true}, native, path)
}

// taken gives the result that a conditional has, or nil if that is not known.
func taken(at site, e *hclsyntax.ConditionalExpr) hclsyntax.Expression {
	switch condition := at.value(e.Condition); {
	case !condition.IsKnown():
		return nil
	case isFalse(condition):
		return e.FalseResult
	}
	return e.TrueResult
}

// passedOn gives the expression whose value a call returns, or has at a path. It is nil if the call computes one.
func passedOn(at site, e *hclsyntax.FunctionCallExpr, path Path) hclsyntax.Expression {
	candidates := e.Args
	switch e.Name {
	case "merge":
		if key, named := (Change{Path: path}).key(); named && len(e.Args) > 0 && !e.ExpandFinal {
			last := mergeOrder(at, e.Args, Change{Path: path})[0]
			if _, has := member(at.value(last), key); has {
				return last
			}
		}
		return nil
	case "lookup":
		if len(e.Args) < 2 {
			return nil
		}
		entry := &hclsyntax.IndexExpr{Collection: e.Args[0], Key: e.Args[1], SrcRange: e.Range()}
		candidates = append([]hclsyntax.Expression{entry}, e.Args[2:]...)
	case "try", "coalesce", "toset", "tolist", "tomap", "tostring", "tonumber", "tobool":
	default:
		return nil
	}
	for _, candidate := range candidates {
		if present(at.value(candidate)) {
			return candidate
		}
	}
	return nil
}
