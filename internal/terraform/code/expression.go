package code

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// evaluate gives the value of an expression, in which symbols define each, count and iterators.
// A part that fails is unknown, and so is a nil expression.
func (s *scope) evaluate(expr hclsyntax.Expression, symbols *hcl.EvalContext) cty.Value {
	if expr == nil {
		return unknown
	}
	return s.run.apart(func() cty.Value {
		value, _ := walker{scope: s}.value(expr, symbols)
		if !s.run.affords(value) {
			return unknown
		}
		return value
	})
}

// walker evaluates an expression one node at a time. HCL gives each node its meaning; standing between
// the nodes lets the walker resolve references only when they are needed, count work, and contain errors.
type walker struct {
	*scope
	trying    bool   // inside try or can, which must see errors
	inSplat   bool   // after [*], where a value depends on the element without naming it
	attribute string // all that will be taken from the instances that this node refers to, if that is known
}

// operand is a child node that HCL evaluates through a walker.
type operand struct {
	hclsyntax.Expression
	walker  walker
	weighed bool // its parent goes through all of it, so its size counts as work
}

func (o operand) Value(symbols *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	value, faults := o.walker.value(o.Expression, symbols)
	if o.weighed && !o.walker.run.affords(value) {
		return unknown, nil
	}
	return value, faults
}

func (w walker) whole(expr hclsyntax.Expression) hclsyntax.Expression {
	if expr == nil {
		return nil
	}
	w.attribute = ""
	return operand{expr, w, true}
}

func (w walker) wholes(exprs []hclsyntax.Expression) []hclsyntax.Expression {
	operands := make([]hclsyntax.Expression, len(exprs))
	for i, expr := range exprs {
		operands[i] = w.whole(expr)
	}
	return operands
}

// part is an operand from which only an element is taken.
func (w walker) part(expr hclsyntax.Expression, attribute string) hclsyntax.Expression {
	w.attribute = attribute
	return operand{expr, w, false}
}

func (w walker) value(expr hclsyntax.Expression, symbols *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	if w.run.depth >= maxDepth || !w.run.spend(1) {
		return unknown, nil
	}
	shared := w.sharedByInstances(expr, symbols)
	if value, ok := w.shared[expr]; ok && shared {
		return value, nil
	}
	w.run.depth++
	value, faults := w.node(expr, symbols)
	w.run.depth--
	switch {
	case faults.HasErrors() && w.trying:
		return unknown, faults
	case faults.HasErrors():
		value = unknown
	}
	if shared {
		w.shared[expr] = value
	}
	return value, nil
}

// sharedByInstances reports whether an expression is costly, and the same for every instance or element.
func (w walker) sharedByInstances(expr hclsyntax.Expression, symbols *hcl.EvalContext) bool {
	switch expr.(type) {
	case *hclsyntax.FunctionCallExpr, *hclsyntax.ForExpr, *hclsyntax.SplatExpr, *hclsyntax.ConditionalExpr:
	default:
		return false
	}
	if symbols == nil || w.inSplat {
		return false
	}
	references, ok := w.run.references[expr]
	if !ok {
		references = expr.Variables()
		w.run.references[expr] = references
		w.run.spend(len(references))
	}
	return !slices.ContainsFunc(references, func(path hcl.Traversal) bool { return defines(symbols, path.RootName()) })
}

func defines(symbols *hcl.EvalContext, name string) bool {
	for ; symbols != nil; symbols = symbols.Parent() {
		if _, ok := symbols.Variables[name]; ok {
			return true
		}
	}
	return false
}

func (w walker) node(expr hclsyntax.Expression, symbols *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	switch e := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		if !defines(symbols, e.Traversal.RootName()) {
			value, rest := w.resolve(e.Traversal, w.attribute)
			return rest.TraverseRel(value)
		}
	case *hclsyntax.FunctionCallExpr:
		return w.function(e, symbols)
	case *hclsyntax.ConditionalExpr:
		return w.conditional(e, symbols)
	case *hclsyntax.ObjectConsKeyExpr:
		if e.ForceNonLiteral || hcl.ExprAsKeyword(e.Wrapped) == "" {
			return w.value(e.Wrapped, symbols)
		}
	}
	return w.withOperands(expr).Value(symbols)
}

// withOperands copies a node, with children that are evaluated through the walker.
func (w walker) withOperands(expr hclsyntax.Expression) hclsyntax.Expression {
	switch e := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return w.part(e.Expression, "")
	case *hclsyntax.TemplateWrapExpr:
		return w.part(e.Wrapped, "")
	case *hclsyntax.TemplateExpr:
		return &hclsyntax.TemplateExpr{Parts: w.wholes(e.Parts)}
	case *hclsyntax.TemplateJoinExpr:
		return &hclsyntax.TemplateJoinExpr{Tuple: w.whole(e.Tuple)}
	case *hclsyntax.UnaryOpExpr:
		return &hclsyntax.UnaryOpExpr{Op: e.Op, Val: w.whole(e.Val)}
	case *hclsyntax.BinaryOpExpr:
		return &hclsyntax.BinaryOpExpr{Op: e.Op, LHS: w.whole(e.LHS), RHS: w.whole(e.RHS)}
	case *hclsyntax.TupleConsExpr:
		return &hclsyntax.TupleConsExpr{Exprs: w.wholes(e.Exprs)}
	case *hclsyntax.ObjectConsExpr:
		items := make([]hclsyntax.ObjectConsItem, len(e.Items))
		for i, item := range e.Items {
			items[i] = hclsyntax.ObjectConsItem{KeyExpr: w.whole(item.KeyExpr), ValueExpr: w.whole(item.ValueExpr)}
		}
		return &hclsyntax.ObjectConsExpr{Items: items}
	case *hclsyntax.ForExpr:
		loop := *e
		loop.CollExpr, loop.CondExpr = w.whole(e.CollExpr), w.whole(e.CondExpr)
		loop.KeyExpr, loop.ValExpr = w.whole(e.KeyExpr), w.whole(e.ValExpr)
		return &loop
	case *hclsyntax.IndexExpr:
		return &hclsyntax.IndexExpr{Collection: w.part(e.Collection, w.attribute), Key: w.whole(e.Key)}
	case *hclsyntax.RelativeTraversalExpr:
		return &hclsyntax.RelativeTraversalExpr{Source: w.part(e.Source, takenFromElement(e)), Traversal: e.Traversal}
	case *hclsyntax.SplatExpr:
		each := w
		each.inSplat = true
		return &hclsyntax.SplatExpr{Source: w.part(e.Source, takenBySplat(e)), Each: each.whole(e.Each), Item: e.Item}
	}
	return expr
}

// takenFromElement gives "id" for a.b[key].id.
func takenFromElement(e *hclsyntax.RelativeTraversalExpr) string {
	if index, ok := e.Source.(*hclsyntax.IndexExpr); ok && isReference(index.Collection) {
		return nameAt(e.Traversal, 0)
	}
	return ""
}

// takenBySplat gives "id" for a.b[*].id.
func takenBySplat(e *hclsyntax.SplatExpr) string {
	if each, ok := e.Each.(*hclsyntax.RelativeTraversalExpr); ok && each.Source == e.Item && isReference(e.Source) {
		return nameAt(each.Traversal, 0)
	}
	return ""
}

func isReference(expr hclsyntax.Expression) bool {
	_, ok := expr.(*hclsyntax.ScopeTraversalExpr)
	return ok
}
