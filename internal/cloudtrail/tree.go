package cloudtrail

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// usualSize is CloudTrail's own limit on an event. Memory is reused up to it.
const usualSize = 256 << 10

// treeBuilder parses JSON into nodes, which are valid until it is reset.
type treeBuilder struct {
	decoder decoder
	// open holds the members read so far of each value that is being read, so that each list is allocated once.
	open []node
	// closed holds the lists that have been read. The next record reuses it.
	closed []node
}

// usualNodes is more than most records have.
const usualNodes = 256

func (t *treeBuilder) reset() {
	t.decoder.start("")
	clear(t.closed)
	t.closed = t.closed[:0]
}

// closeList moves the open members from first on to a list of their own.
func (t *treeBuilder) closeList(first int) (list []node) {
	members, start := t.open[first:], len(t.closed)
	if start+len(members) <= usualNodes {
		t.closed = append(slices.Grow(t.closed, usualNodes-start), members...)
		list = slices.Clip(t.closed[start:])
	} else {
		list = slices.Clone(members)
	}
	t.open = slices.Delete(t.open, first, len(t.open))
	return list
}

// parse reads a record or its envelope, and says what is wrong with any other text.
func (t *treeBuilder) parse(text string) (node, error) {
	if len(text) > MaxSize {
		return node{}, ErrTooLarge
	}
	root, err := t.whole(text, MaxDepth)
	if err != nil && !errors.Is(err, ErrTooDeep) && !errors.Is(err, errSyntax) {
		_, err = explain(text)
	}
	return root, err
}

// try reads a text if it is exactly one value that nests no deeper than levels.
func (t *treeBuilder) try(text string, levels int) (node, bool) {
	root, err := t.whole(text, levels)
	return root, err == nil
}

// whole reads a text that is exactly one value. Its error may quote the text.
func (t *treeBuilder) whole(text string, levels int) (node, error) {
	t.decoder.start(text)
	root, err := t.value(levels)
	if err == nil && strings.TrimSpace(text[t.decoder.offset():]) != "" {
		err = fmt.Errorf("%w: more text follows the value", errSyntax)
	}
	return root, err
}

// value reads the next value, which may nest so many levels deep.
func (t *treeBuilder) value(levels int) (n node, err error) {
	d := &t.decoder
	n.kind = d.PeekKind()
	if n.kind != '{' && n.kind != '[' {
		n.text, err = d.raw()
		if n.kind == '"' {
			n.text = unquote(n.text)
		}
		return n, err
	}
	if levels == 0 {
		return n, ErrTooDeep
	}
	first := len(t.open)
	_, err = d.ReadToken()
	for err == nil && d.PeekKind() != '}' && d.PeekKind() != ']' {
		var (
			name string
			kid  node
		)
		if n.kind == '{' {
			name, err = d.raw()
		}
		if err == nil {
			kid, err = t.value(levels - 1)
		}
		kid.name = unquote(name)
		t.open = append(t.open, kid)
	}
	n.kids = t.closeList(first)
	if err == nil {
		_, err = d.ReadToken()
	}
	return n, err
}
