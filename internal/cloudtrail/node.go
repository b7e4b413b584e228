package cloudtrail

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// node is a JSON value that redaction can edit in place. Its strings share the memory of the text that was parsed.
type node struct {
	name string // of the member, if the parent is an object
	text string // a string's content, or the spelling of any other scalar
	kids []node
	kind jsontext.Kind
}

// absent is the member that an object lacks. Having no kind, it is never edited.
var absent node

// get finds an object's member. Of several with one name the last counts, as it does for jq.
func (n *node) get(name string) *node {
	for i := len(n.kids) - 1; i >= 0; i-- {
		if kid := &n.kids[i]; kid.name == name {
			return kid
		}
	}
	return &absent
}

// field spells a string or a number, up to the limit on a field. The result still shares that memory.
func (n *node) field() string {
	if n.kind != '"' && n.kind != '0' {
		return ""
	}
	return clip(n.text, maxField)
}

// string is field in memory of its own.
func (n *node) string() string { return strings.Clone(n.field()) }

// append spells the value as json.Marshal would, so that it survives a round trip unchanged.
func (n *node) append(out []byte) []byte {
	switch n.kind {
	case '"':
		return appendQuoted(out, n.text)
	case '[':
		out = append(out, '[')
		for i := range n.kids {
			out = append(n.kids[i].append(out), ',')
		}
		return closeWith(out, ']')
	case '{':
		n.dropRepeats()
		out = append(out, '{')
		for i := range n.kids {
			out = append(appendQuoted(out, n.kids[i].name), ':')
			out = append(n.kids[i].append(out), ',')
		}
		return closeWith(out, '}')
	}
	return append(out, n.text...)
}

// dropRepeats leaves an object with the last member of each name.
func (n *node) dropRepeats() {
	const few = 32 // up to here, comparing every pair is quicker than a map
	repeats := len(n.kids) > few
	for i := 0; i < len(n.kids)-1 && !repeats; i++ {
		repeats = n.get(n.kids[i].name) != &n.kids[i]
	}
	if !repeats {
		return
	}
	left := make(map[string]int, len(n.kids))
	for _, kid := range n.kids {
		left[kid.name]++
	}
	n.kids = slices.DeleteFunc(n.kids, func(kid node) bool {
		left[kid.name]--
		return left[kid.name] > 0
	})
}

// closeWith ends a list in which a comma follows every item.
func closeWith(out []byte, bracket byte) []byte {
	return append(bytes.TrimSuffix(out, []byte(",")), bracket)
}

func verbatim(text string) bool {
	return strings.IndexByte(text, '\\') < 0 && utf8.ValidString(text)
}

// unquote gives the content of a sound JSON string, and nothing for any other value.
func unquote(raw string) string {
	if len(raw) < 2 || raw[0] != '"' {
		return ""
	}
	if verbatim(raw) {
		return raw[1 : len(raw)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, raw) // only reports the invalid UTF-8 that it replaced
	return asString(text)
}

func appendQuoted(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(out, text) // as in unquote
	return out
}

// clip shortens text to at most size bytes, between characters.
func clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size]
}
