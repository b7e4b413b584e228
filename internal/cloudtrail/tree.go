package cloudtrail

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	// usualSize is CloudTrail's own limit on an event. Memory is reused up to it.
	usualSize = 256 << 10
	// slabNodes is how many nodes are allocated at once: enough for nearly any record.
	slabNodes = 512
)

// treeBuilder parses JSON into nodes, which are valid until it is reset.
type treeBuilder struct {
	decoder decoder
	pending []node // the values still open, each followed by its children so far
	slab    []node // holds the children of values that have closed
}

func (t *treeBuilder) reset() {
	t.decoder.start("")
	t.slab = t.slab[:0]
	if cap(t.pending) > slabNodes {
		t.pending = nil
	}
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
	t.pending = t.pending[:0]
	if len(text) > usualSize { // growing a list of a million values step by step would take several times its size
		t.pending = slices.Grow(t.pending, strings.Count(text, ",")+MaxDepth)
	}
	if err := t.value("", levels); err != nil {
		return node{}, err
	}
	if strings.TrimSpace(text[t.decoder.offset():]) != "" {
		return node{}, fmt.Errorf("%w: more text follows the value", errSyntax)
	}
	return t.pending[0], nil
}

// value adds the next value to the pending nodes.
func (t *treeBuilder) value(name string, levels int) error {
	kind := t.decoder.PeekKind()
	if kind == '{' || kind == '[' {
		return t.container(name, kind, levels)
	}
	text, err := t.decoder.raw()
	if kind == '"' {
		text = unquote(text)
	}
	t.pending = append(t.pending, node{name: name, text: text, kind: kind})
	return err
}

func (t *treeBuilder) container(name string, kind jsontext.Kind, levels int) error {
	if levels == 0 {
		return ErrTooDeep
	}
	d, self := &t.decoder, len(t.pending)
	t.pending = append(t.pending, node{name: name, kind: kind})
	_, err := d.ReadToken()
	for err == nil && d.PeekKind() != '}' && d.PeekKind() != ']' {
		var member string
		if kind == '{' {
			member, err = d.raw()
		}
		if err == nil {
			err = t.value(unquote(member), levels-1)
		}
	}
	if err != nil {
		return err
	}
	kids := t.takeFrom(self + 1)
	t.pending[self].kids = kids
	_, err = d.ReadToken()
	return err
}

// takeFrom removes the last of the pending nodes, and gives them a lasting place.
func (t *treeBuilder) takeFrom(first int) []node {
	kids := t.pending[first:]
	t.pending = t.pending[:first]
	switch {
	case len(kids) > max(cap(t.pending)/2, slabNodes): // a list that fills most of their memory keeps it
		t.pending = slices.Clone(t.pending)
		return kids
	case len(kids) > slabNodes/4:
		return slices.Clone(kids)
	case len(kids) > cap(t.slab)-len(t.slab):
		t.slab = make([]node, 0, slabNodes)
	}
	t.slab = append(t.slab, kids...)
	return t.slab[len(t.slab)-len(kids):]
}
