package fix

import (
	"maps"
	"slices"

	"github.com/tidwall/gjson"
	"github.com/zclconf/go-cty/cty"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/terraform"
	"github.com/driftledger/driftledger/internal/terraform/code"
)

// location is an argument of a type: by its dotted name, and by its path in one instance.
type location struct {
	typ, name string
	path      code.Path
}

func (l location) argument(name string) location {
	return location{l.typ, terraform.Join(l.name, name), append(slices.Clone(l.path), cty.StringVal(name))}
}

func (l location) block(i int) location {
	return location{l.typ, l.name, append(slices.Clone(l.path), cty.NumberIntVal(int64(i)))}
}

// changes leads from what the code has here to a value in small steps, so that what is right already keeps its references and comments.
func (l location) changes(old gjson.Result, want cty.Value) []code.Change {
	switch a, _ := catalog.TerraformArgument(l.typ, l.name); {
	case a.Form == catalog.Block || a.Form == catalog.Blocks:
		return l.listChanges(old.Array(), elements(want))
	case blank(old) && want.IsNull():
		return nil
	case a.Form == catalog.Set && old.Exists() && !want.IsNull():
		return elementChanges(l.path, old, want)
	case old.Exists() && code.Alike(code.FromJSON(old.Raw), want):
		return nil
	}
	return []code.Change{{Path: l.path, Value: want}}
}

// listChanges takes out the blocks that are too many, pairs the rest in order, and adds those that are left over.
func (l location) listChanges(old []gjson.Result, want []cty.Value) []code.Change {
	if len(old)+len(want) == 1 && len(l.blockChanges(first(old, gjson.Result{}), first(want, cty.EmptyObjectVal))) == 0 {
		return nil // an empty block, such as a rule's filter, says no more than none
	}
	var changes []code.Change
	for len(old) > len(want) {
		i := l.leastWanted(old, want)
		changes = append(changes, code.Change{Op: code.Remove, Path: l.path, Value: code.FromJSON(old[i].Raw)})
		old = slices.Delete(old, i, i+1)
	}
	for i, block := range want {
		if i < len(old) {
			changes = append(changes, l.block(i).blockChanges(old[i], block)...)
		} else {
			changes = append(changes, code.Change{Op: code.Add, Path: l.path, Value: block})
		}
	}
	return changes
}

// leastWanted picks the first block that is not wanted as it is, or else the last.
func (l location) leastWanted(old []gjson.Result, want []cty.Value) int {
	for i, block := range old {
		if !slices.ContainsFunc(want, func(w cty.Value) bool { return len(l.blockChanges(block, w)) == 0 }) {
			return i
		}
	}
	return len(old) - 1
}

func (l location) blockChanges(old gjson.Result, want cty.Value) []code.Change {
	wanted := fields{}
	for name := range old.Map() {
		wanted[name] = null
	}
	maps.Copy(wanted, want.AsValueMap())
	var changes []code.Change
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		changes = append(changes, l.argument(name).changes(old.Get(name), wanted[name])...)
	}
	return changes
}

func elements(list cty.Value) []cty.Value {
	if list.IsNull() {
		return nil
	}
	return list.AsValueSlice()
}

func first[T any](list []T, otherwise T) T {
	if len(list) == 0 {
		return otherwise
	}
	return list[0]
}

// within reports whether state has all that the code gives an argument. State may have more, which AWS or the provider filled in.
func within(coded, stored gjson.Result) bool {
	if coded.Type != gjson.JSON {
		return coded.Type == gjson.Null || coded.String() == stored.String()
	}
	for name, inner := range coded.ForEach {
		candidates := stored.Array()
		if coded.IsObject() {
			candidates = []gjson.Result{stored.Get(gjson.Escape(name.Str))}
		}
		if !slices.ContainsFunc(candidates, func(candidate gjson.Result) bool { return within(inner, candidate) }) {
			return false
		}
	}
	return true
}
