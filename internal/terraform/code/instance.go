package code

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/zclconf/go-cty/cty"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/terraform"
)

func (s *scope) instance(r resource, at repetition, st stored) Instance {
	p := s.providerOf(r)
	in := Instance{Type: r.typ, Ignores: r.Ignores, IgnoredTags: p.keys, IgnoredTagPrefixes: p.prefixes, IgnoredTagsUnknown: p.ignoredUnknown}
	in.Provider = p.Provider
	values := map[string]cty.Value{"tags": null}
	for _, name := range r.settings {
		values[name] = s.argument(r.body, name, at.symbols)
		if values[name].IsNull() {
			in.Nulls = append(in.Nulls, name)
		}
	}
	e := encoder{typ: r.typ}
	if argument, _ := catalog.TerraformArgument(r.typ, "tags"); argument.Form == catalog.Map || st.get("tags_all").Exists() {
		own := tagsOf(values["tags"])
		if own.values != nil {
			values["tags"] = cty.ObjectVal(own.values).WithSameMarks(values["tags"])
		}
		var all tags
		all, in.DefaultTags = own.over(p.defaultTags)
		values["tags_all"] = cty.ObjectVal(all.values).WithSameMarks(values["tags"]).WithMarks(p.defaultTags.marks)
		s.run.total -= len(all.values)
		if all.incomplete {
			e.unknown = append(e.unknown, "tags_all")
		}
	}
	e.value("", cty.ObjectVal(values))
	in.Values, in.Unknown, in.Secret = string(e.text), distinct(e.unknown), distinct(e.secret)
	in.Withheld = distinct(e.withheld)
	return in
}

func distinct(paths []string) []string {
	slices.Sort(paths)
	return slices.Compact(paths)
}

// encoder writes an instance's values as JSON, and notes the paths that are unknown or secret.
type encoder struct {
	typ                       string
	text                      []byte
	unknown, secret, withheld []string
}

var primitives = map[catalog.Form]cty.Type{catalog.String: cty.String, catalog.Number: cty.Number, catalog.Bool: cty.Bool}

func (e *encoder) value(path string, marked cty.Value) {
	v, _ := marked.Unmark()
	argument, _ := catalog.TerraformArgument(e.typ, path)
	if typ, ok := primitives[argument.Form]; ok { // as Terraform converts port = "80"
		if converted, ok := primitive(v, typ); ok {
			v = converted
		}
	}
	if (marked.IsMarked() || argument.Sensitive) && !v.IsNull() {
		e.secret = append(e.secret, path)
	}
	switch {
	case marked.IsMarked() && present(v) && keyed(v.Type()): // its keys are secret too
		e.withheld = append(e.withheld, path)
		e.text = append(e.text, "{}"...)
	case !v.IsKnown() || !v.IsNull() && v.Type() == cty.Number && v.AsBigFloat().IsInf():
		e.unknown = append(e.unknown, path)
		e.text = append(e.text, "null"...)
	case v.IsNull():
		e.text = append(e.text, "null"...)
	case v.Type() == cty.String:
		e.quote(v.AsString())
	case v.Type().IsPrimitiveType():
		text, _ := asText(v)
		e.text = append(e.text, text...)
	case keyed(v.Type()):
		e.object(path, v)
	default:
		e.text = append(e.text, '[')
		for _, element := range v.Elements() {
			e.separate()
			e.value(path, element)
		}
		e.text = append(e.text, ']')
	}
}

func (e *encoder) object(path string, v cty.Value) {
	e.text = append(e.text, '{')
	for key, value := range v.Elements() {
		if value.IsNull() {
			continue
		}
		e.separate()
		e.quote(key.AsString())
		e.text = append(e.text, ':')
		e.value(terraform.Join(path, key.AsString()), value)
	}
	e.text = append(e.text, '}')
}

// separate writes a comma, unless a list or an object has just begun.
func (e *encoder) separate() {
	if last := e.text[len(e.text)-1]; last != '[' && last != '{' {
		e.text = append(e.text, ',')
	}
}

func (e *encoder) quote(s string) {
	e.text, _ = jsontext.AppendQuote(e.text, s) // it replaces what is not UTF-8, and only then reports it
}
