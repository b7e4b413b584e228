package main

import (
	"maps"
	"slices"
	"strings"
)

// The table lists names of up to maxDepth parts, and fewer if a type would have more than maxArguments.
const (
	maxDepth     = 3
	maxArguments = 1000
)

// form is how code writes an argument. The letters are those of catalog.Form.
type form string

const (
	stringForm form = "s"
	numberForm form = "n"
	boolForm   form = "t"
	mapForm    form = "m"
	listForm   form = "l"
	setForm    form = "u"
	blockForm  form = "b"
	blocksForm form = "B"
)

// omission is what a plan does with an argument that the code leaves out, as a flag of the table.
type omission string

const (
	undetermined omission = ""
	kept         omission = "k"
	reset        omission = "e"
)

// argument is an attribute or a block that code can set.
type argument struct {
	name                           string
	form                           form
	required, sensitive, writeOnly bool
	inner                          []*argument // of a block, in order of name

	// The schema gives omitted a first value. Only a probe gives the rest.
	omitted          omission
	defaultText      string
	replaces, probed bool
}

// arguments lists the settings of a resource.
func (s resourceSchema) arguments() []*argument {
	return slices.DeleteFunc(s.Block.arguments(), func(a *argument) bool {
		return !a.required && slices.Contains([]string{"id", "region", "tags_all", "timeouts"}, a.name)
	})
}

func (b body) arguments() []*argument {
	var all []*argument
	for name, attr := range b.Attributes {
		if !attr.Required && !attr.Optional {
			continue
		}
		a := typedArgument(name, attr.Type, attr.Sensitive)
		a.required, a.writeOnly = attr.Required, attr.WriteOnly
		switch {
		case attr.Required || attr.WriteOnly:
		case attr.Computed:
			a.omitted = kept
		default:
			a.omitted = reset
		}
		all = append(all, a)
	}
	for name, nested := range b.Blocks {
		a := &argument{name: name, form: blocksForm, required: nested.MinItems > 0, inner: nested.Block.arguments()}
		if nested.Nesting == "single" || nested.MaxItems == 1 {
			a.form = blockForm
		}
		all = append(all, a)
	}
	slices.SortFunc(all, func(a, b *argument) int { return strings.Compare(a.name, b.name) })
	return all
}

// typedArgument describes an attribute from its type alone, which is all that the schema says of an object's attributes.
func typedArgument(name string, typ any, sensitive bool) *argument {
	a := &argument{name: name, sensitive: sensitive}
	kind, element := splitType(typ)
	a.form = map[string]form{
		"string": stringForm, "dynamic": stringForm, "number": numberForm, "bool": boolForm,
		"map": mapForm, "list": listForm, "set": setForm, "object": blockForm,
	}[kind]
	elementKind, attributes := splitType(element)
	if elementKind == "object" {
		a.form, element = blocksForm, attributes
	}
	types, _ := element.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(types)) {
		a.inner = append(a.inner, typedArgument(name, types[name], sensitive))
	}
	return a
}

// splitType takes apart a type in JSON: "string", ["list", element] or ["object", attributes].
func splitType(typ any) (kind string, content any) {
	if pair, ok := typ.([]any); ok {
		typ, content = pair[0], pair[1]
	}
	kind, _ = typ.(string)
	return kind, content
}

// listedDepth is how many parts the names in a type's row may have.
func listedDepth(all []*argument) int {
	depth := maxDepth
	for depth > 1 && len(argumentFields(all, "", depth)) > maxArguments {
		depth--
	}
	return depth
}

// argumentRow is a type's line in arguments.tsv.
func argumentRow(typ string, all []*argument) string {
	return strings.Join(append([]string{typ}, argumentFields(all, "", listedDepth(all))...), "\t")
}

// argumentFields puts each block before its content, whose names get one more leading dot.
func argumentFields(all []*argument, dots string, depth int) []string {
	if depth == 0 {
		return nil
	}
	var fields []string
	for _, a := range all {
		fields = append(fields, dots+a.name+":"+a.facts())
		fields = append(fields, argumentFields(a.inner, dots+".", depth-1)...)
	}
	return fields
}

// facts is the form, the flags and the default, as internal/catalog parses them.
func (a *argument) facts() string {
	when := func(is bool, text string) string {
		if is {
			return text
		}
		return ""
	}
	return string(a.form) + when(a.required, "r") + string(a.omitted) + when(a.replaces, "!") + when(!a.probed, "?") +
		when(a.sensitive, "s") + when(a.writeOnly, "w") + when(a.defaultText != "", "="+a.defaultText)
}
