package code

import (
	"errors"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// failure is an error that Terraform would have too. Only try and can see it, so it needs no words.
var failure = hcl.Diagnostics{{Severity: hcl.DiagError}}

// conditional has HCL bring both results to one type, unless that would take long.
func (w walker) conditional(e *hclsyntax.ConditionalExpr, symbols *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	condition, faults := w.whole(e.Condition).Value(symbols)
	if faults.HasErrors() || !condition.IsKnown() {
		return unknown, faults
	}
	taken, other := e.TrueResult, e.FalseResult
	if isFalse(condition) {
		taken, other = other, taken
	} else if _, ok := primitive(condition, cty.Bool); !ok {
		return unknown, failure
	}
	result, faults := w.part(taken, "").Value(symbols)
	result = result.WithSameMarks(condition)
	if faults.HasErrors() || large(result) {
		return result, faults
	}
	alternative, _ := w.part(other, "").Value(symbols)
	if large(alternative) || !w.run.affords(result) || !w.run.affords(alternative) {
		return result, nil
	}
	choice := hclsyntax.ConditionalExpr{Condition: constant(cty.True), TrueResult: constant(result), FalseResult: constant(alternative)}
	unified, faults := choice.Value(nil)
	if faults.HasErrors() { // values from state lack the provider's types, with which the two may well agree
		return result, nil
	}
	return unified, nil
}

// function makes a call. One that is not implemented is unknown, and no error, lest try pass over it.
func (w walker) function(e *hclsyntax.FunctionCallExpr, symbols *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	name := strings.TrimPrefix(e.Name, "core::")
	pick, picks := selectors[name]
	f, implemented := functions[name]
	switch {
	case name == "try" && !e.ExpandFinal:
		return w.try(e.Args, symbols)
	case name == "can" && len(e.Args) == 1:
		return w.can(e.Args, symbols), nil
	case name == "file" || name == "templatefile":
		return w.fileFunction(e, name, symbols)
	case !picks && !implemented && w.config == nil:
		return unknown, nil
	}
	args, known, faults := w.arguments(e, symbols)
	if !known {
		return unknown, faults
	}
	if !picks && !implemented {
		return w.config.function(name, args)
	}
	var value cty.Value
	var err error
	if picks {
		value, err = pick(args)
	} else {
		value, err = w.invoke(name, f, args)
	}
	if _, panicked := errors.AsType[function.PanicError](err); panicked {
		return unknown, nil
	} else if err != nil {
		return unknown, failure
	}
	return value, nil
}

// arguments reports false if it cannot even tell how many there are.
func (w walker) arguments(e *hclsyntax.FunctionCallExpr, symbols *hcl.EvalContext) ([]cty.Value, bool, hcl.Diagnostics) {
	var args []cty.Value
	for i, expr := range e.Args {
		arg, faults := w.part(expr, "").Value(symbols)
		if faults.HasErrors() {
			return nil, false, faults
		}
		if !e.ExpandFinal || i < len(e.Args)-1 {
			args = append(args, arg)
			continue
		}
		list, marks := arg.Unmark()
		switch {
		case !list.IsKnown() || !w.run.affords(list) || list.Type().IsSetType() && !list.IsWhollyKnown():
			return nil, false, nil
		case list.IsNull() || !list.CanIterateElements() || keyed(list.Type()):
			return nil, false, failure
		}
		for _, element := range list.Elements() {
			args = append(args, element.WithMarks(marks))
		}
	}
	return args, true, nil
}

func (w walker) invoke(name string, f function.Function, args []cty.Value) (cty.Value, error) {
	before, parameters := w.run.total, f.Params()
	bare := make([]cty.Value, len(args))
	for i := range args {
		parameter := f.VarParam()
		if i < len(parameters) {
			parameter = &parameters[i]
		}
		if parameter == nil {
			return unknown, errArgument
		}
		if !w.run.affords(args[i]) {
			return unknown, nil
		}
		var err error
		if args[i], err = conform(args[i], parameter.Type); err != nil {
			return unknown, err
		}
		bare[i], _ = args[i].Unmark()
	}
	if !w.run.spend(growth(name, bare, before-w.run.total)) {
		return unknown, nil
	}
	return f.Call(args)
}

// try is unknown at the first argument that might yet fail, as any that was computed from an unknown might.
func (w walker) try(args []hclsyntax.Expression, symbols *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	w.trying = true
	for _, arg := range args {
		value, faults := w.part(arg, "").Value(symbols)
		switch {
		case faults.HasErrors():
		case isReference(arg) || w.run.affords(value) && value.IsWhollyKnown():
			return value, nil
		default:
			return unknown, nil
		}
	}
	return unknown, failure
}

func (w walker) can(args []hclsyntax.Expression, symbols *hcl.EvalContext) cty.Value {
	value, faults := w.try(args, symbols)
	if !faults.HasErrors() && !value.IsKnown() {
		return unknown
	}
	return cty.BoolVal(!faults.HasErrors())
}
