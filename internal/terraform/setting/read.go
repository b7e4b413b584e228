package setting

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/redact"
)

// maxValues bounds the entries of one instance's Values.
const maxValues = 200

// Source is the attributes of one instance, as a state, a plan or the evaluated code has them.
type Source struct {
	Type string
	// JSON is an object, in which a block is a list of objects.
	JSON string
	// Hidden lists the paths whose values are sensitive or not known, dotted and without list indexes.
	// A map's key counts as a name: "tags.team". The empty path is the whole instance.
	Hidden []string
}

// Read gives the settings of an instance: its arguments, and the parts that it is or lists.
// The result is never nil, and shares no memory with the source.
func Read(s Source) Values {
	attributes := gjson.Parse(s.JSON)
	if !attributes.IsObject() || slices.Contains(s.Hidden, "") {
		return Values{"": Unknown}
	}
	r := reader{typ: s.Type, values: Values{}}
	instance := newObject(attributes, "", s.Hidden)
	for _, m := range instance.members {
		if a, ok := r.plain(m.name); ok {
			r.argument(a, m.value)
		}
	}
	for _, path := range s.Hidden {
		r.hide(path)
	}
	for _, p := range partsOf(s.Type) {
		p.read(instance, members{r.values, p.attribute})
	}
	r.values.bound()
	return r.values
}

// reader gathers the values of one instance's arguments.
type reader struct {
	typ    string
	values Values
}

// plain finds a top-level argument, unless it is read as parts or only steers the provider.
func (r reader) plain(name string) (catalog.Argument, bool) {
	if _, keyed := partOf(r.typ, name); keyed || name == "tags_all" || name == "timeouts" {
		return catalog.Argument{}, false
	}
	return catalog.TerraformArgument(r.typ, name)
}

func empty(value gjson.Result) bool {
	switch value.Type {
	case gjson.Null:
		return true
	case gjson.String:
		return value.Str == ""
	case gjson.JSON:
		return len(value.Raw) < 2 || strings.TrimSpace(value.Raw[1:len(value.Raw)-1]) == ""
	}
	return false
}

func (r reader) argument(a catalog.Argument, value gjson.Result) {
	switch {
	case empty(value):
	case a.Sensitive || a.WriteOnly:
		r.values[a.Name] = Unknown
	case a.Form == catalog.Block || a.Form == catalog.Blocks:
		r.blocks(a, value.Array())
	case value.Type == gjson.True || value.Type == gjson.False || a.Form == catalog.Number && value.Type == gjson.Number:
		r.values[a.Name] = Of(value.String())
	case value.Type != gjson.JSON:
		r.values[a.Name] = OfString(a.Name, value.String())
	case !redact.Argument(a.Name).Open():
		r.values[a.Name] = Unknown
	case value.IsObject():
		members{r.values, a.Name}.putEntries(value)
	default:
		r.elements(a, value.Array())
	}
}

// elements reads a list or a set of plain values.
func (r reader) elements(a catalog.Argument, list []gjson.Result) {
	texts := make([]string, len(list))
	for i, element := range list {
		texts[i] = element.String()
		keyable := texts[i] != "" && shown(texts[i]) == texts[i]
		if element.Type == gjson.JSON || element.Type == gjson.Null || !keeps(redact.Argument(a.Name), texts[i]) || redact.IsOption(texts[i]) ||
			a.Form == catalog.Set && !keyable {
			r.values[a.Name] = Unknown
			return
		}
	}
	if a.Form != catalog.Set {
		r.values[a.Name] = OfList(texts)
		return
	}
	for _, text := range texts {
		r.values[Key(a.Name, text)] = Present
	}
}

// blocks gives a single block dotted paths, and several one digest, in which their order counts.
func (r reader) blocks(a catalog.Argument, list []gjson.Result) {
	if a.Form == catalog.Block && len(list) == 1 {
		r.block(a.Name, list[0])
		return
	}
	digests := make([]string, len(list))
	for i, block := range list {
		inner := reader{r.typ, Values{}}
		inner.block(a.Name, block)
		digests[i] = string(inner.values.Digest(a.Name))
	}
	r.values[a.Name] = Unknown
	if !slices.Contains(digests, string(Unknown)) {
		r.values[a.Name] = OfList(digests)
	}
}

func (r reader) block(path string, block gjson.Result) {
	before := len(r.values)
	var known, other bool
	if block.Type != gjson.Null {
		for name, value := range block.ForEach {
			a, ok := catalog.TerraformArgument(r.typ, path+"."+name.Str)
			if ok {
				r.argument(a, value)
			}
			known, other = known || ok, other || !ok && !empty(value)
		}
	}
	switch {
	case other && !known: // the catalog does not reach this deep
		r.values[path] = Unknown
	case len(r.values) == before: // an empty block can mean much, as "allow {}" does
		r.values[path] = Present
	}
}

// hide makes the setting that a hidden path lies in Unknown. What is only computed lies in none.
func (r reader) hide(hidden string) {
	name, rest, _ := strings.Cut(hidden, ".")
	a, ok := r.plain(name)
	var digested string // the outermost blocks that have one value for all inside them
	for ok && rest != "" && (a.Form == catalog.Block || a.Form == catalog.Blocks) {
		value, listed := r.values[a.Name]
		if digested == "" && (a.Form == catalog.Blocks || listed && value != Present) {
			digested = a.Name
		}
		name, rest, _ = strings.Cut(rest, ".")
		a, ok = catalog.TerraformArgument(r.typ, a.Name+"."+name)
	}
	switch {
	case !ok:
	case digested != "":
		r.values.forget(digested)
	case a.Form == catalog.Map && rest != "":
		r.values.forget(Key(a.Name, rest))
	default:
		r.values.forget(a.Name)
	}
}

// forget leaves nothing known at a path or under it. A block that it lies in is then not known to be empty.
func (v Values) forget(path string) {
	maps.DeleteFunc(v, func(other string, value Value) bool {
		return Under(other, path) || value == Present && Under(path, other)
	})
	v[path] = Unknown
}

// bound forgets the largest attributes until the rest fit.
func (v Values) bound() {
	if len(v) <= maxValues {
		return
	}
	sizes := map[string]int{}
	for path := range v {
		sizes[Attribute(path)]++
	}
	attributes := slices.Sorted(maps.Keys(sizes))
	slices.SortStableFunc(attributes, func(a, b string) int { return sizes[b] - sizes[a] })
	for _, attribute := range attributes {
		if len(v) > maxValues && sizes[attribute] > 1 {
			v.forget(strings.Clone(attribute))
		}
	}
}
