package setting

import (
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/catalog"
)

// Values holds an instance's settings by path. It leaves out those that are Absent, and has Unknown
// at a path under which nothing can be told but what it lists. The empty path is the whole instance.
// Nil Values tell nothing.
type Values map[string]Value

// Get gives the value that an instance of a type has for a setting. It is Unknown if the instance does not hold it.
func (v Values) Get(typ, path string) Value {
	if value, listed := v[path]; listed {
		return value
	}
	if _, held := v.Holder(typ, path); !held || v == nil || v.covered(path) {
		return Unknown
	}
	name, key, keyed := splitKey(path)
	if p, ok := partOf(typ, name); ok && keyed && p.lists != nil && !p.lists(key) {
		return Unknown
	}
	a, isArgument := catalog.TerraformArgument(typ, name)
	switch {
	case a.Sensitive || a.WriteOnly: // state has null for a write-only argument, set or not
		return Unknown
	case keyed && a.Form == catalog.Block && v.Digest(name) != Absent: // the key may well be that block's
		return Unknown
	case !keyed && (a.Form == catalog.Set || !isArgument && name == managedPolicies):
		return v.set(path)
	}
	return v.Digest(path)
}

// covered reports whether a path lies inside one that is unknown, or known only as a whole.
func (v Values) covered(path string) bool {
	for i := range len(path) {
		if i > 0 && path[i] != '.' && path[i] != '[' {
			continue
		}
		value, listed := v[path[:i]]
		emptyBlock := value == Present && !strings.HasSuffix(path[:i], "]")
		if listed && !emptyBlock {
			return true
		}
	}
	return false
}

func (v Values) set(path string) Value {
	var elements []string
	for member, value := range v {
		if !Under(member, path) {
			continue
		}
		if value != Present {
			return Unknown
		}
		_, element, _ := splitKey(member)
		elements = append(elements, element)
	}
	return OfSet(elements)
}

// Digest gives one value for all that is listed under the path of a block or a map.
func (v Values) Digest(path string) Value {
	var entries []string
	for inner, value := range v {
		switch {
		case !Under(inner, path):
		case !value.Comparable():
			return Unknown
		default:
			entries = append(entries, inner[len(path):]+"\n"+string(value))
		}
	}
	slices.Sort(entries)
	return OfList(entries)
}

// Holding is how an instance holds a setting.
type Holding struct {
	// Argument is the one that the setting is or lies in. It is empty if the setting is the instance
	// itself, as a route is its aws_route.
	Argument string
	// Exclusive means that the instance lists all the parts that there may be, though each may have an instance too.
	Exclusive bool
}

// IsPart reports whether the setting is the instance itself.
func (h Holding) IsPart() bool { return h.Argument == "" && !h.Exclusive }

// Holder says how an instance of a type holds a setting, given its values.
func (v Values) Holder(typ, path string) (Holding, bool) {
	name, _, keyed := splitKey(path)
	if p, ok := partOf(typ, Attribute(name)); ok {
		if _, listed := v[path]; name != p.attribute || p.ownKeys && (!listed || !keyed) {
			return Holding{}, false
		}
		return p.Holding, true
	}
	a, ok := catalog.TerraformArgument(typ, name)
	several := a.Form == catalog.Set || a.Form == catalog.List || a.Form == catalog.Blocks
	return Holding{Argument: a.Name, Exclusive: several && strings.HasSuffix(typ, "_exclusive")}, ok
}

// OwnParts lists, in order, the rules, attachments and the like that an instance of a type is there to be.
func (v Values) OwnParts(typ string) []string {
	var paths []string
	for path := range v {
		if h, held := v.Holder(typ, path); held && Shared(path) && h.IsPart() {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

// Unset gives the value of an argument that the code leaves out.
func Unset(a catalog.Argument) Value { return Of(a.Default) }

// Same is Equals, except that a number or a boolean is also the same when absent as when zero,
// if it is known to have no other default.
func Same(typ, path string, a, b Value) bool {
	if a.Equals(b) {
		return true
	}
	argument, _ := catalog.TerraformArgument(typ, path)
	zero, ok := zeros[argument.Form]
	if !ok || !argument.Probed || argument.Default != "" && Unset(argument) != zero {
		return false
	}
	return a == Absent && b == zero || a == zero && b == Absent
}

var zeros = map[catalog.Form]Value{catalog.Number: textMark + "0", catalog.Bool: textMark + "false"}

// HideAs makes Unknown all that another reading of the same instance leaves so.
func (v Values) HideAs(other Values) {
	for path, value := range other {
		if value == Unknown {
			v.forget(path)
		}
	}
}
