package edit

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/redact"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// edit gives the edit that a field makes. One that has no argument keeps the API's name, under a prefix.
func (f *flattener) edit(fl field, prefix string) Edit {
	a := fl.argument
	e := Edit{Setting: a.Name + fl.rest, Op: cmp.Or(fl.op, Set), Value: fl.value, Input: prefixed(prefix, fl.name)}
	_, key, keyed := strings.Cut(fl.name, "[")
	switch {
	case a.Name == "":
		e.Setting = f.unmapped(fl.name, prefix)
		if f.collides(e.Setting) {
			return e
		}
	case a.Sensitive || a.WriteOnly:
		e.Value = ""
		return e
	case a.Form != catalog.Block && strings.HasPrefix(fl.rest, "."): // only a piece of the argument's value
		e.Setting, e.Value, e.All = a.Name, "", true
		return e
	}
	switch {
	case e.Op != Set:
		e.Result = after(e.Op, setting.Present)
	case fl.blank && a.Form != catalog.Number && a.Form != catalog.Bool:
		e.Result = setting.Absent
	case keyed && (a.Name == "" || fl.rest != ""):
		if fl.text != "" {
			e.Result = setting.OfEntry(strings.TrimSuffix(key, "]"), fl.text)
		}
	case a.Name == "" || fl.rest != "":
		e.Result = fl.result(catalog.Argument{Name: e.Setting, Form: fl.form()})
	default:
		e.Result = fl.result(a)
	}
	if text, ok := e.Result.Text(); ok {
		e.Value = text
	}
	if f.pending {
		e.Result = setting.Unknown
	}
	if a.Name != "" {
		e.Old = f.old(e.Setting)
	}
	return e
}

// unmapped names a field that has no argument.
func (f *flattener) unmapped(field, prefix string) string {
	name := catalog.UsualName(f.Call.Prefix, field)
	if base, key, keyed := strings.Cut(field, "["); keyed && name == field {
		name = catalog.UsualName(f.Call.Prefix, base) + "[" + key
	}
	return prefixed(prefix, name)
}

// prefixed puts a name under a facet, unless it mentions the facet already.
func prefixed(prefix, name string) string {
	if prefix != "" && !strings.Contains(name, prefix) {
		return prefix + "." + name
	}
	return name
}

// collides reports whether a name from the API happens to be that of an argument of the holder,
// as the description of a child that no state holds is. Its value says nothing of that argument.
func (f *flattener) collides(name string) bool {
	name, _, _ = strings.Cut(name, "[")
	_, ok := catalog.TerraformArgument(f.typ, name)
	return ok && f.Holder != nil
}

// form is that of a field with no argument. Whether the order of its list matters is not known, so it counts.
func (fl field) form() catalog.Form {
	if fl.elements != nil {
		return catalog.List
	}
	return catalog.String
}

// result gives a field's value as a state would have it in an argument.
func (fl field) result(a catalog.Argument) setting.Value {
	switch {
	case a.Form == catalog.Map:
		return fl.entries
	case listOfValues(a) && fl.text != "": // as a few query APIs join them
		return ofElements(a, strings.Split(strings.ReplaceAll(fl.text, ", ", ","), ","))
	case listOfValues(a) && fl.plainList:
		return ofElements(a, fl.elements)
	case fl.text == "":
	case a.Form == catalog.String:
		return setting.OfString(a.Name, fl.text)
	case a.Form == catalog.Bool:
		if on, ok := switches[strings.ToLower(fl.text)]; ok {
			return setting.Of(strconv.FormatBool(on))
		}
	case a.Form == catalog.Number:
		if number := gjson.Parse(fl.text); number.Type == gjson.Number && gjson.Valid(fl.text) {
			return setting.Of(number.String())
		}
	}
	return setting.Unknown
}

// switches are the words by which APIs give what Terraform has as a boolean.
var switches = map[string]bool{"true": true, "enabled": true, "false": false, "disabled": false, "suspended": false}

func ofElements(a catalog.Argument, elements []string) setting.Value {
	if slices.ContainsFunc(elements, func(e string) bool { return redact.Hidden(e) || setting.OfString(a.Name, e) == setting.Unknown }) {
		return setting.Unknown
	}
	if a.Form == catalog.Set {
		return setting.OfSet(elements)
	}
	return setting.OfList(elements)
}

// ofEntries gives the value of a whole map.
func ofEntries(name string, entries object) setting.Value {
	values := setting.Values{}
	for _, m := range entries {
		text := m.value.String()
		if !m.value.Exists() || m.value.Type == gjson.JSON || redact.Hidden(text) || setting.OfString(name, m.key) == setting.Unknown {
			return setting.Unknown
		}
		values[setting.Key(name, m.key)] = setting.OfEntry(m.key, text)
	}
	return values.Digest(name)
}

// Deferred reports whether the change waits for a maintenance window, until which plans do not show it.
func (in Input) Deferred() bool { return len(in.pendingValues()) > 0 }

// Defers reports whether the response lists an edit among those that wait for the maintenance window. The call's other edits
// may take effect at once. So does a new password, an edit with no Value, although the response lists it as pending.
func (in Input) Defers(e Edit) bool {
	return e.Input != "" && e.Value != "" &&
		slices.ContainsFunc(in.pendingValues(), func(m member) bool { return strings.HasSuffix(snake(m.key), e.Input) })
}

// pendingValues gives what the response says is to be changed in the next maintenance window.
func (in Input) pendingValues() object {
	if !strings.Contains(cloudtrail.View(in.Record.Response).Raw, "endingModifiedValues") || get(body(in.Record.Request, "Request"), "applyImmediately").Bool() {
		return nil
	}
	response := body(in.Record.Response, "Response")
	pending := open(get(response, "pendingModifiedValues"))
	for _, m := range open(response) {
		pending = pending.with(get(m.value, "pendingModifiedValues"))
	}
	return pending
}

// held gives what the state held for a setting before the call.
func (c *call) held(path string) setting.Value {
	if c.Holder == nil || c.Later {
		return setting.Unknown
	}
	return c.Holder.Value(path)
}

// unset reports whether a value is one that an argument has when nobody has set it.
func unset(a catalog.Argument, v setting.Value) bool {
	text, _ := v.Text()
	on, isSwitch := switches[strings.ToLower(text)]
	return v == setting.Absent || v == setting.Unset(a) || text == "0" || isSwitch && !on
}
