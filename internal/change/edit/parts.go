package edit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// parts describes a call that adds or removes parts. Removing with no key removes the whole facet.
func (f *flattener) parts(facet string, op Op) {
	if f.verb == "delete" && f.removedArguments(facet) {
		return
	}
	noun := cmp.Or(facet, "attachment")
	a, _ := f.facetArgument(noun)
	name, whole := f.facetName(noun), plain(a) && (f.givesOnly(noun) || len(f.fields) == 0 && f.Request.logged)
	keys := f.keys(noun, f.madeKey(noun, op), reference, anyValue)
	for _, fl := range f.fields {
		f.state(fl)
	}
	_, single := partKeys[f.Call.Prefix+":"+facet]
	link := f.link(op)
	for _, key := range keys {
		e := Edit{Setting: part(name, key), Op: op, Fresh: f.needsNew()}
		// A part that is made with settings of its own may be made again with others.
		if op == Remove || len(f.fields) == 0 && key != "" {
			e.Result = after(op, setting.Present)
		}
		verb, object := join(f.did(), prose(facet)), brief(key)
		switch {
		case whole && op == Add && key != "": // the one part that there can be
			e = Edit{Setting: a.Name, Op: Set, Value: key, Old: f.old(a.Name), Result: field{text: key}.result(a)}
		case whole && op == Remove:
			e = Edit{Setting: a.Name, Op: Remove, All: true, Old: f.old(a.Name), Result: setting.Unset(a)}
			verb, object = f.did(), prose(f.noun)+was(e.Old)
		case op == Remove && link != "":
			e.Setting = part("association", link)
			if h := f.Holder; h != nil && h.ID == link && h.Identifiers["subnet_id"] != "" {
				e.Alias = part("attachment", h.Identifiers["subnet_id"])
			}
			verb, object = f.did(), join(prose(f.noun), link)
		case key != "":
			if link != "" {
				e.Alias = part("association", link)
			}
			if facet == "" {
				verb = join(f.did(), prose(f.noun), toOrFrom(op))
			}
		case facet == "" || !f.Request.logged || op == Add && !single && len(f.fields) > 0:
			e, verb, object = Edit{Setting: Unlisted, Op: op}, f.did(), prose(f.noun)
		default:
			e.All, verb, object = op == Remove, f.did(), prose(f.noun)
		}
		if a.Name != "" {
			e.Input = part(noun, key)
		}
		f.note(e, verb, object)
	}
}

// removedArguments describes the deletion of a facet by the arguments that its Put sets, so that a
// later Put undoes it. It reports whether there are any.
func (f *flattener) removedArguments(facet string) bool {
	if facet == "" || f.inputs == nil || !f.Request.logged {
		return false
	}
	put := catalog.InputsOf(f.typ, f.Call.Prefix, "Put"+f.Call.Noun)
	if slices.ContainsFunc(f.fields, func(fl field) bool { return f.Holder == nil || !put.Steers(fl.name) && !f.namesHolder(fl) }) {
		return false // it is of one part among several
	}
	for _, name := range put.Overwritten {
		if a, _ := catalog.TerraformArgument(f.typ, name); !a.Replaces && !noise(name, 0) {
			f.note(Edit{Setting: name, Op: Remove, All: true, Old: f.old(name), Result: setting.Unset(a), Input: facet}, "", "")
		}
	}
	if len(f.notes) == 0 {
		return false
	}
	first := &f.notes[0]
	first.verb, first.object = f.did(), prose(f.noun)
	if len(f.notes) == 1 {
		first.object += was(first.Old)
	}
	return true
}

// needsNew reports whether the call fails if what it adds is there already.
func (c *call) needsNew() bool {
	return c.verb == "create" && !strings.HasPrefix(c.noun, "or_") || c.verb == "authorize"
}

func was(old string) string {
	if old == "" {
		return ""
	}
	return " (was " + old + ")"
}

// link gives the id of an EC2 association or attachment, which is all that its removal names.
func (f *flattener) link(op Op) string {
	switch {
	case f.Call.Prefix != "ec2":
		return ""
	case op == Remove:
		return f.param("associationId", "attachmentId")
	}
	return get(f.response(), "associationId", "attachmentId").Str
}

func toOrFrom(op Op) string {
	if op == Remove {
		return "from"
	}
	return "to"
}

// madeKey offers the id that AWS gave a new part, since that is how a later call will name it.
func (f *flattener) madeKey(facet string, op Op) func(field) bool {
	const made = "made.id"
	if op == Add && f.verb == "create" {
		response, want := f.response(), strings.ReplaceAll(facet, "_", "")
		id := get(response, want+"Id")
		if !id.Exists() {
			id = get(get(response, want), want+"Id", "id")
		}
		if id.Type == gjson.String {
			f.fields = append(f.fields, field{name: made, value: id.Str})
		}
	}
	return func(fl field) bool { return fl.name == made }
}

// keys tells which parts of a facet the call is about, and takes the fields that say so out of f.
// It errs towards keys that differ, since two parts under one Setting would close a finding falsely.
func (f *flattener) keys(facet string, fallbacks ...func(field) bool) []string {
	if names, ok := partKeys[f.Call.Prefix+":"+facet]; ok {
		return f.take(func(fl field) bool { return slices.Contains(names, fl.name) })
	}
	noun := squash(facet)
	// A list is the parts themselves in an Add or a Remove, but the new value in a Set.
	assigns := slices.Contains([]string{"put", "set", "apply", "replace", "update", "modify"}, f.verb)
	own := func(fl field) bool {
		s := squash(stem(strings.TrimSuffix(fl.name, "_set")))
		return (len(fl.elements) == 0 && identifier(fl.name) || len(fl.elements) > 0 && !assigns) &&
			!strings.ContainsAny(fl.name, ".[") && (strings.HasSuffix(noun, s) || s == "entry") || fl.name == "qualifier"
	}
	for _, choose := range append([]func(field) bool{own}, fallbacks...) {
		if keys := f.take(choose); keys[0] != "" {
			return keys
		}
	}
	return []string{""}
}

// take gives one key, or one for each element of the first chosen list.
func (f *flattener) take(choose func(field) bool) []string {
	var common, each []string
	f.fields = slices.DeleteFunc(f.fields, func(fl field) bool {
		switch {
		case fl.value == "" && len(fl.elements) == 0 || fl.mapped() || !choose(fl):
			return false
		case len(fl.elements) > 0 && each == nil:
			each = fl.elements
		default:
			common = append(common, cmp.Or(fl.value, strings.Join(fl.elements, ", ")))
		}
		f.state(fl)
		return true
	})
	slices.Sort(common)
	shared := strings.Join(common, " ")
	if each == nil {
		return []string{shared}
	}
	keys := make([]string, len(each))
	for i, e := range each {
		keys[i] = join(shared, e)
	}
	return keys
}

// selector reports whether a field may pick one of several settings, as a notification type does.
func selector(fl field) bool {
	if strings.ContainsAny(fl.name, ".[") || len(fl.elements) > 0 || strings.Contains(fl.name, "kms") || strings.HasSuffix(fl.name, "role_arn") {
		return false
	}
	switch fl.name[strings.LastIndexByte(fl.name, '_')+1:] {
	case "id", "arn", "name", "identifier", "type", "method", "key", "port", "principal", "namespace", "dimension", "path":
		return true
	}
	return false
}

// reference reports whether a field names another resource.
func reference(fl field) bool { return identifier(fl.name) && !strings.ContainsAny(fl.name, ".[") }

// masked reports whether a field names something, but the record hides what.
func masked(fl field) bool { return reference(fl) && fl.value == "" && !fl.blank && fl.elements == nil }

// anyValue takes whatever is not a flag or a count.
func anyValue(fl field) bool {
	return fl.value != "true" && fl.value != "false" && !strings.HasSuffix(fl.name, "_count")
}
