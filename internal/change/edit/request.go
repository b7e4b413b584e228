package edit

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/base/input"
	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/cloudtrail"
)

// Request is a record's parameters.
type Request struct {
	object
	logged bool // the record holds them, even if there are none
}

// ReadRequest reads the top level of a record's request, without the items that the response refuses.
// It sorts the keys at every depth, so that all copies of a record are described alike.
func ReadRequest(r *cloudtrail.Record) *Request {
	value := body(sortKeys(effect.Applied(r)), "Request")
	return &Request{object: slices.Clone(open(value)), logged: value.IsObject()}
}

var keySorting = json.JoinOptions(
	jsontext.ReorderRawObjects(true), jsontext.PreserveRawStrings(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true),
)

// sortKeys gives what is not JSON as it is.
func sortKeys(raw []byte) []byte {
	sorted, err := jsontext.AppendFormat(nil, raw, keySorting)
	if err != nil {
		return raw
	}
	return sorted
}

// body parses a request or response, without the envelope that newer EC2 calls put around it.
func body(raw []byte, envelope string) gjson.Result {
	r := cloudtrail.View(raw)
	if first, _, _ := strings.Cut(strings.TrimLeft(r.Raw, "{\" \t\r\n"), `"`); strings.HasSuffix(first, envelope) {
		if o := open(r); len(o) == 1 && o[0].value.IsObject() {
			return o[0].value
		}
	}
	return r
}

// get is short for input.Member, which nearly every family calls.
func get(r gjson.Result, names ...string) gjson.Result { return input.Member(r, names...) }

func oneOf(key string, names []string) bool { return input.IndexOfName(key, names) >= 0 }

// object holds the members of a value that is asked for several, so that its text is read once.
type object []member

type member struct {
	key   string
	value gjson.Result
}

// open gives no members for what is not an object. It is small enough to inline, which keeps a few on the stack.
func open(r gjson.Result) object { return make(object, 0, 8).with(r) }

func (o object) with(r gjson.Result) object {
	if r.IsObject() {
		r.ForEach(func(key, value gjson.Result) bool {
			o = append(o, member{key.Str, value})
			return true
		})
	}
	return o
}

// get is the function of that name, for an opened object.
func (o object) get(names ...string) (found gjson.Result) {
	for m := 0; m < len(o) && len(names) > 0; m++ {
		if i := input.IndexOfName(o[m].key, names); i >= 0 {
			found, names = o[m].value, names[:i]
		}
	}
	return found
}

// items gives a list's elements, whether it is an array, EC2's {"items": […]}, or one element on its
// own, as lists that were XML are logged.
func items(r gjson.Result) []gjson.Result {
	if inner := get(r, "items", "item", "member"); inner.Exists() {
		r = inner
	}
	if r.Raw == "{}" {
		return nil
	}
	return r.Array()
}

func texts(r gjson.Result) []string {
	var out []string
	for _, item := range items(r) {
		out = append(out, item.String())
	}
	return out
}
