package code

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// inputParts gives the expression of a file's inputs, or the arguments if that is a call of merge.
// One that is unknown then leaves known what the later ones set.
func (c *config) inputParts() []hclsyntax.Expression {
	inputs := c.syntax.Attributes["inputs"]
	if inputs == nil {
		return nil
	}
	if call, ok := inputs.Expr.(*hclsyntax.FunctionCallExpr); ok && call.Name == "merge" && !call.ExpandFinal {
		return call.Args
	}
	return []hclsyntax.Expression{inputs.Expr}
}

// inputValues gives the value of each of inputParts.
func (c *config) inputValues() []cty.Value {
	values := c.scope.remember(reference{name: "config", attribute: "inputs"}, func() cty.Value {
		var all []cty.Value
		for _, part := range c.inputParts() {
			all = append(all, c.scope.evaluate(part, nil))
		}
		return cty.TupleVal(all)
	})
	if !values.IsKnown() {
		return slices.Repeat([]cty.Value{unknown}, len(c.inputParts()))
	}
	return values.AsValueSlice()
}

// ownInput gives what a file itself sets an input to, and the one of inputParts that does or may. That is nil if none does.
func (c *config) ownInput(name string) (cty.Value, hclsyntax.Expression) {
	for i, part := range slices.Backward(c.inputValues()) {
		if !part.IsKnown() || part.IsMarked() {
			return unknown, c.inputParts()[i]
		}
		if value, has := member(part, name); has {
			return value, c.inputParts()[i]
		}
	}
	return null, nil
}

// input gives an input's value once the includes are merged, and whether it may be set at all.
func (c *config) input(name string) (cty.Value, bool) {
	value, part := c.ownInput(name)
	set := part != nil
	for _, in := range slices.Backward(c.includes) {
		inherited, inherits := unknown, true
		if in.config != nil {
			inherited, inherits = in.config.input(name)
		}
		switch {
		case !inherits || in.strategy == noMerge:
		case !set:
			value, set = inherited, true
		case in.strategy == deepMerge:
			value = mergeDeeply(inherited, value)
		}
	}
	return value, set
}

// inputPlace gives the file and the part of its inputs that set an input last. The part is nil if none does.
func (c *config) inputPlace(name string) (site, hclsyntax.Expression) {
	for _, file := range slices.Backward(c.merged()) {
		if _, part := file.ownInput(name); part != nil {
			return site{scope: file.scope}, part
		}
	}
	return site{}, nil
}

// allInputs is unknown unless the name of each input is known.
func (c *config) allInputs() cty.Value {
	if _, missing := c.missing(); missing {
		return unknown
	}
	all := map[string]cty.Value{}
	for _, file := range c.merged() {
		for _, part := range file.inputValues() {
			if !part.IsKnown() || part.IsMarked() {
				return unknown
			}
			for name := range members(part) {
				all[name], _ = c.input(name)
			}
		}
	}
	return cty.ObjectVal(all)
}

// members gives the entries of a map or an object, and none for anything else.
func members(v cty.Value) map[string]cty.Value {
	if v.IsMarked() || !present(v) || !keyed(v.Type()) {
		return nil
	}
	return v.AsValueMap()
}

// mergeDeeply joins lists, and merges maps key by key. Of anything else, the child's value wins.
func mergeDeeply(parent, child cty.Value) cty.Value {
	switch {
	case !present(child) || !child.CanIterateElements() || parent.IsNull():
		return child
	case !parent.IsKnown():
		return unknown
	case !parent.CanIterateElements() || keyed(parent.Type()) != keyed(child.Type()):
		return child
	case !keyed(child.Type()):
		return cty.TupleVal(slices.Concat(parent.AsValueSlice(), child.AsValueSlice()))
	}
	all := map[string]cty.Value{}
	maps.Copy(all, members(parent))
	for key, value := range members(child) {
		if inherited, ok := all[key]; ok {
			value = mergeDeeply(inherited, value)
		}
		all[key] = value
	}
	return cty.ObjectVal(all)
}

// throughEnvironment gives what a variable makes of an input, which Terragrunt passes as TF_VAR_name: a string as it is,
// and anything else as JSON. Terraform parses that text only for a variable whose declared type is not primitive.
func (r *run) throughEnvironment(input cty.Value, declared variable) cty.Value {
	if !present(input) {
		return input
	}
	typ, _, _ := declared.constraint()
	parsed, isString := declared.typ != nil && !typ.IsPrimitiveType(), input.Type() == cty.String
	switch {
	case !parsed && !isString:
		text, err := stdlib.JSONEncode(input)
		if err != nil || !text.IsKnown() {
			return unknown
		}
		return text
	case parsed && isString:
		text := strings.TrimSpace(input.AsString())
		if !strings.HasPrefix(text, "[") && !strings.HasPrefix(text, "{") || tooDeep([]byte(text), hclsyntax.LexExpression) {
			return input
		}
		expr, faults := hclsyntax.ParseExpression([]byte(text), "", hcl.InitialPos)
		if faults.HasErrors() {
			return unknown
		}
		return r.fixed(expr)
	}
	return input
}

// extraArguments is an extra_arguments block.
type extraArguments struct {
	*config
	name string
	body *hclsyntax.Body
}

// extras lists the extra_arguments blocks that may apply to a plan or an apply, in the order in which they do.
func (c *config) extras() []extraArguments {
	var all []extraArguments
	for _, file := range c.merged() {
		for _, outer := range file.blocks("terraform") {
			for _, block := range blocksOfType(outer.Body, "extra_arguments") {
				extra := extraArguments{file, strings.Join(block.Labels, "."), block.Body}
				if i := slices.IndexFunc(all, func(earlier extraArguments) bool { return earlier.name == extra.name }); i >= 0 {
					all[i] = extra
				} else {
					all = append(all, extra)
				}
			}
		}
	}
	return slices.DeleteFunc(all, func(extra extraArguments) bool {
		commands, known := texts(extra.argument(extra.body, "commands"))
		return known && !slices.Contains(commands, "plan") && !slices.Contains(commands, "apply")
	})
}

// assign adds what the block gives the variables. Those that it sets other than by a file are unknown.
func (e extraArguments) assign(all *assignments, work workingFolder) {
	for name := range members(e.argument(e.body, "env_vars")) {
		if variable, ok := strings.CutPrefix(name, "TF_VAR_"); ok && all.values[variable] == nil {
			all.values[variable] = constant(unknown)
		}
	}
	arguments := e.list(all, "arguments")
	for i, argument := range arguments {
		option, value, joined := strings.Cut(argument, "=")
		if !joined && i+1 < len(arguments) {
			value = arguments[i+1]
		}
		switch strings.TrimLeft(option, "-") {
		case "var":
			name, _, _ := strings.Cut(value, "=")
			all.values[name] = constant(unknown)
		case "var-file":
			e.assignFile(all, work, value, true)
		}
	}
	for _, name := range e.list(all, "required_var_files") {
		e.assignFile(all, work, name, true)
	}
	for _, name := range e.list(all, "optional_var_files") {
		e.assignFile(all, work, name, false)
	}
}

// list gives the strings of an argument. If one is unknown it may set any variable, so none is then known.
func (e extraArguments) list(all *assignments, name string) []string {
	list, known := texts(e.argument(e.body, name))
	if !known {
		all.forget()
		return nil
	}
	return list
}

func (e extraArguments) assignFile(all *assignments, work workingFolder, written string, required bool) {
	if location, ok := work.files[path.Clean(written)]; ok {
		written = relativePath(e.root.Folder, location)
	}
	name := resolvePath(e.unit, written)
	if !e.mayRead(name) {
		all.forget()
		return
	}
	text := e.read(name)
	if text == nil && required || text != nil && all.add(e.location(name), text) != nil {
		all.forget()
	}
}
