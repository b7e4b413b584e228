package config

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/goccy/go-yaml/ast"

	"github.com/driftledger/driftledger/internal/base/memo"
)

const maxValueDepth = 32

// Value is any YAML value, kept as JSON. The zero value is null.
type Value string

// JSON gives the value as JSON.
func (v Value) JSON() string { return cmp.Or(string(v), "null") }

// Replace replaces text in its strings, by pairs of old and new. An old one must be a capture, which no other JSON can match.
func (v Value) Replace(pairs ...string) Value {
	escaped := make([]string, len(pairs))
	for i, text := range pairs {
		quoted := appendQuoted(nil, text)
		escaped[i] = string(quoted[1 : len(quoted)-1])
	}
	return Value(strings.NewReplacer(escaped...).Replace(string(v)))
}

// plainNumber matches the numbers that read back as they were typed. The others stay
// text, like the account 012345670123 and the version 1.10, which Terraform converts if it must.
var plainNumber = memo.Pattern(`^-?(0|[1-9]\d*)(\.\d*[1-9])?$`)

func (d *decoder) appendJSON(text []byte, written ast.Node, path string, depth int) []byte {
	if written == nil || !d.afford(written) {
		return append(text, "null"...)
	}
	if depth > maxValueDepth {
		d.wrong.add(d.lines[path], "%s nests deeper than the limit of %d", printable(path), maxValueDepth)
		return text
	}
	switch node := d.resolve(written).(type) {
	case nil:
		return append(text, "null"...)
	case *ast.MappingNode:
		text = append(text, '{')
		for i, e := range d.entries(node, path) {
			text = append(appendQuoted(separate(text, i), e.key), ':')
			text = d.appendJSON(text, e.value, path, depth+1)
		}
		return append(text, '}')
	case *ast.SequenceNode:
		text = append(text, '[')
		for i, item := range node.Values {
			text = d.appendJSON(separate(text, i), item, path, depth+1)
		}
		return append(text, ']')
	case *ast.BoolNode:
		return strconv.AppendBool(text, node.Value)
	case *ast.StringNode:
		d.afford(node) // an alias costs what it stands for
		return appendQuoted(text, node.Value)
	default:
		typed, _ := scalar(node)
		if plainNumber().MatchString(typed) {
			return append(text, typed...)
		}
		return appendQuoted(text, typed)
	}
}

func separate(text []byte, place int) []byte {
	if place == 0 {
		return text
	}
	return append(text, ',')
}

func appendQuoted(text []byte, s string) []byte {
	text, _ = jsontext.AppendQuote(text, s) // it replaces what is not UTF-8, and only then reports it
	return text
}
