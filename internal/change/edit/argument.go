package edit

import (
	"maps"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// instance is the Terraform instance in whose terms a call is described.
type instance struct {
	typ    string
	inputs *catalog.Inputs // nil if the call is not known to be about an instance of the type
	makes  bool            // the provider makes this very call for the type
}

// instance is the holder, or for a resource that has none, one of the type that would most likely hold it.
func (c *call) instance() instance {
	if c.Holder == nil {
		if typ := c.likeliestType(); typ != "" {
			return instance{typ, catalog.InputsOf(typ, c.Call.Prefix, c.Call.Name), true}
		}
		return instance{}
	}
	in := instance{typ: c.Holder.Type}
	in.makes = slices.ContainsFunc(c.Call.TerraformTypes, func(t catalog.Caller) bool { return t.Type == in.typ })
	if in.makes || c.Holder.Named(c.Target.Ref) {
		in.inputs = catalog.InputsOf(in.typ, c.Call.Prefix, c.Call.Name)
	}
	return in
}

// likeliestType is the caller whose name has most of the call's words, and the fewest others.
func (c *call) likeliestType() (typ string) {
	best := -1
	for _, caller := range c.Call.TerraformTypes {
		shared := 0
		for word := range strings.SplitSeq(c.noun, "_") {
			if strings.Contains(caller.Type, word) {
				shared++
			}
		}
		if shared > best || shared == best && len(caller.Type) < len(typ) {
			typ, best = caller.Type, shared
		}
	}
	return typ
}

// argument finds the argument that a request's field is or lies in, and the rest of the field's name.
func (in instance) argument(name string) (a catalog.Argument, rest string, ok bool) {
	if in.inputs == nil {
		return a, "", false
	}
	return in.inputs.Argument(name)
}

// identifying reports whether an argument says which instance this is, so that no call sets it.
// A few types are deleted by putting another policy, which the catalog then takes for a key.
func (f *flattener) identifying(a catalog.Argument) bool {
	typ, _ := catalog.TerraformType(f.typ)
	return slices.Contains(typ.Keys, a.Name) && !strings.HasSuffix(a.Name, "policy") || a.Replaces && (a.Required || a.Name == "name")
}

// refersOut reports whether a field is a setting even if its value is the target's own name, as a
// service's task definition or a database's parameter group may be.
func (f *flattener) refersOut(name string) bool {
	a, rest, ok := f.argument(name)
	return ok && rest == "" && !a.Required && !a.Replaces && !f.identifying(a) && stem(a.Name) != "" &&
		squash(stem(name)) != squash(f.Target.Kind) && !strings.HasSuffix(squash(f.typ), squash(stem(name)))
}

// facetArgument finds the argument that holds a facet.
func (f *flattener) facetArgument(facet string) (catalog.Argument, bool) {
	if f.inputs == nil || facet == "" {
		return catalog.Argument{}, false
	}
	a, ok := f.inputs.Facet(facet)
	return a, ok && !f.identifying(a)
}

// facetName gives Terraform's name for a facet, where it has one.
func (f *flattener) facetName(facet string) string {
	if a, ok := f.facetArgument(facet); ok {
		return a.Name
	}
	return catalog.UsualName(f.Call.Prefix, facet)
}

// resolve drops the fields that only say which instance is meant, and finds the argument of each other one.
// Where the provider does not make the call, a field of a facet can only be of that facet's argument.
func (f *flattener) resolve(facet string) {
	if f.inputs == nil {
		return
	}
	if facet == "" || f.makes && f.Holder != nil {
		f.fields = slices.DeleteFunc(f.fields, func(fl field) bool { return f.inputs.Steers(fl.name) || f.namesHolder(fl) })
	}
	whole, _ := f.facetArgument(facet)
	for i := range f.fields {
		fl := &f.fields[i]
		a, rest, ok := f.argument(fl.name)
		switch {
		case !ok && plain(whole) && f.givesOnly(facet) && !selector(*fl):
			fl.argument = whole
		case !ok, a.Name == "tags":
		case facet != "" && f.Holder == nil && a.Required && selector(*fl): // it says which part is meant
		case facet == "", f.makes && !f.identifying(a), whole.Name != "" && setting.Under(a.Name, whole.Name):
			fl.argument, fl.rest = a, rest
		}
	}
	// Where a facet is one plain value, a field beside it can only say how to get there.
	if plain(whole) && slices.ContainsFunc(f.fields, func(fl field) bool { return fl.argument.Name == whole.Name }) {
		f.fields = slices.DeleteFunc(f.fields, func(fl field) bool { return !fl.mapped() && !reference(fl) })
	}
}

// givesOnly reports whether the request has one field, and that is named for a facet.
func (f *flattener) givesOnly(facet string) bool {
	return len(f.fields) == 1 && strings.Contains(squash(f.fields[0].name), squash(facet))
}

// unresolve takes back what resolve found, since the call is about one of several parts and not the instance.
func (f *flattener) unresolve() {
	for i := range f.fields {
		f.fields[i].argument, f.fields[i].rest = catalog.Argument{}, ""
	}
}

// namesHolder reports whether a field repeats one of the holder's own identifiers.
func (f *flattener) namesHolder(fl field) bool {
	h := f.Holder
	if h == nil || fl.value == "" || !selector(fl) || strings.HasPrefix(fl.name, "new_") {
		return false
	}
	if a, _, ok := f.argument(fl.name); ok && !f.identifying(a) {
		return false
	}
	return fl.value == h.ARN || fl.value == h.ID || slices.Contains(slices.Collect(maps.Values(h.Identifiers)), fl.value)
}

func plain(a catalog.Argument) bool {
	return a.Form == catalog.String || a.Form == catalog.Number || a.Form == catalog.Bool
}

func listOfValues(a catalog.Argument) bool { return a.Form == catalog.Set || a.Form == catalog.List }

// inMakersTerms names an edit to a child by the argument that its maker has for it, if there is one.
func (c *call) inMakersTerms(e Edit) Edit {
	child, _ := c.maker.Child(c.Target.Ref)
	if path, ok := child.Argument(e.Setting); ok {
		e.Setting, e.Before = path, c.maker.Value(path)
		e.Old, _ = e.Before.Text()
	}
	return e
}
