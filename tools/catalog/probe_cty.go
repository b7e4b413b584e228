package main

import (
	"encoding/json"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// objectType is the type of a resource's or a block's value.
func (b body) objectType() cty.Type {
	types := map[string]cty.Type{}
	for name, a := range b.Attributes {
		var typ cty.Type
		text, _ := json.Marshal(a.Type) // it was read from JSON
		if err := typ.UnmarshalJSON(text); err != nil {
			panic(err) // Terraform wrote it with the same library
		}
		types[name] = typ
	}
	for name, nested := range b.Blocks {
		typ := nested.Block.objectType()
		switch nested.Nesting {
		case "list":
			typ = cty.List(typ)
		case "set":
			typ = cty.Set(typ)
		}
		types[name] = typ
	}
	return cty.Object(types)
}

// object is the value of code that sets only the given arguments. An object attribute has no schema.
func object(typ cty.Type, schema *body, set map[string]cty.Value) cty.Value {
	values := map[string]cty.Value{}
	for name, inner := range typ.AttributeTypes() {
		values[name] = cty.NullVal(inner)
		if schema != nil && schema.Blocks[name].Nesting != "" {
			values[name] = zero(inner)
		}
		if v, ok := set[name]; ok {
			values[name] = v
		}
	}
	return cty.ObjectVal(values)
}

// collect makes a collection of the elements, or returns the first if the type is no collection.
func collect(typ cty.Type, elements ...cty.Value) cty.Value {
	switch {
	case typ.IsListType():
		return cty.ListVal(elements)
	case typ.IsSetType():
		return cty.SetVal(elements)
	case typ.IsMapType():
		return cty.MapVal(map[string]cty.Value{placeholder: elements[0]})
	default:
		return elements[0]
	}
}

// only is the opposite of collect. It reports false unless there is one element, known and not null.
func only(v cty.Value) (cty.Value, bool) {
	if v.IsKnown() && !v.IsNull() && v.Type().IsCollectionType() {
		if v.LengthInt() != 1 {
			return cty.NilVal, false
		}
		v = v.AsValueSlice()[0]
	}
	return v, v.IsKnown() && !v.IsNull()
}

// at finds the value at a path that leads through blocks of one element. It is unknown if there is none.
func at(v cty.Value, path []string) cty.Value {
	for _, name := range path {
		element, ok := only(v)
		if !ok || !element.Type().IsObjectType() || !element.Type().HasAttribute(name) {
			return cty.DynamicVal
		}
		v = element.GetAttr(name)
	}
	return v
}

func zero(typ cty.Type) cty.Value {
	switch {
	case typ == cty.String:
		return cty.StringVal("")
	case typ == cty.Number:
		return cty.Zero
	case typ == cty.Bool:
		return cty.False
	case typ.IsListType():
		return cty.ListValEmpty(typ.ElementType())
	case typ.IsSetType():
		return cty.SetValEmpty(typ.ElementType())
	case typ.IsMapType():
		return cty.MapValEmpty(typ.ElementType())
	default:
		return cty.NullVal(typ)
	}
}

// unknownText is the normal form of a value that only an apply would tell.
const unknownText = "(unknown)"

// normal is a text by which to compare values. Null and zero are both empty, since the SDK mixes them up.
func normal(v cty.Value) string {
	switch {
	case !v.IsKnown():
		return unknownText
	case v.IsNull() || v.RawEquals(zero(v.Type())):
		return ""
	case v.Type().IsPrimitiveType():
		return plainText(v)
	}
	var parts []string
	for _, element := range v.Elements() {
		parts = append(parts, normal(element))
	}
	return "[" + strings.Join(parts, ",") + "]"
}

// plainText writes a known string, number or bool.
func plainText(v cty.Value) string {
	switch {
	case v.Type() == cty.String:
		return v.AsString()
	case v.Type() == cty.Number:
		return v.AsBigFloat().Text('f', -1)
	case v.True():
		return "true"
	default:
		return "false"
	}
}

// propose merges state into code as Terraform does before it asks for a plan: a computed
// attribute that the code leaves out has its value from state. No block has more than one element.
func (b body) propose(state, code cty.Value) cty.Value {
	values := code.AsValueMap()
	for name, a := range b.Attributes {
		if a.Computed && values[name].IsNull() {
			values[name] = state.GetAttr(name)
		}
	}
	for name, nested := range b.Blocks {
		before, inState := only(state.GetAttr(name))
		after, inCode := only(values[name])
		if !inState || !inCode {
			continue
		}
		merged := nested.Block.propose(before, after)
		if nested.Nesting != "set" || normal(merged) == normal(before) { // a set's changed element is a new one
			values[name] = collect(values[name].Type(), merged)
		}
	}
	return cty.ObjectVal(values)
}

// applied is the state that a plan would leave if AWS had nothing to say of what the plan does not know.
// The SDK stores zero for that, and the framework null.
func applied(planned cty.Value, sdk bool) cty.Value {
	if planned.Type().HasAttribute("id") && planned.Type().AttributeType("id") == cty.String {
		values := planned.AsValueMap()
		if !values["id"].IsKnown() || values["id"].IsNull() {
			values["id"] = cty.StringVal(placeholder)
		}
		planned = cty.ObjectVal(values)
	}
	if !sdk {
		return cty.UnknownAsNull(planned)
	}
	state, _ := cty.Transform(planned, func(_ cty.Path, v cty.Value) (cty.Value, error) { // this returns no error
		if !v.IsKnown() {
			return zero(v.Type()), nil
		}
		return v, nil
	})
	return state
}
