package edit

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// toggle describes the switching of a facet, or with none, of the target's own setting.
func (f *flattener) toggle(facet, own string, on bool) {
	object := prose(f.noun)
	if facet == "" {
		object = f.subject()
	}
	name := cmp.Or(facet, own)
	a, _ := f.facetArgument(name)
	if !listOfValues(a) {
		f.resolve(facet)
	}
	for _, key := range f.keys(facet, selector, func(fl field) bool { return reference(fl) || len(fl.elements) > 0 }) {
		e := Edit{Setting: part(f.facetName(name), key), Op: Set}
		switch {
		case listOfValues(a):
			e = switchedMember(a, key, on)
		case key == "" && a.Name != "":
			e.Value, e.Result = f.switched(a, on)
			e.Old, e.Input = f.old(a.Name), name
		default:
			e.Value = f.switchWord(e.Setting, facet, on)
			if !f.collides(e.Setting) {
				e.Result = setting.Of(e.Value)
			}
		}
		f.note(e, join(f.did(), object), brief(key))
	}
	f.fields = slices.DeleteFunc(f.fields, func(fl field) bool { return !fl.mapped() || fl.argument.Name == a.Name })
	f.noteFields("")
}

// switchedMember switches one of several things, where an argument lists those that are on or those that are off.
func switchedMember(a catalog.Argument, key string, on bool) Edit {
	listed := on != (strings.HasPrefix(a.Name, "suspended_") || strings.HasPrefix(a.Name, "disabled_"))
	switch {
	case !listed:
		return Edit{Setting: part(a.Name, key), Op: Remove, All: key == "", Result: setting.Absent}
	case key == "": // all that there are
		return Edit{Setting: a.Name, Op: Set, All: true}
	}
	return Edit{Setting: part(a.Name, key), Op: Add, Result: setting.Present}
}

// switched gives an argument's new value. Only a value that it has had can show how a string is spelt.
func (f *flattener) switched(a catalog.Argument, on bool) (string, setting.Value) {
	if a.Form == catalog.Bool {
		text := strconv.FormatBool(on != strings.HasPrefix(a.Name, "disable"))
		return text, setting.Of(text)
	}
	word, sample := f.switchWord(a.Name, a.Name, on), a.Default
	if f.Holder != nil {
		text, _ := f.Holder.Value(a.Name).Text()
		sample = cmp.Or(text, sample)
	}
	switch sample {
	case "enabled", "disabled":
	case "Enabled", "Disabled":
		word = strings.ToUpper(word[:1]) + word[1:]
	case "ENABLED", "DISABLED":
		word = strings.ToUpper(word)
	default:
		return word, setting.Unknown
	}
	return word, setting.Of(word)
}

// switchWord gives the value of a switch that only its name describes.
func (f *flattener) switchWord(name, facet string, on bool) string {
	switch {
	case strings.HasPrefix(name, "enable_") || strings.HasSuffix(name, "_enabled"):
		return strconv.FormatBool(on)
	case f.verb == "start" && facet == "":
		return "running"
	case f.verb == "stop" && facet == "":
		return "stopped"
	case on:
		return "enabled"
	}
	return "disabled"
}
