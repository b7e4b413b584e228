package main

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// input is a member of a call's request, at any depth.
type input struct {
	name   string // as in the model, or the key of an entry in a list of pairs
	logged string // its name on the wire, if that is another: EC2's and S3's records may use it
	form   form   // empty if its value is text that stands for any plain value
	toggle bool   // a string that is either enabled or disabled
	keyed  bool   // an entry in its parent's list of pairs
	parent *input
	inner  []*input
}

// maxInputDepth is how deep records are taken apart.
const maxInputDepth = 5

// documentedKey finds the keys of a list of pairs, which a model gives only in prose.
var documentedKey = regexp.MustCompile(`<p>\s*<code>([a-z0-9_]+(?:\.[a-z0-9_]+)+)</code>\s+-`)

// inputs lists the members of a structure as a record's reader sees them.
func (m *model) inputs(structure string, parent *input, depth int) []*input {
	var all []*input
	members := m.Shapes[structure].Members
	for _, name := range slices.Sorted(maps.Keys(members)) {
		s := m.Shapes[members[name].Shape]
		switch attributes := parent == nil && strings.HasSuffix(name, "Attributes"); {
		case members[name].Location == "header":
		case attributes && s.Type == "map":
			for _, key := range m.Shapes[s.Key.Shape].Enum {
				all = append(all, &input{name: key})
			}
		case attributes && s.Type == "structure" && depth == 0:
			all = append(all, m.inputs(members[name].Shape, nil, 1)...)
		default:
			in := &input{name: name, logged: members[name].LocationName, parent: parent}
			m.describe(in, members[name].Shape, depth)
			all = append(all, in)
		}
	}
	return all
}

// describe gives an input its form and its content.
func (m *model) describe(in *input, name string, depth int) {
	switch s := m.Shapes[name]; s.Type {
	case "boolean":
		in.form = boolForm
	case "integer", "long", "float", "double":
		in.form = numberForm
	case "map":
		in.form = mapForm
	case "list":
		in.form = listForm
		element := m.Shapes[s.Member.Shape]
		if len(element.Members) > 1 {
			in.form = blocksForm
		}
		for _, key := range documentedKey.FindAllStringSubmatch(element.Members["Key"].Documentation, -1) {
			if !slices.ContainsFunc(in.inner, func(other *input) bool { return other.name == key[1] }) {
				in.inner = append(in.inner, &input{name: key[1], keyed: true, parent: in})
			}
		}
	case "structure":
		switch value, items := s.Members["Value"].Shape, s.Members["Items"].Shape; {
		case value != "" && len(s.Members) == 1 && depth < maxInputDepth:
			m.describe(in, value, depth+1)
		case m.Shapes[items].Type == "list":
			m.describe(in, items, depth)
		default:
			in.form = blockForm
			if depth < maxInputDepth {
				in.inner = m.inputs(name, in, depth+1)
			}
		}
	default:
		in.form = stringForm
		in.toggle = len(s.Enum) == 2 && !slices.ContainsFunc(s.Enum, func(v string) bool {
			return !strings.EqualFold(v, "enabled") && !strings.EqualFold(v, "disabled")
		})
	}
}

// path is the input's key in the table, given its own name.
func (in *input) path(name string) string {
	switch {
	case in.parent == nil:
		return foldPath(name)
	case in.keyed:
		return in.parent.path(in.parent.name) + "[" + foldPath(name) + "]"
	}
	return in.parent.path(in.parent.name) + "." + foldPath(name)
}

// foldPath drops case, underscores and plurals from each name of a dotted path, as internal/catalog does.
func foldPath(path string) string {
	names := strings.Split(strings.ToLower(squash(path)), ".")
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, "s")
	}
	return strings.Join(names, ".")
}

// walk lists inputs and all that is inside them, each after its parent.
func walk(inputs []*input) []*input {
	var all []*input
	for _, in := range inputs {
		all = append(append(all, in), walk(in.inner)...)
	}
	return all
}
