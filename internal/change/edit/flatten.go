package edit

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/redact"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// field is one setting of a request.
type field struct {
	name     string   // dotted snake case, ending in a key for one entry of a list of pairs
	value    string   // empty if hidden, or a document
	op       Op       // Add or Remove for an entry of a list such as addSubnetIds
	elements []string // what tells apart the elements of a list
	gist     string   // what a document or a list of blocks holds, in words
	blank    bool     // given as empty

	// These are set only where the record has the whole value.
	text      string        // a plain value or a document
	plainList bool          // elements are all that the list holds
	entries   setting.Value // of a map

	argument catalog.Argument // the one that it is or lies in, once resolved
	rest     string           // its name below that argument
}

func (fl field) mapped() bool { return fl.argument.Name != "" }

// maxDepth is how deep blocks are taken apart. A deeper one is one setting.
const maxDepth = 5

// flattener lists the settings of a request.
type flattener struct {
	*call
	instance
	pending bool // the call's values are not yet in force
	fields  []field
	selves  []string // what the request calls the target: "dbinstance" for dBInstanceIdentifier
}

// flatten leaves out the target's own identifiers, tags and noise.
func (c *call) flatten() *flattener {
	f := &flattener{call: c, instance: c.instance(), pending: c.Deferred()}
	f.fields = make([]field, 0, len(c.Request.object))
	f.object("", c.Request.object, 0)
	if len(f.fields) > 1 {
		f.fields = slices.DeleteFunc(f.fields, func(fl field) bool { return fl.name == redeploy })
	}
	return f
}

func (f *flattener) object(path string, o object, depth int) {
	if key, value := o.get("attributeName"), o.get("attributeValue"); depth == 0 && key.Exists() && value.Exists() {
		f.selves = append(f.selves, "topic", "subscription") // SNS sets one attribute a call
		f.value(snake(key.Str), value, 1)
		return
	}
	if key, value := o.get("attribute"), o.get("value"); depth == 0 && key.Type == gjson.String && value.Exists() {
		// EC2 takes an attribute under its own name, or as such a pair.
		o = slices.DeleteFunc(slices.Clone(o), func(m member) bool { return oneOf(m.key, []string{"attribute", "value"}) })
		o = append(o, member{key.Str, value})
	}
	for _, m := range o {
		name, value := snake(m.key), m.value
		switch {
		case noise(name, depth) || name == "tag" && value.Type == gjson.Number:
		case name == redeploy && !value.Bool():
		case f.Call.Prefix == "s3" && depth == 0 && value.Raw == `""`: // the "?versioning" of the URL
		case value.Type == gjson.String && (depth == 0 && !freeText(name) || identifier(name)) && f.isOwn(value.Str) && !f.refersOut(dotted(path, name)):
			if f.isTarget(value.Str) {
				f.selves = append(f.selves, squash(stem(name)))
			}
		case depth == 0 && value.IsObject() && (name == "attributes" || strings.HasSuffix(name, "_attributes")):
			f.object("", open(value), 1)
		case name == redeploy:
			f.fields = append(f.fields, field{name: name, value: value.String()})
		case path == "":
			f.value(name, value, depth)
		case name == "value" && len(o) == 1: // EC2's {"value": true}
			f.value(path, value, depth)
		case value.Raw == "{}" && len(o) == 1: // a choice: {"block": {}}
			f.fields = append(f.fields, field{name: path, value: name})
		default:
			f.value(path+"."+name, value, depth)
		}
	}
}

func dotted(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}

func (f *flattener) value(name string, r gjson.Result, depth int) {
	switch {
	case r.Type == gjson.Null:
	case opaque(name) || r.Type == gjson.String && redact.Hidden(r.Str):
		f.fields = append(f.fields, field{name: name})
	case r.Type == gjson.JSON && f.isMap(name):
		f.entries(name, r)
	case r.Raw == "{}":
	case r.IsArray():
		f.list(name, items(r), depth)
	case r.IsObject():
		f.block(name, r, depth)
	case r.Type == gjson.String && document(r.Str):
		f.fields = append(f.fields, field{name: name, gist: f.policy(r), text: r.Str})
	default:
		if _, op := delta(name); op != Set && r.Type == gjson.String {
			f.list(name, []gjson.Result{r}, depth)
			return
		}
		f.fields = append(f.fields, field{name: name, value: r.String(), text: r.String(), blank: r.Raw == `""`})
	}
}

func (f *flattener) isMap(name string) bool {
	a, rest, _ := f.argument(name)
	return a.Form == catalog.Map && rest == ""
}

// entries reads an object or a list of pairs that gives a map its whole value.
func (f *flattener) entries(name string, r gjson.Result) {
	entries := open(r)
	if r.IsArray() {
		for _, e := range r.Array() {
			key, value, _ := pair(e)
			entries = append(entries, member{key, value})
		}
	}
	a, _, _ := f.argument(name)
	f.fields = append(f.fields, field{name: name, entries: ofEntries(a.Name, entries), blank: len(entries) == 0})
}

// block reads an object, which may stand for a list or a policy.
func (f *flattener) block(name string, r gjson.Result, depth int) {
	switch o := open(r); {
	case o.get("items").IsArray():
		f.list(name, items(r), depth)
	case o.get("Statement").Exists():
		fl := field{name: name, gist: f.policy(r)}
		if !redact.Hidden(r.Raw) {
			fl.text = r.Raw
		}
		f.fields = append(f.fields, fl)
	case depth >= maxDepth:
		f.fields = append(f.fields, field{name: name})
	case o.get("tag").Type == gjson.Number: // the one element of an EC2 list
		f.list(name, []gjson.Result{r}, depth)
	default:
		f.object(name, o, depth+1)
	}
}
