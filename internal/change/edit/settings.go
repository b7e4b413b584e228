package edit

import (
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// settings describes a call that changes the settings it names.
func (f *flattener) settings(facet string) {
	f.resolve(facet)
	prefix := f.facetName(facet)
	if facet != "" {
		if key := strings.Join(f.keys(facet, func(fl field) bool { return selector(fl) && reference(fl) }), ", "); key != "" {
			prefix = part(prefix, key)
			f.unresolve()
		}
	}
	// A bare id or ARN is a second identifier of the target.
	f.fields = slices.DeleteFunc(f.fields, func(fl field) bool { return fl.name == "id" || fl.name == "arn" })
	f.noteFields(prefix)
	f.noteOmitted()
	if (f.verb == "put" || f.registersAgain()) && facet == "" {
		for i := range f.notes {
			f.notes[i].Upsert = true
		}
	} else if facet == "" { // a Put ignores tags if the resource exists
		f.setTags()
	}
}

// noteFields notes an edit for each field.
func (f *flattener) noteFields(prefix string) {
	for _, fl := range f.fields {
		e := f.edit(fl, prefix)
		switch {
		case e.Op == Add:
			f.note(e, "added", e.Setting)
		case e.Op == Remove:
			f.note(e, "removed", e.Setting)
		case e.All:
			f.state(fl)
			if !f.noted(e.Setting) {
				f.note(e, "changed", e.Setting)
			}
		default:
			verb, object := fl.words(e)
			// Consoles send empty fields for what they leave unset.
			if fl.blank && !f.held(e.Setting).Differs(setting.Absent) && len(f.fields) > 1 {
				verb, object = "", ""
			}
			f.note(e, verb, object).first = fl.gist != "" && len(fl.elements) == 0 || fl.value == "" && !fl.blank && len(f.fields) <= 3
		}
	}
}

// noted reports whether there is an edit of a setting, of something inside it, or of what it lies in.
func (c *call) noted(path string) bool {
	return slices.ContainsFunc(c.notes, func(n note) bool { return setting.Under(n.Setting, path) || setting.Under(path, n.Setting) })
}

// noteOmitted notes the arguments that the holder has, and that the call overwrote by leaving them out.
// AWS may have put a default in their place, so only a list is known to be empty.
func (f *flattener) noteOmitted() {
	if f.Holder == nil || !f.makes || f.Record.Cut || !slices.ContainsFunc(f.fields, field.mapped) {
		return
	}
	for _, name := range f.inputs.Overwritten {
		a, _ := catalog.TerraformArgument(f.typ, name)
		e := Edit{Setting: name, Op: Set, Old: f.old(name), Value: awsDefaults[f.typ+"."+name]}
		switch {
		case f.noted(name):
		case e.Value != "":
			e.Result = setting.Of(e.Value)
			f.note(e, "", transition(name, e.Old, e.Value))
		case !f.hasChosen(a) || a.Replaces || noise(name, 0):
		case listOfValues(a):
			e.Result = setting.Absent
			f.note(e, "cleared", name)
		default:
			f.note(e, "reset", name)
		}
	}
}

// hasChosen reports whether the holder has a value for an argument that AWS would not give it unasked.
// The code counts as well as the state, which may have been refreshed since the call.
func (f *flattener) hasChosen(a catalog.Argument) bool {
	given := func(v setting.Value) bool { return v != setting.Unknown && !unset(a, v) }
	if code := f.Holder.Code; code != nil && slices.Contains(code.Sets, a.Name) && given(code.Values.Get(f.typ, a.Name)) {
		return true
	}
	return a.Omitted != catalog.Kept && given(f.Holder.Value(a.Name))
}

// awsDefaults are what AWS gives an omitted argument for which the provider has no default.
var awsDefaults = map[string]string{"aws_cloudwatch_event_rule.state": "ENABLED"}

// words gives a verb and an object for one setting's new value.
func (fl field) words(e Edit) (verb, object string) {
	switch {
	case fl.blank:
		return "cleared", e.Setting
	case fl.gist != "" && len(fl.elements) == 0:
		return "changed", e.Setting + ": " + fl.gist
	case e.Value == "":
		return "changed", join(e.Setting, fl.gist)
	}
	return "", transition(e.Setting, e.Old, e.Value)
}

// replace describes a Put of one facet, which leaves nothing of what was there.
func (f *flattener) replace(facet string) {
	f.resolve(facet)
	emptied := len(f.fields) == 0 && slices.ContainsFunc(f.Request.object, func(m member) bool { return m.value.IsObject() })
	if emptied && f.removedArguments(facet) {
		return
	}
	name, keys := f.facetName(facet), f.keys(facet, selector)
	if keys[0] == "" && slices.ContainsFunc(f.fields, field.mapped) {
		f.replaceArguments(facet, name)
		return
	}
	f.unresolve()
	for _, key := range keys {
		e := Edit{Setting: part(name, key), Op: Set, All: true}
		if len(f.fields) != 1 || key != "" || strings.Count(f.fields[0].name, ".") > 1 {
			f.note(e, f.did(), join(prose(name), brief(key))+f.details())
			continue
		}
		fl := f.fields[0]
		f.state(fl)
		e.Value = fl.value
		shown := e
		if strings.HasPrefix(fl.name, name) && strings.Contains(fl.name, ".") {
			shown.Setting = fl.name
		}
		verb, object := fl.words(shown)
		f.note(e, verb, object)
	}
}

// replaceArguments describes a Put whose fields are the instance's arguments.
func (f *flattener) replaceArguments(facet, name string) {
	if _, single := partKeys[f.Call.Prefix+":"+facet]; single { // nothing is left for a selector to choose from
		f.fields = slices.DeleteFunc(f.fields, func(fl field) bool { return !fl.mapped() && selector(fl) })
	}
	f.noteFields(name)
	if slices.ContainsFunc(f.notes, func(n note) bool { return !n.AsInState() }) {
		f.inner = append(f.inner, Edit{Setting: facet, Op: Set, All: true})
	}
	pieces := slices.ContainsFunc(f.notes, func(n note) bool { return n.All })
	for i := range f.notes {
		n := &f.notes[i]
		n.All = n.All || n.Setting == name
		n.first = n.first || n.Value == "false"
		if pieces { // the arguments' names alone would say too little
			n.verb, n.object = "", ""
		}
	}
	if pieces {
		f.notes[0].verb, f.notes[0].object = f.did(), prose(name)+f.details()
	}
	f.noteOmitted()
}

// details lists what a replaced facet now holds: a policy's gist, else its values, those turned off first.
func (f *flattener) details() string {
	var off, rest []string
	for _, fl := range f.fields {
		f.state(fl)
		name := fl.name[strings.LastIndexByte(fl.name, '.')+1:]
		switch {
		case fl.value == "false":
			off = append(off, name+" false")
		case fl.value != "":
			rest = append(rest, name+" "+clip(brief(fl.value), maxValue))
		case len(fl.elements) > 0:
			rest = append(rest, join(name, fl.gist))
		}
	}
	if gist := allows(f.grants); gist != "" {
		return ": " + gist
	}
	off = append(off, rest...)
	if len(off) == 0 {
		return ""
	}
	return ": " + list(off, 3)
}

// bucketLifecycle says what a bucket's enabled rules expire, since that is what loses data.
func bucketLifecycle(c *call) {
	var expiries []string
	for _, rule := range items(get(c.Request.get("LifecycleConfiguration"), "Rule", "Rules")) {
		if get(rule, "Status").Str != "Enabled" {
			continue
		}
		expiration := get(rule, "Expiration")
		if n := get(expiration, "Days").String(); n != "" {
			expiries = append(expiries, "objects after "+inDays(n))
		}
		if date, _, _ := strings.Cut(get(expiration, "Date").Str, "T"); date != "" {
			expiries = append(expiries, "objects from "+date)
		}
		if n := get(get(rule, "NoncurrentVersionExpiration"), "NoncurrentDays").String(); n != "" {
			expiries = append(expiries, "old versions after "+inDays(n))
		}
	}
	if len(expiries) > 0 {
		c.reword("set", "lifecycle configuration: expires "+list(expiries, 2))
	}
}

func inDays(n string) string {
	if n == "1" {
		return "1 day"
	}
	return n + " days"
}
