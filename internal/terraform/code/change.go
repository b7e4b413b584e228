package code

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/zclconf/go-cty/cty"
)

// Op is what a Change does at the end of its path.
type Op int

// The ops.
const (
	Set    Op = iota // gives it the value, or takes it out if that is null
	Add              // adds the value to a list, or as one more block
	Remove           // takes the value out of a list, or of the blocks of one name
)

// Path leads into a value by names and indexes. As in state, a nested block is an element of a list.
type Path []cty.Value

// Change is what one argument of one instance is to become.
type Change struct {
	Op    Op
	Path  Path
	Value cty.Value
}

// FromJSON gives the value of a part of an Instance's Values.
func FromJSON(text string) cty.Value { return decodeJSON(text) }

// inside is the same change, to the element that its path starts with.
func (c Change) inside() Change { return Change{c.Op, c.Path[1:], c.Value} }

// under is the same change, to what holds the value at the end of some steps.
func (c Change) under(steps ...cty.Value) Change {
	return Change{c.Op, slices.Concat(steps, c.Path), c.Value}
}

// key gives the name that the path starts with, if it starts with one.
func (c Change) key() (string, bool) {
	if len(c.Path) == 0 || c.Path[0].Type() != cty.String {
		return "", false
	}
	return asText(c.Path[0])
}

// unsets reports whether it takes out the very element that its path starts with.
func (c Change) unsets() bool { return c.Op == Set && len(c.Path) == 1 && c.Value.IsNull() }

// applied gives what a value becomes. That is unknown if the path leads through an unknown or a secret.
func (c Change) applied(v cty.Value) cty.Value {
	if !v.IsKnown() || v.IsMarked() {
		return unknown
	}
	if key, ok := c.key(); ok {
		return c.appliedToMember(v, key)
	}
	var elements []cty.Value
	if !v.IsNull() && v.CanIterateElements() {
		elements = v.AsValueSlice()
	}
	switch {
	case len(c.Path) > 0:
		i, _ := wholeNumber(c.Path[0])
		if i >= len(elements) {
			i, elements = len(elements), append(elements, null)
		}
		elements[i] = c.inside().applied(elements[i])
		if !elements[i].IsKnown() {
			return unknown
		}
	case c.Op == Add:
		elements = append(elements, c.Value)
	case c.Op == Remove:
		elements = slices.DeleteFunc(elements, func(element cty.Value) bool { return Alike(element, c.Value) })
	default:
		return c.Value
	}
	return cty.TupleVal(elements)
}

func (c Change) appliedToMember(v cty.Value, key string) cty.Value {
	members := map[string]cty.Value{key: null}
	if !v.IsNull() && keyed(v.Type()) {
		maps.Copy(members, v.AsValueMap())
	}
	members[key] = c.inside().applied(members[key])
	switch {
	case !members[key].IsKnown():
		return unknown
	case c.unsets():
		delete(members, key)
	}
	return cty.ObjectVal(members)
}

// Alike compares two values as a provider would, whatever the order of their lists.
func Alike(a, b cty.Value) bool { return outline(a, true) == outline(b, true) }

// outline spells a value without its type, its null members and the layout of its JSON documents.
// Loosely, it also overlooks the order of lists, and takes an empty one for null.
func outline(v cty.Value, loosely bool) string {
	v, _ = v.Unmark()
	switch {
	case !v.IsKnown():
		return "?"
	case v.IsNull():
		return ""
	case v.Type().IsPrimitiveType():
		text, _ := asText(v)
		if isDocument(text) {
			return "json" + outline(decodeJSON(text), loosely)
		}
		return strconv.Quote(text)
	}
	var parts []string
	for key, element := range v.Elements() {
		part := outline(element, loosely)
		switch {
		case !keyed(v.Type()):
			parts = append(parts, part+";")
		case part != "":
			parts = append(parts, strconv.Quote(key.AsString())+":"+part)
		}
	}
	if loosely {
		slices.Sort(parts)
	}
	if len(parts) == 0 && (loosely || keyed(v.Type())) {
		return ""
	}
	return "(" + strings.Join(parts, ",") + ")"
}

func isDocument(text string) bool {
	return strings.HasPrefix(strings.TrimSpace(text), "{") && gjson.Valid(text)
}
