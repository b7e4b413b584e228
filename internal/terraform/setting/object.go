package setting

import (
	"slices"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/redact"
)

// object is an instance or one of its blocks, from which a part is read.
type object struct {
	members []member // those that are not empty
	prefix  string   // of its members' paths
	hidden  []string
}

type member struct {
	name  string
	value gjson.Result
}

func newObject(value gjson.Result, prefix string, hidden []string) object {
	found := make([]member, 0, 32) // on the stack, so that the object takes only what it needs
	for name, inner := range value.ForEach {
		if !empty(inner) {
			found = append(found, member{name.Str, inner})
		}
	}
	return object{members: append([]member(nil), found...), prefix: prefix, hidden: hidden}
}

// hides reports whether any of some members is hidden, or has something hidden inside.
func (o object) hides(names ...string) bool {
	for _, hidden := range o.hidden {
		if slices.ContainsFunc(names, func(name string) bool { return Under(hidden, o.prefix+name) }) {
			return true
		}
	}
	return false
}

// raw gives a member even if it is hidden.
func (o object) raw(name string) gjson.Result {
	for i := range o.members {
		if o.members[i].name == name {
			return o.members[i].value
		}
	}
	return gjson.Result{}
}

// text gives the first of some members that is neither empty nor hidden.
func (o object) text(names ...string) string {
	for _, name := range names {
		if value := o.raw(name); value.Exists() && !o.hides(name) {
			return value.String()
		}
	}
	return ""
}

// texts gives the elements of a list, or a lone value as its only element. A hidden list has none.
func (o object) texts(name string) []string {
	if o.hides(name) {
		return nil
	}
	var texts []string
	for _, element := range o.raw(name).Array() {
		texts = append(texts, element.String())
	}
	return texts
}

// blocks gives the blocks of one name. It reports false if the list itself is hidden.
func (o object) blocks(name string) ([]object, bool) {
	if slices.Contains(o.hidden, o.prefix+name) {
		return nil, false
	}
	var blocks []object
	for _, block := range o.raw(name).Array() {
		blocks = append(blocks, newObject(block, o.prefix+name+".", o.hidden))
	}
	return blocks, true
}

// unless gives a value, or Unknown if it was made from a member that is hidden.
func (o object) unless(value Value, names ...string) Value {
	if o.hides(names...) {
		return Unknown
	}
	return value
}

// members is where the parts of one attribute are put.
type members struct {
	values    Values
	attribute string
}

// put lists a part. With no key, there is no telling which parts there are beside those listed.
func (m members) put(key string, value Value) {
	if key == "" || redact.Hidden(key) || redact.ReadName(key).Secret {
		m.values[m.attribute] = Unknown
		return
	}
	path := Key(m.attribute, key)
	if earlier, listed := m.values[path]; listed && earlier != value || value == Absent {
		value = Unknown
	}
	m.values[path] = value
}

// incomplete notes that there may be parts beside those listed.
func (m members) incomplete() { m.put("", Unknown) }

func (m members) putEntries(entries gjson.Result) {
	for key, entry := range entries.ForEach {
		switch entry.Type {
		case gjson.Null:
		case gjson.JSON:
			m.put(key.Str, Unknown)
		default:
			m.put(key.Str, OfEntry(key.Str, entry.String()))
		}
	}
}
