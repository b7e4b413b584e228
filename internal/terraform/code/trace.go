package code

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// maxTraced bounds the expressions that are visited for one change, which also ends a cycle.
const maxTraced = 2000

// tracer follows a value back to where it is written, and lists the edits that might make a change.
// It only guesses: Draft.choose finds out which of them works.
type tracer struct {
	draft *Draft
	typ   string
	// edits alter a value where it is written. overrides set it aside on its way to the instance.
	edits, overrides []splice
	visited          int
}

func (t *tracer) edit(at site, s splice) {
	if at.ours() && t.draft.editable(s.file) {
		t.edits = append(t.edits, s)
	}
}

func (t *tracer) override(at site, s splice) {
	if at.ours() && t.draft.editable(s.file) {
		t.overrides = append(t.overrides, s)
	}
}

// trace lists the edits to what an expression is made from, and then those to the expression itself.
func (t *tracer) trace(at site, expr hclsyntax.Expression, c Change) {
	if expr == nil || t.visited > maxTraced {
		return
	}
	t.follow(at, expr, c)
	replaces := c.Op == Set && len(c.Path) == 0 || at.value(expr).IsNull()
	if replaces && len(expr.Variables()) == 0 && (at.config == nil || callsOnlyPure(expr)) {
		if value := c.applied(at.value(expr)); writable(value) {
			t.edit(at, replacing(expr.Range(), at.render(value)))
		}
	}
	if !at.constant && at.config == nil {
		t.wrap(at, expr, c)
	}
}

// callsOnlyPure reports whether an expression calls no function that looks beyond its arguments, as most of Terragrunt's do.
func callsOnlyPure(expr hclsyntax.Expression) bool {
	pure := true
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok {
			_, known := functions[call.Name]
			pure = pure && known
		}
		return nil
	})
	return pure
}

func (t *tracer) follow(at site, expr hclsyntax.Expression, c Change) {
	t.visited++
	if t.visited > maxTraced {
		return
	}
	switch e := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		t.follow(at, e.Expression, c)
	case *hclsyntax.TemplateWrapExpr:
		t.follow(at, e.Wrapped, c)
	case *hclsyntax.ScopeTraversalExpr:
		t.reference(at, e.Traversal, c)
	case *hclsyntax.RelativeTraversalExpr:
		t.follow(at, e.Source, c.under(pathOf(e.Traversal)...))
	case *hclsyntax.IndexExpr:
		if key := at.value(e.Key); writable(key) && !key.IsNull() {
			t.follow(at, e.Collection, c.under(key))
		}
	case *hclsyntax.ConditionalExpr:
		t.conditional(at, e, c)
	case *hclsyntax.FunctionCallExpr:
		t.call(at, e, c)
	case *hclsyntax.ObjectConsExpr:
		t.object(at, e, c)
	case *hclsyntax.TupleConsExpr:
		t.tuple(at, e, c)
	case *hclsyntax.ForExpr:
		t.loop(at, e, c)
	}
}

func pathOf(traversal hcl.Traversal) Path {
	path := make(Path, len(traversal))
	for i, step := range traversal {
		path[i] = cty.StringVal(nameAt(traversal, i))
		if index, ok := step.(hcl.TraverseIndex); ok {
			path[i] = index.Key
		}
	}
	return path
}

func (t *tracer) reference(at site, traversal hcl.Traversal, c Change) {
	root, name, path := nameAt(traversal, 0), nameAt(traversal, 1), pathOf(traversal)
	from, bound := at.origins[root]
	switch {
	case bound && from.bare:
		t.follow(from.at, from.collection, c.under(path[1:]...).under(from.key))
	case bound && name == "value":
		t.follow(from.at, from.collection, c.under(path[2:]...).under(from.key))
	case bound || name == "" || at.constant:
	case root == "local":
		t.trace(site{scope: at.scope}, at.module.locals[name], c.under(path[2:]...))
	case root == "var" && at.config == nil:
		t.variable(at.scope, name, c.under(path[2:]...))
	}
}

// variable leaves the default of a called module alone, since that is for every caller.
func (t *tracer) variable(s *scope, name string, c Change) {
	if s.parent != nil {
		t.input(s, name, c)
		return
	}
	if _, configured := s.run.inputs.Variables[name]; configured {
		return
	}
	at := site{scope: s, constant: true}
	if assigned, ok := s.run.code.assigned.values[name]; ok {
		native, _ := assigned.(hclsyntax.Expression)
		t.trace(at, native, c)
		return
	}
	if unit := s.run.terragrunt(); unit != nil {
		if file, inputs := unit.inputPlace(name); inputs != nil {
			t.follow(file, inputs, c.under(cty.StringVal(name)))
			return
		}
	}
	fallback, _ := s.module.variables[name].fallback.(hclsyntax.Expression)
	t.trace(at, fallback, c)
	if value, files := c.applied(s.input(name)), t.draft.from.VarFiles; writable(value) && len(files) > 0 {
		t.edit(at, t.draft.ending(join(t.draft.root, files[len(files)-1]), name+" = "+renderConstant(value)))
	}
}

// input traces a module's argument, or adds it to the call.
func (t *tracer) input(s *scope, name string, c Change) {
	at := s.caller()
	if expr := s.call.arguments[name]; expr != nil {
		if c.Op == Set && len(c.Path) == 0 && c.Value.IsNull() {
			t.deleteArgument(at, s.call, name)
		}
		t.trace(at, expr, c)
		return
	}
	old := s.run.fixed(s.module.variables[name].fallback)
	if value := c.applied(old); writable(old) && writable(value) {
		t.addArgument(at, s.call, name, value, old)
	}
}

// conditional tries the condition, the result that is taken, and the other, which an edit may bring into play.
func (t *tracer) conditional(at site, e *hclsyntax.ConditionalExpr, c Change) {
	taken, other, holds := e.TrueResult, e.FalseResult, !isFalse(at.value(e.Condition))
	if !holds {
		taken, other = other, taken
	}
	t.condition(at, e.Condition, !holds)
	t.trace(at, taken, c)
	t.follow(at, other, c)
}

func (t *tracer) condition(at site, expr hclsyntax.Expression, want bool) {
	switch e := expr.(type) {
	case *hclsyntax.UnaryOpExpr:
		t.condition(at, e.Val, !want)
	case *hclsyntax.BinaryOpExpr:
		if e.Op == hclsyntax.OpLogicalAnd || e.Op == hclsyntax.OpLogicalOr {
			t.condition(at, e.RHS, want)
			t.condition(at, e.LHS, want)
		}
	default:
		t.follow(at, expr, Change{Value: cty.BoolVal(want)})
	}
}

func (t *tracer) call(at site, e *hclsyntax.FunctionCallExpr, c Change) {
	switch e.Name {
	case "merge", "concat", "setunion":
		for _, arg := range mergeOrder(at, e.Args, c) {
			t.follow(at, arg, c)
		}
	case "try", "coalesce", "coalescelist", "toset", "tolist", "tomap", "tostring", "tonumber", "tobool", "distinct", "compact", "flatten", "sort":
		for _, arg := range e.Args {
			t.follow(at, arg, c)
		}
	case "lookup", "element":
		if len(e.Args) > 1 {
			t.follow(at, &hclsyntax.IndexExpr{Collection: e.Args[0], Key: e.Args[1]}, c)
		}
		if len(e.Args) > 2 {
			t.follow(at, e.Args[2], c)
		}
	case "jsonencode":
		if text, ok := asText(c.Value); ok && len(e.Args) == 1 && len(c.Path) == 0 && isDocument(text) {
			t.edit(at, replacing(e.Args[0].Range(), t.rewritten(at, e.Args[0], decodeJSON(text))))
		}
	}
}

// mergeOrder puts first the arguments that have the key already, and among equals the later, which wins.
func mergeOrder(at site, args []hclsyntax.Expression, c Change) []hclsyntax.Expression {
	var having, lacking []hclsyntax.Expression
	key, _ := c.key()
	for _, arg := range slices.Backward(args) {
		if _, has := member(at.value(arg), key); has {
			having = append(having, arg)
		} else {
			lacking = append(lacking, arg)
		}
	}
	return append(having, lacking...)
}

func member(v cty.Value, key string) (cty.Value, bool) {
	value, ok := members(v)[key]
	if !ok {
		return null, false
	}
	return value, true
}

func (t *tracer) object(at site, e *hclsyntax.ObjectConsExpr, c Change) {
	key, named := c.key()
	var last *hcl.Range
	for _, item := range e.Items {
		extent := hcl.RangeBetween(item.KeyExpr.Range(), item.ValueExpr.Range())
		last = &extent
		if c.Op == Remove && len(c.Path) == 0 {
			t.edit(at, t.draft.deleting(extent))
		}
		if name, _ := asText(at.value(item.KeyExpr)); !named || name != key {
			continue
		}
		if c.unsets() {
			t.edit(at, t.draft.deleting(extent))
		}
		t.trace(at, item.ValueExpr, c.inside())
		return
	}
	if !named {
		return
	}
	if value := c.inside().applied(null); writable(value) {
		t.edit(at, t.draft.appending(e.Range(), last, renderKey(key)+" = "+at.render(value), false))
	}
}

// tuple tries every element, since an index does not survive a set, a filter or concat.
func (t *tracer) tuple(at site, e *hclsyntax.TupleConsExpr, c Change) {
	var last *hcl.Range
	matches := func(element hclsyntax.Expression) bool { return Alike(at.value(element), c.Value) }
	matched := c.Op == Remove && slices.ContainsFunc(e.Exprs, matches)
	for _, element := range e.Exprs {
		last = new(element.Range())
		switch {
		case len(c.Path) > 0:
			t.trace(at, element, c.inside())
		case c.Op == Remove && (!matched || matches(element)):
			t.edit(at, t.draft.deleting(element.Range()))
		}
	}
	if c.Op == Add && len(c.Path) == 0 && writable(c.Value) {
		t.edit(at, t.draft.appending(e.Range(), last, at.render(c.Value), true))
	}
}

func (t *tracer) loop(at site, e *hclsyntax.ForExpr, c Change) {
	collection := at.value(e.CollExpr)
	if len(c.Path) == 0 || c.unsets() {
		t.follow(at, e.CollExpr, c)
	}
	if len(c.Path) == 0 || collection.IsMarked() || !present(collection) || !collection.CanIterateElements() {
		return
	}
	for key, value := range collection.Elements() {
		inner := at.binding(e.ValVar, value, origin{at, e.CollExpr, key, true})
		if e.KeyVar != "" {
			inner.symbols.Variables[e.KeyVar] = key
		}
		if e.KeyExpr == nil || Alike(inner.value(e.KeyExpr), c.Path[0]) {
			t.trace(inner, e.ValExpr, c.inside())
		}
	}
	t.follow(at, e.CollExpr, c)
}
