package code

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// selectors are the functions that do not go through all of their first argument. Code calls them on one
// large collection from every instance, so they bypass cty's calls, which would walk it each time.
var selectors = map[string]implementation{
	"element": selector(element, 2, 2), "length": selector(length, 1, 1), "lookup": selector(lookup, 2, 3), "one": selector(one, 1, 1),
	"sensitive": unary(func(v cty.Value) (cty.Value, error) { return v.Mark(secret), nil }),
	"nonsensitive": unary(func(v cty.Value) (cty.Value, error) {
		v, _ = v.Unmark()
		return v, nil
	}),
}

// selector hands on a collection and a key that are known and not null, and gives the result their marks.
func selector(f implementation, minArgs, maxArgs int) implementation {
	return func(args []cty.Value) (cty.Value, error) {
		if len(args) < minArgs || len(args) > maxArgs {
			return unknown, errArgument
		}
		marks := make([]cty.ValueMarks, minArgs)
		for i := range minArgs {
			args[i], marks[i] = args[i].Unmark()
			if !args[i].IsKnown() {
				return unknown, nil
			} else if args[i].IsNull() {
				return unknown, errArgument
			}
		}
		value, err := f(args)
		if err != nil {
			return unknown, err
		}
		return value.WithMarks(marks...), nil
	}
}

func element(args []cty.Value) (cty.Value, error) {
	i, ok := wholeNumber(args[1])
	if !ok || !ordered(args[0].Type()) || args[0].LengthInt() == 0 {
		return unknown, errArgument
	}
	n := args[0].LengthInt()
	return args[0].Index(cty.NumberIntVal(int64((i%n + n) % n))), nil
}

func length(args []cty.Value) (cty.Value, error) {
	switch v := args[0]; {
	case v.Type() == cty.String:
		return stdlib.Strlen(v)
	case v.Type().IsSetType():
		return v.Length(), nil
	case v.CanIterateElements():
		return cty.NumberIntVal(int64(v.LengthInt())), nil
	}
	return unknown, errArgument
}

func lookup(args []cty.Value) (cty.Value, error) {
	key, ok := primitive(args[1], cty.String)
	if !ok || !keyed(args[0].Type()) {
		return unknown, errArgument
	}
	value, faults := hcl.Index(args[0], key, nil)
	switch {
	case !faults.HasErrors():
		return value, nil
	case len(args) < 3:
		return unknown, errArgument
	case args[0].Type().IsMapType():
		return conform(args[2], args[0].Type().ElementType())
	}
	return args[2], nil
}

func one(args []cty.Value) (cty.Value, error) {
	switch v := args[0]; {
	case v.Type().IsSetType() && !v.Length().IsKnown():
		return unknown, nil
	case !v.CanIterateElements() || keyed(v.Type()) || v.LengthInt() > 1:
		return unknown, errArgument
	case v.LengthInt() == 0:
		return null, nil
	}
	return args[0].AsValueSlice()[0], nil
}

// coalesce passes over empty strings as well as nulls, which cty's own does not.
func coalesce(args []cty.Value) (cty.Value, error) {
	var types []cty.Type
	for _, arg := range args {
		if arg.Type() != cty.DynamicPseudoType {
			types = append(types, arg.Type())
		}
	}
	if len(types) > maxUnified {
		return unknown, nil
	}
	for _, arg := range args {
		bare, _ := arg.Unmark()
		if !bare.IsKnown() {
			return unknown, nil
		}
		if bare.IsNull() || bare.RawEquals(cty.StringVal("")) {
			continue
		}
		if !slices.ContainsFunc(args, large) {
			if typ, _ := convert.UnifyUnsafe(types); typ != cty.NilType {
				return conform(arg, typ)
			}
		}
		return arg, nil
	}
	return unknown, errArgument
}

func sum(args []cty.Value) (cty.Value, error) {
	numbers := args[0].AsValueSlice()
	if len(numbers) == 0 || slices.ContainsFunc(numbers, cty.Value.IsNull) {
		return unknown, errArgument
	}
	total := cty.Zero
	for _, n := range numbers {
		total = total.Add(n)
	}
	return total, nil
}

func allTrue(args []cty.Value) (cty.Value, error) {
	return cty.BoolVal(!slices.ContainsFunc(args[0].AsValueSlice(), func(v cty.Value) bool { return !v.RawEquals(cty.True) })), nil
}

func anyTrue(args []cty.Value) (cty.Value, error) {
	return cty.BoolVal(slices.ContainsFunc(args[0].AsValueSlice(), cty.True.RawEquals)), nil
}

func indexOf(args []cty.Value) (cty.Value, error) {
	if ordered(args[0].Type()) {
		for i, element := range args[0].Elements() {
			if element.Equals(args[1]).True() {
				return i, nil
			}
		}
	}
	return unknown, errArgument
}

func transpose(args []cty.Value) (cty.Value, error) {
	keys := map[string][]cty.Value{}
	for key, list := range args[0].Elements() {
		for _, element := range list.Elements() {
			keys[element.AsString()] = append(keys[element.AsString()], key)
		}
	}
	if len(keys) == 0 {
		return cty.MapValEmpty(cty.List(cty.String)), nil
	}
	lists := map[string]cty.Value{}
	for name, list := range keys {
		lists[name] = cty.ListVal(list)
	}
	return cty.MapVal(lists), nil
}
