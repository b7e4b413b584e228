package code

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// wrap lists the overrides that put an expression inside another, which makes the change for one instance.
func (t *tracer) wrap(at site, expr hclsyntax.Expression, c Change) {
	old, value := t.draft.source(expr.Range()), at.value(expr)
	if old == "" || !value.IsKnown() || value.IsMarked() || !writable(c.Value) {
		return
	}
	for _, selector := range at.selectors() {
		if text := wrapped(old, value, selector, c); text != "" {
			t.override(at, replacing(expr.Range(), t.flattened(expr, text)))
		}
	}
}

// flattened gives merge(a, b, c) for merge(merge(a, b), c), and the like for lists.
func (t *tracer) flattened(expr hclsyntax.Expression, text string) string {
	call, ok := expr.(*hclsyntax.FunctionCallExpr)
	if !ok || call.ExpandFinal || len(call.Args) == 0 {
		return text
	}
	old := t.draft.source(call.Range())
	added, nested := strings.CutPrefix(text, call.Name+"("+old+", ")
	if !nested {
		return text
	}
	last := call.Args[len(call.Args)-1].Range()
	separator := ", "
	if last.Start.Line > call.OpenParenRange.Start.Line && last.End.Line < call.CloseParenRange.Start.Line {
		separator = ",\n"
	}
	end := last.End.Byte - call.Range().Start.Byte
	return old[:end] + separator + strings.TrimSuffix(added, ")") + old[end:]
}

// wrapped uses only forms whose two results Terraform can always bring to one type. It gives "" if there is none.
func wrapped(old string, value cty.Value, selector string, c Change) string {
	key, named := c.key()
	listed := !value.IsNull() && value.CanIterateElements() && !keyed(value.Type())
	mapped := value.IsNull() || keyed(value.Type())
	switch {
	case len(c.Path) == 0 && c.Op == Set && (selector == "" || unifiable(c.Value, value)):
		return either(selector, Render(c.Value), old)
	case len(c.Path) == 0 && c.Op == Add && listed && value.Type().IsSetType():
		return fmt.Sprintf("setunion(%s, %s)", old, either(selector, "["+Render(c.Value)+"]", "[]"))
	case len(c.Path) == 0 && c.Op == Add && listed:
		return fmt.Sprintf("concat(%s, %s)", old, either(selector, "["+Render(c.Value)+"]", "[]"))
	case len(c.Path) == 0 && c.Op == Remove && listed:
		return fmt.Sprintf("[for v in %s : v if %s]", old, unless(selector, "v", Render(c.Value)))
	case !named || !mapped || len(c.Path) > 1 || c.Op != Set:
		return ""
	case c.unsets():
		return fmt.Sprintf("{ for k, v in %s : k => v if %s }", old, unless(selector, "k", renderConstant(c.Path[0])))
	}
	return fmt.Sprintf("merge(%s, %s)", old, either(selector, "{ "+renderKey(key)+" = "+Render(c.Value)+" }", "{}"))
}

// unifiable reports whether Terraform accepts two values as the results of one conditional.
func unifiable(a, b cty.Value) bool {
	typ, _ := convert.UnifyUnsafe([]cty.Type{a.Type(), b.Type()})
	return a.IsNull() || b.IsNull() || typ != cty.NilType
}

func either(selector, selected, others string) string {
	if selector == "" {
		return selected
	}
	return selector + " ? " + selected + " : " + others
}

// unless gives a filter that drops one element, for the selected instance.
func unless(selector, name, dropped string) string {
	if selector == "" {
		return name + " != " + dropped
	}
	return "!(" + selector + " && " + name + " == " + dropped + ")"
}

// rewritten gives the text of an expression that has another value. It keeps the parts that are right
// already, and with them their references and comments.
func (t *tracer) rewritten(at site, expr hclsyntax.Expression, want cty.Value) string {
	text := t.draft.source(expr.Range())
	if text == "" || outline(at.value(expr), false) == outline(want, false) {
		return text
	}
	parts, values := counterparts(at, expr, want)
	if parts == nil {
		return t.reusing(at, expr, want)
	}
	start := expr.Range().Start.Byte
	for i, part := range slices.Backward(parts) {
		text = text[:part.Range().Start.Byte-start] + t.rewritten(at, part, values[i]) + text[part.Range().End.Byte-start:]
	}
	return text
}

// reusing writes a value anew, with the text of each element that a list had before.
func (t *tracer) reusing(at site, expr hclsyntax.Expression, want cty.Value) string {
	tuple, ok := expr.(*hclsyntax.TupleConsExpr)
	if !ok || want.IsNull() || !ordered(want.Type()) {
		return renderConstant(want)
	}
	var lines []string
	for _, element := range want.Elements() {
		line := renderConstant(element)
		if i := slices.IndexFunc(tuple.Exprs, func(old hclsyntax.Expression) bool { return Alike(at.value(old), element) }); i >= 0 {
			line = t.draft.source(tuple.Exprs[i].Range())
		}
		lines = append(lines, line+",\n")
	}
	return "[\n" + strings.Join(lines, "") + "]"
}

// counterparts pairs the elements of a list or an object with those of a value, if that has the same shape.
func counterparts(at site, expr hclsyntax.Expression, want cty.Value) ([]hclsyntax.Expression, []cty.Value) {
	if want.IsNull() || !want.CanIterateElements() {
		return nil, nil
	}
	if tuple, ok := expr.(*hclsyntax.TupleConsExpr); ok && ordered(want.Type()) && len(tuple.Exprs) == want.LengthInt() {
		return tuple.Exprs, want.AsValueSlice()
	}
	object, ok := expr.(*hclsyntax.ObjectConsExpr)
	if !ok || len(object.Items) != want.LengthInt() {
		return nil, nil
	}
	var parts []hclsyntax.Expression
	var values []cty.Value
	for _, item := range object.Items {
		key, _ := asText(at.value(item.KeyExpr))
		value, ok := member(want, key)
		if !ok {
			return nil, nil
		}
		parts, values = append(parts, item.ValueExpr), append(values, value)
	}
	return parts, values
}
