package code

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/terraform/state"
)

// stored is what state has of an instance. The zero value has nothing.
type stored struct {
	typ, values string
	sensitive   []string
}

// indexState files each instance under the address that it has in the code. As in Terraform,
// one that is already at an address keeps it from any that would move there.
func indexState(code *Code, s *state.State) map[string]stored {
	index := map[string]stored{}
	for _, instances := range [][]state.Instance{s.Instances, s.Others} {
		for _, in := range instances {
			address := code.Destination(in.Address)
			if _, taken := index[address]; !taken || address == in.Address {
				index[address] = stored{in.Type, in.Values, in.Sensitive}
			}
		}
	}
	return index
}

func (r *run) stored(address string) stored { return r.state[address] }

func (st stored) get(attribute string) gjson.Result {
	return gjson.Get(st.values, gjson.Escape(attribute))
}

// value gives one attribute, or an object of them all if the name is empty.
func (st stored) value(attribute string) cty.Value {
	if attribute != "" {
		return st.decode(attribute, st.get(attribute))
	}
	if st.values == "" {
		return unknown
	}
	all := map[string]cty.Value{}
	for name, raw := range gjson.Parse(st.values).ForEach {
		all[name.Str] = st.decode(name.Str, raw)
	}
	return cty.ObjectVal(all)
}

func (st stored) decode(attribute string, raw gjson.Result) cty.Value {
	value := fromResult(raw)
	// State v4 keeps an attribute that may have any type, such as a remote state's outputs, beside that type.
	if t := value.Type(); !isAWS(st.typ) && t.IsObjectType() && len(t.AttributeTypes()) == 2 && t.HasAttribute("type") && t.HasAttribute("value") {
		if typed, err := ctyjson.Unmarshal([]byte(raw.Raw), cty.DynamicPseudoType); err == nil {
			value = typed
		}
	}
	return st.marked(attribute, value)
}

// secretName stands in for the schemas of other providers, whose marks older states do not record.
var secretName = regexp.MustCompile(`password|secret|private_key|token`)

// marked makes an attribute secret if any part of it is.
func (st stored) marked(attribute string, value cty.Value) cty.Value {
	argument, _ := catalog.TerraformArgument(st.typ, attribute)
	inState := slices.ContainsFunc(st.sensitive, func(path string) bool {
		name, _, _ := strings.Cut(path, ".")
		return name == "" || name == attribute || isTags(name) && isTags(attribute)
	})
	if inState || argument.Sensitive || !isAWS(st.typ) && secretName.MatchString(st.typ+"."+attribute) {
		return value.Mark(secret)
	}
	return value
}

// planned gives what a reference sees of a resource's attribute, or of them all if the name is empty:
// the code's value where the code sets it, and else the state's.
func (s *scope) planned(r resource, instance repetition, st stored, attribute string) cty.Value {
	st.typ = r.typ
	if attribute != "" {
		return s.plannedAttribute(r, instance, st, attribute)
	}
	whole := st.value("")
	if !whole.IsKnown() || whole.LengthInt() == 0 { // with attributes missing, try would pass over a reference to one
		return unknown
	}
	all := whole.AsValueMap()
	for _, name := range r.settings {
		all[name] = s.plannedAttribute(r, instance, st, name)
	}
	return cty.ObjectVal(all)
}

func (s *scope) plannedAttribute(r resource, instance repetition, st stored, name string) cty.Value {
	kept := st.value(name)
	if slices.Contains(r.Ignores, "*") || slices.Contains(r.Ignores, name) || !slices.Contains(r.settings, name) {
		return kept
	}
	if slices.ContainsFunc(r.Ignores, func(path string) bool {
		return strings.HasPrefix(path, name+".") || strings.HasPrefix(path, name+"[")
	}) {
		return unknown // part is the code's, and part the state's
	}
	value := s.setting(r.body, name, instance.symbols)
	switch {
	case value.IsNull():
		return kept
	case r.body.blocks[name] != nil:
		value = overlay(value, kept, r.body.blocks[name])
	case kept.Type().IsPrimitiveType():
		if converted, err := conform(value, kept.Type()); err == nil {
			value = converted
		}
	}
	return st.marked(name, value)
}

// overlay fills in, from state, what the code leaves out of a nested block. That takes
// one block on each side, since nothing says which of several in state is which in the code.
func overlay(code, state cty.Value, blocks []block) cty.Value {
	only := func(list cty.Value) (cty.Value, bool) {
		list, _ = list.Unmark()
		if !present(list) || !ordered(list.Type()) || list.LengthInt() != 1 {
			return unknown, false
		}
		object := list.AsValueSlice()[0]
		return object, present(object) && !object.IsMarked() && object.Type().IsObjectType() && object.LengthInt() > 0
	}
	set, inCode := only(code)
	kept, inState := only(state)
	if !inCode || !inState || len(blocks) != 1 {
		return unknown
	}
	b := blocks[0].body
	if blocks[0].dynamic {
		b = b.blocks["content"][0].body
	}
	all := kept.AsValueMap()
	for name, value := range set.AsValueMap() {
		inner, stored := all[name]
		switch {
		case value.IsNull():
		case b.blocks[name] == nil:
			all[name] = value
		case stored:
			all[name] = overlay(value, inner, b.blocks[name])
		default:
			all[name] = unknown
		}
	}
	return cty.TupleVal([]cty.Value{cty.ObjectVal(all)})
}
