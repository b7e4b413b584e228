package code

import (
	"errors"
	"math/big"

	"github.com/tidwall/gjson"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

var (
	unknown = cty.DynamicVal
	null    = cty.NullVal(cty.DynamicPseudoType)

	errArgument = errors.New("an argument is not of the kind that is needed")
)

type mark string

// secret marks a sensitive value. HCL and cty carry it to whatever is made from one.
const secret mark = "secret"

// maxUnified bounds the elements that cty is asked to find one type for, which takes it quadratic time.
const maxUnified = 500

func present(v cty.Value) bool { return v.IsKnown() && !v.IsNull() }

func keyed(t cty.Type) bool { return t.IsMapType() || t.IsObjectType() }

func ordered(t cty.Type) bool { return t.IsListType() || t.IsTupleType() }

func large(v cty.Value) bool {
	v, _ = v.Unmark()
	return present(v) && v.CanIterateElements() && v.LengthInt() > maxUnified
}

// primitive converts a value that is known and not null, and drops its marks.
func primitive(v cty.Value, typ cty.Type) (cty.Value, bool) {
	v, _ = v.Unmark()
	v, err := convert.Convert(v, typ)
	return v, err == nil && present(v)
}

func isFalse(v cty.Value) bool {
	v, ok := primitive(v, cty.Bool)
	return ok && v.False()
}

func asText(v cty.Value) (string, bool) {
	v, ok := primitive(v, cty.String)
	if !ok {
		return "", false
	}
	return v.AsString(), true
}

func wholeNumber(v cty.Value) (int, bool) {
	v, ok := primitive(v, cty.Number)
	if !ok {
		return 0, false
	}
	n, accuracy := v.AsBigFloat().Int64()
	return int(n), accuracy == big.Exact
}

// conform is convert.Convert in linear time. A large collection whose elements differ in type is unknown.
func conform(marked cty.Value, typ cty.Type) (cty.Value, error) {
	v, marks := marked.Unmark()
	switch {
	case typ == cty.DynamicPseudoType:
		return marked, nil
	case !present(v) || !v.CanIterateElements() || v.LengthInt() == 0:
	case typ.IsObjectType() && v.Type().IsObjectType():
		attributes := v.AsValueMap()
		for name, attribute := range attributes {
			if typ.HasAttribute(name) {
				var err error
				if attributes[name], err = conform(attribute, typ.AttributeType(name)); err != nil {
					return unknown, err
				}
			}
		}
		v = cty.ObjectVal(attributes)
	case typ.IsCollectionType() && typ.IsMapType() == keyed(v.Type()):
		if collection, ok := collect(v, typ); ok {
			return collection.WithMarks(marks), nil
		}
		if large(v) {
			return unknown, nil
		}
	}
	return convert.Convert(v.WithMarks(marks), typ)
}

// collect converts each element by itself, and reports whether they came out of one type.
func collect(v cty.Value, typ cty.Type) (cty.Value, bool) {
	var elements []cty.Value
	byKey := map[string]cty.Value{}
	for key, element := range v.Elements() {
		element, err := conform(element, typ.ElementType())
		if err != nil || len(elements) > 0 && !element.Type().Equals(elements[0].Type()) {
			return unknown, false
		}
		elements = append(elements, element)
		if typ.IsMapType() {
			byKey[key.AsString()] = element
		}
	}
	switch {
	case typ.IsMapType():
		return cty.MapVal(byKey), true
	case typ.IsSetType():
		return cty.SetVal(elements), true
	}
	return cty.ListVal(elements), true
}

func decodeJSON(text string) cty.Value { return fromResult(gjson.Parse(text)) }

func fromResult(r gjson.Result) cty.Value {
	switch {
	case !r.Exists():
		return unknown
	case r.IsObject():
		attributes := map[string]cty.Value{}
		for key, value := range r.ForEach {
			attributes[key.Str] = fromResult(value)
		}
		return cty.ObjectVal(attributes)
	case r.IsArray():
		var elements []cty.Value
		for _, value := range r.ForEach {
			elements = append(elements, fromResult(value))
		}
		return cty.TupleVal(elements)
	case r.IsBool():
		return cty.BoolVal(r.Bool())
	case r.Type == gjson.String:
		return cty.StringVal(r.Str)
	case r.Type == gjson.Null:
		return null
	}
	number, err := cty.ParseNumberVal(r.Raw)
	if err != nil {
		return unknown
	}
	return number
}
