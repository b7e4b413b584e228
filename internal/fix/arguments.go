package fix

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/zclconf/go-cty/cty"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/wanted"
	"github.com/driftledger/driftledger/internal/terraform"
	"github.com/driftledger/driftledger/internal/terraform/code"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

var null = cty.NullVal(cty.DynamicPseudoType)

// changes says what an instance's arguments must become for it to want a setting's current value.
func (p *patcher) changes(d *drift, in code.Instance) ([]code.Change, error) {
	c := wanted.CodeOf(in, nil)
	name, key := split(d.Path)
	holding, ok := c.Values.Holder(in.Type, d.Path)
	switch {
	case !ok:
		return nil, errNoArgument
	case name == "tags" && d.Current == setting.Absent && slices.Contains(in.DefaultTags, key):
		return nil, errDefaultTag
	case c.Ignoring(d.Path) || c.IgnoringTag(d.Path) || c.ShadowsDefaultTag(d.Path):
		return nil, errIgnored
	case holding.Argument == "":
		return p.ownPart(d, in)
	case listsRuleIDs(in.Type) && d.Alias != "":
		_, key = split(d.Alias)
	}
	a, _ := catalog.TerraformArgument(in.Type, holding.Argument)
	path, ok := pathTo(in.Type, a.Name)
	switch {
	case !ok:
		return nil, errNoArgument
	case a.Sensitive || a.WriteOnly:
		return nil, errNoValue
	case key != "" && a.Form == catalog.Map:
		value, err := p.entry(d.Current)
		return []code.Change{{Path: append(path, cty.StringVal(key)), Value: value}}, err
	case key != "" && (a.Form == catalog.Set || a.Form == catalog.List):
		return []code.Change{membership(path, key, d.Current)}, nil
	case key != "":
		return p.inlinePart(d, in, a.Name)
	}
	value, err := p.argument(in.Type, a, d.Current)
	if err == nil && a.Form == catalog.Set && !value.IsNull() {
		return elementChanges(path, gjson.Get(in.Values, strings.ReplaceAll(a.Name, ".", ".0.")), value), nil
	}
	return []code.Change{{Path: path, Value: value}}, err
}

// pathTo leads to an argument, unless that lies in a block that can be repeated.
func pathTo(typ, argument string) (code.Path, bool) {
	var path code.Path
	block := ""
	for name := range strings.SplitSeq(argument, ".") {
		if block != "" {
			if a, _ := catalog.TerraformArgument(typ, block); a.Form != catalog.Block {
				return nil, false
			}
			path = append(path, cty.Zero)
		}
		path, block = append(path, cty.StringVal(name)), terraform.Join(block, name)
	}
	return path, true
}

func membership(path code.Path, element string, current setting.Value) code.Change {
	if current == setting.Absent {
		return code.Change{Op: code.Remove, Path: path, Value: cty.StringVal(element)}
	}
	return code.Change{Op: code.Add, Path: path, Value: cty.StringVal(element)}
}

// elementChanges goes from one set to another by elements, so those that remain keep their references.
func elementChanges(path code.Path, old gjson.Result, set cty.Value) []code.Change {
	var changes []code.Change
	had := texts(old)
	for _, element := range set.Elements() {
		if i := slices.Index(had, element.AsString()); i >= 0 {
			had = slices.Delete(had, i, i+1)
		} else {
			changes = append(changes, membership(path, element.AsString(), setting.Present))
		}
	}
	for _, element := range had {
		changes = append(changes, membership(path, element, setting.Absent))
	}
	return changes
}

// entry gives the value of a tag, or of an entry of another map.
func (p *patcher) entry(current setting.Value) (cty.Value, error) {
	switch current {
	case setting.Absent:
		return null, nil
	case setting.Present:
		return cty.StringVal(""), nil
	}
	text, err := p.text(current)
	return cty.StringVal(text), err
}

// argument gives the value of a whole argument, in the type that the provider takes.
func (p *patcher) argument(typ string, a catalog.Argument, current setting.Value) (cty.Value, error) {
	switch {
	case current == setting.Absent:
		return emptyValue(typ, a), nil
	case a.Form == catalog.List || a.Form == catalog.Set:
		return p.list(current)
	case a.Form == catalog.Block || a.Form == catalog.Blocks || a.Form == catalog.Map:
		return null, errWholeBlock
	}
	text, err := p.text(current)
	return typed(a, text), err
}

// typed gives a text the type that the provider takes for an argument.
func typed(a catalog.Argument, text string) cty.Value {
	if number, err := cty.ParseNumberVal(text); err == nil && a.Form == catalog.Number {
		return number
	}
	if a.Form == catalog.Bool && (text == "true" || text == "false") {
		return cty.BoolVal(text == "true")
	}
	return cty.StringVal(text)
}

// emptyValue gives the way to write that an argument has no value, which leaving it out may not mean.
func emptyValue(typ string, a catalog.Argument) cty.Value {
	switch {
	case a.Form == catalog.Bool:
		return cty.False
	case a.Form == catalog.Number && setting.Same(typ, a.Name, setting.Absent, setting.Of("0")) && (a.Required || a.Omitted != catalog.Reset):
		return cty.Zero
	case a.Form == catalog.String && (a.Default != "" || a.Required):
		return cty.StringVal("")
	}
	return null
}
