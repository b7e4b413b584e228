package input

import (
	"errors"
	"io"
	"strings"
)

// ErrTooDeep means that JSON nests deeper than its limit. The caller says which limit that is.
var ErrTooDeep = errors.New("the JSON nests too deep")

// LimitNesting passes JSON on, and fails with ErrTooDeep once more than limit objects and arrays are open.
// It stands in front of a decoder, whose own limit cannot be set.
func LimitNesting(in io.Reader, limit int) io.Reader { return &nesting{in: in, limit: limit} }

// TooDeep reports whether a JSON value, or the start of one, nests deeper than limit.
func TooDeep(json string, limit int) bool {
	if strings.Count(json, "{")+strings.Count(json, "[") <= limit {
		return false
	}
	n := nesting{limit: limit}
	return n.exceeded([]byte(json))
}

type nesting struct {
	in              io.Reader
	depth, limit    int
	quoted, escaped bool
}

func (n *nesting) Read(p []byte) (int, error) {
	size, err := n.in.Read(p)
	if n.exceeded(p[:size]) {
		return 0, ErrTooDeep
	}
	return size, err
}

// exceeded follows the next part of the text. Once it has reported true it always does.
func (n *nesting) exceeded(text []byte) bool {
	for _, b := range text {
		switch {
		case n.depth > n.limit:
			return true
		case n.escaped:
			n.escaped = false
		case b == '"':
			n.quoted = !n.quoted
		case n.quoted:
			n.escaped = b == '\\'
		case b == '}' || b == ']':
			n.depth--
		case b == '{' || b == '[':
			n.depth++
		}
	}
	return n.depth > n.limit
}
