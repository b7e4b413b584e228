package fix

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/zclconf/go-cty/cty"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/redact"
	"github.com/driftledger/driftledger/internal/terraform"
)

// renamed gives the arguments in blocks whose names are not those of their members.
var renamed = map[string]string{"attributeName": "name", "attributeType": "type"}

// translate gives all the arguments that a record sets. It fails if the request says more than they can.
func (r recipe) translate(record *cloudtrail.Record) (fields, error) {
	if member, ok := r.unread("", gjson.ParseBytes(record.Request)); ok {
		return nil, noArgumentFor(member)
	}
	f := fields{}
	for _, name := range slices.Sorted(maps.Keys(r.arguments)) {
		value, err := r.argument(record, name)
		if err != nil {
			return nil, err
		}
		f[name] = value
	}
	return f, nil
}

func noArgumentFor(member string) error {
	return fmt.Errorf("no argument is known for the call's %s", member)
}

// unread finds a member of a request that has a value, and that the recipe neither takes nor passes over.
func (r recipe) unread(path string, value gjson.Result) (string, bool) {
	name := path[strings.LastIndexByte(path, '.')+1:]
	if blank(value) || slices.Contains(passedByAll, name) || slices.Contains(r.passed, path) || slices.Contains(slices.Collect(maps.Values(r.arguments)), path) {
		return "", false
	}
	if !value.IsObject() {
		return path, true
	}
	for member, inner := range value.ForEach {
		if found, ok := r.unread(terraform.Join(path, member.Str), inner); ok {
			return found, true
		}
	}
	return "", false
}

func blank(value gjson.Result) bool {
	return value.String() == "" || value.IsArray() && len(value.Array()) == 0
}

// argument gives the value that a record gives one argument, which is null if it gives none.
func (r recipe) argument(record *cloudtrail.Record, name string) (cty.Value, error) {
	a, _ := catalog.TerraformArgument(r.typ, name)
	member := gjson.GetBytes(record.Request, r.arguments[name])
	if record.Cut || a.Required && blank(member) {
		return null, errNoValue
	}
	return translated(r.typ, a, member)
}

// translated puts a request's member in the form of an argument. CloudTrail logs an XML list of one as its element.
func translated(typ string, a catalog.Argument, member gjson.Result) (cty.Value, error) {
	switch {
	case redact.Hidden(member.Raw) || redact.Hidden(member.Str) || a.Sensitive:
		return null, errNoValue
	case blank(member):
		return null, nil
	case a.Form == catalog.Block || a.Form == catalog.Blocks:
		return translatedBlocks(typ, a.Name, member.Array())
	case a.Form == catalog.Map:
		return translatedMap(member), nil
	case slices.ContainsFunc(member.Array(), gjson.Result.IsObject):
		return null, noArgumentFor(a.Name)
	case a.Form == catalog.List || a.Form == catalog.Set:
		return listOf(texts(member)...), nil
	}
	return typed(a, unescaped(member.String())), nil
}

func translatedBlocks(typ, path string, members []gjson.Result) (cty.Value, error) {
	blocks := make([]cty.Value, len(members))
	for i, member := range members {
		block, err := translatedBlock(typ, path, member)
		if err != nil {
			return null, err
		}
		blocks[i] = cty.ObjectVal(block)
	}
	return cty.TupleVal(blocks), nil
}

func translatedBlock(typ, path string, object gjson.Result) (fields, error) {
	arguments, f := argumentsIn(typ, path), fields{}
	for member, inner := range object.ForEach {
		name, ok := nameFor(member.Str, arguments)
		if !ok && member.Str != "xmlns" {
			return nil, noArgumentFor(member.Str)
		}
		if !ok {
			continue
		}
		value, err := translated(typ, arguments[name], inner)
		if err != nil {
			return nil, err
		}
		if !value.IsNull() {
			f[name] = value
		}
	}
	for name, a := range arguments {
		if _, given := f[name]; a.Required && !given {
			return nil, errNoValue
		}
	}
	return f, nil
}

// argumentsIn gives those that lie directly in a block, by their own names.
func argumentsIn(typ, block string) map[string]catalog.Argument {
	all := map[string]catalog.Argument{}
	for a := range catalog.TerraformArguments(typ) {
		if name, inside := strings.CutPrefix(a.Name, block+"."); inside && !strings.Contains(name, ".") {
			all[name] = a
		}
	}
	return all
}

// nameFor finds a member's argument, whatever the letter case, underscores and plural: allowed_methods for AllowedMethod.
func nameFor(member string, arguments map[string]catalog.Argument) (string, bool) {
	fold := func(name string) string {
		return strings.TrimSuffix(strings.ToLower(strings.ReplaceAll(name, "_", "")), "s")
	}
	for name := range arguments {
		if fold(name) == fold(member) || name == renamed[member] {
			return name, true
		}
	}
	return "", false
}

// translatedMap reads an object, or tags as pairs of a key and a value.
func translatedMap(member gjson.Result) cty.Value {
	entries := fields{}
	for _, element := range member.Array() {
		pair := element.Map()
		switch {
		case pair["Key"].Exists() && pair["Value"].Exists():
			entries[pair["Key"].String()] = cty.StringVal(pair["Value"].String())
		case member.IsArray():
			entries[pair["key"].String()] = cty.StringVal(pair["value"].String())
		default:
			for key, value := range pair {
				entries[key] = cty.StringVal(value.String())
			}
		}
	}
	if len(entries) == 0 {
		return null
	}
	return cty.ObjectVal(entries)
}
