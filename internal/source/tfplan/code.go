package tfplan

import (
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/drift/setting"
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
		Module codeModule `json:"module"`
	} `json:"module_calls"`
}

// expressions adds those of each resource block, by its address.
func (m codeModule) expressions(prefix string, into map[string]gjson.Result) {
	for _, r := range m.Resources {
		into[prefix+r.Address] = gjson.ParseBytes(r.Expressions)
	}
	for name, call := range m.Calls {
		call.Module.expressions(prefix+"module."+name+".", into)
	}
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

// constants gives the settings that a block gives a constant value, of those that an instance shows.
// A plan does not mark a constant as sensitive, but does mark the instance's value.
func constants(c *change, expressions gjson.Result) setting.Values {
	found := setting.Values{}
	for path, value := range setting.Read(setting.Source{Type: c.Type, JSON: constantsJSON(expressions)}) {
		if value.Comparable() && !setting.Shared(path) && c.Before[path].Comparable() {
			found[path] = value
		}
	}
	return found
}

// constantsJSON writes a block's constant expressions in the shape of an instance's attributes.
func constantsJSON(expressions gjson.Result) string {
	var members []string
	for name, expression := range expressions.ForEach {
		if constant := expression.Get("constant_value"); constant.Exists() {
			members = append(members, strconv.Quote(name.Str)+":"+constant.Raw)
		} else if blocks := expression.Array(); expression.IsArray() && len(blocks) == 1 {
			members = append(members, strconv.Quote(name.Str)+":["+constantsJSON(blocks[0])+"]")
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}
