package code

import (
	"cmp"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// variable is a variable block. Each field is nil unless it is written.
type variable struct {
	typ, fallback, nullable, sensitive hcl.Expression
	conditions                         []hclsyntax.Expression // of its validation blocks
}

var variableSchema = &hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: "type"}, {Name: "default"}, {Name: "nullable"}, {Name: "sensitive"}}}

func (v variable) overriddenBy(later hcl.Body) variable {
	content, _, _ := later.PartialContent(variableSchema)
	for name, field := range map[string]*hcl.Expression{"type": &v.typ, "default": &v.fallback, "nullable": &v.nullable, "sensitive": &v.sensitive} {
		if argument := content.Attributes[name]; argument != nil {
			*field = argument.Expr
		}
	}
	validations, _ := blocksIn(later, "validation")
	for _, validation := range validations {
		v.conditions = append(v.conditions, readBody(validation.Body, onlyArguments).arguments["condition"])
	}
	return v
}

// constraint gives its type, and the defaults of that type's optional attributes.
func (v variable) constraint() (cty.Type, *typeexpr.Defaults, bool) {
	if v.typ == nil {
		return cty.DynamicPseudoType, nil, true
	}
	switch cmp.Or(hcl.ExprAsKeyword(v.typ), literal(v.typ)) { // the forms from before Terraform 0.12
	case "string":
		return cty.String, nil, true
	case "list":
		return cty.List(cty.DynamicPseudoType), nil, true
	case "map":
		return cty.Map(cty.DynamicPseudoType), nil, true
	}
	typ, defaults, faults := typeexpr.TypeConstraintWithDefaults(v.typ)
	return typ, defaults, !faults.HasErrors()
}

// input gives the value of a variable, which it works out once.
func (s *scope) input(name string) cty.Value {
	return s.remember(reference{name: "var." + name}, func() cty.Value { return s.variable(name) })
}

func (s *scope) variable(name string) cty.Value {
	declared, ok := s.module.variables[name]
	if !ok {
		return unknown
	}
	value, given := s.given(name)
	if !given || value.IsNull() && isFalse(s.run.fixed(declared.nullable)) {
		value = s.run.fixed(declared.fallback)
	}
	typ, defaults, ok := declared.constraint()
	if !ok || !s.run.affords(value) {
		return unknown
	}
	if defaults != nil && !value.IsNull() {
		value = defaults.Apply(value)
	}
	value, err := conform(value, typ)
	if err != nil {
		return unknown
	}
	if declared.sensitive != nil && !isFalse(s.run.fixed(declared.sensitive)) {
		return value.Mark(secret)
	}
	return value
}

// given finds the value that a module's caller, or the root's inputs and files, have for a variable.
func (s *scope) given(name string) (cty.Value, bool) {
	if s.parent != nil {
		expr := s.call.arguments[name]
		return s.parent.evaluate(expr, s.symbols), expr != nil || s.parent.module == nil
	}
	if text, ok := s.run.inputs.Variables[name]; ok {
		return decodeJSON(text), true
	}
	if expr, ok := s.run.code.assigned.values[name]; ok {
		return s.run.fixed(expr), true
	}
	if u := s.run.code.unit; u != nil {
		if input, ok := u.inputs[name]; ok {
			return input, true
		}
	}
	return unknown, s.run.code.assigned.incomplete
}

// fixed evaluates an expression that may refer to nothing. In JSON its strings are not templates.
func (r *run) fixed(expr hcl.Expression) cty.Value {
	if expr == nil {
		return unknown
	}
	if native, ok := expr.(hclsyntax.Expression); ok {
		return r.nowhere.evaluate(native, nil)
	}
	value, faults := expr.Value(nil)
	if faults.HasErrors() {
		return unknown
	}
	return value
}
