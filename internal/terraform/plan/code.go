package plan

import (
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// configuration is what a plan shows of its code. It leaves out dynamic blocks and lifecycle.
type configuration struct {
	Providers map[string]struct {
		Expressions struct {
			IgnoreTags *jsontext.Value `json:"ignore_tags"`
		} `json:"expressions"`
	} `json:"provider_config"`
	Root codeModule `json:"root_module"`
}

func (c configuration) ignoresTags() bool {
	for _, p := range c.Providers {
		if p.Expressions.IgnoreTags != nil {
			return true
		}
	}
	return false
}

type codeModule struct {
	Resources []struct {
		Address     string         `json:"address"`
		Expressions jsontext.Value `json:"expressions"`
	} `json:"resources"`
	Calls map[string]struct {
		Module      codeModule     `json:"module"`
		Expressions jsontext.Value `json:"expressions"`
	} `json:"module_calls"`
}

// variables holds the JSON of the values that a module's variables are known to have, by name.
type variables map[string]string

// block is the expressions of one resource block, with the variables of its module.
type block struct {
	expressions gjson.Result
	variables   variables
}

// blocks adds each resource block of a module and those that it calls, by its address.
func (m codeModule) blocks(prefix string, given variables, into map[string]block) {
	for _, r := range m.Resources {
		into[prefix+r.Address] = block{gjson.ParseBytes(r.Expressions), given}
	}
	for name, call := range m.Calls {
		passed := variables{}
		for variable, expression := range gjson.ParseBytes(call.Expressions).ForEach {
			passed[variable.Str] = given.valueOf(expression)
		}
		call.Module.blocks(prefix+"module."+name+".", passed, into)
	}
}

// valueOf gives the JSON of a constant, or of the one variable that an expression refers to, or else "".
// A plan does not show what the expression then does with the variable.
func (v variables) valueOf(expression gjson.Result) string {
	if references := expression.Get("references").Array(); len(references) == 1 {
		if name, ok := strings.CutPrefix(references[0].Str, "var."); ok {
			return v[name]
		}
	}
	return expression.Get("constant_value").Raw
}

// arguments lists, in order, the top-level arguments that have an expression other than null.
func arguments(expressions gjson.Result) []string {
	var names []string
	for name, expression := range expressions.ForEach {
		if constant := expression.Get("constant_value"); !constant.Exists() || constant.Type != gjson.Null {
			names = append(names, strings.Clone(name.Str))
		}
	}
	slices.Sort(names)
	return names
}

// constants gives the settings that the block gives a constant value, or a variable that has just the
// instance's value. A plan marks no constant as sensitive, so only what the instance shows is kept.
func (b block) constants(c *change) setting.Values {
	read := func(v variables) setting.Values {
		return setting.Read(setting.Source{Type: c.Type, JSON: v.attributes(b.expressions)})
	}
	found, literal := setting.Values{}, read(nil)
	for path, value := range read(b.variables) {
		shown := c.Before[path].Comparable() && value.Comparable() && !setting.Shared(path)
		if shown && (literal[path] == value || c.Before[path] == value) {
			found[path] = value
		}
	}
	return found
}

// attributes writes a block's known expressions in the shape of an instance's attributes.
func (v variables) attributes(expressions gjson.Result) string {
	var members []string
	for name, expression := range expressions.ForEach {
		if value := v.valueOf(expression); value != "" {
			members = append(members, strconv.Quote(name.Str)+":"+value)
		} else if blocks := expression.Array(); expression.IsArray() && len(blocks) == 1 {
			members = append(members, strconv.Quote(name.Str)+":["+v.attributes(blocks[0])+"]")
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}
