package state

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// maxNames bounds the table of shared names, which a file could otherwise fill with its map keys.
const maxNames = 1 << 14

var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// parser walks a document. Its first error sticks, and makes every later step do nothing.
type parser struct {
	dec     *jsontext.Decoder
	inner   jsontext.Decoder // reads the attributes of one instance
	err     error
	state   State
	names   map[string]string // one copy of each name and path
	path    []byte            // of the attribute being read
	found   []Attribute       // of the instance being read
	earlier []Attribute       // of the one before it
}

func (p *parser) peek() jsontext.Kind {
	if p.err != nil {
		return 0
	}
	kind := p.dec.PeekKind()
	if kind == 0 {
		_, p.err = p.dec.ReadToken()
	}
	return kind
}

func (p *parser) token() {
	if p.err == nil {
		_, p.err = p.dec.ReadToken()
	}
}

func (p *parser) skip() {
	if p.err == nil {
		p.err = p.dec.SkipValue()
	}
}

// raw gives a copy of the JSON of any value.
func (p *parser) raw() []byte {
	if p.err != nil {
		return nil
	}
	value, err := p.dec.ReadValue()
	p.err = err
	return value.Clone()
}

// open enters an object or an array. It takes null for an empty one, and then reports false.
func (p *parser) open(want jsontext.Kind, what string) bool {
	kind := p.peek()
	p.token()
	if p.err == nil && kind != want && kind != 'n' {
		p.err = fmt.Errorf("%w: expected %s at byte %d", ErrNotState, what, p.dec.InputOffset())
	}
	return p.err == nil && kind == want
}

// object calls each for every member. Each must read or skip the value.
func (p *parser) object(each func(name string)) {
	p.members(func(name []byte) { each(p.intern(name)) })
}

// members is object with names that are valid only until the next read.
func (p *parser) members(each func(name []byte)) {
	if !p.open('{', "an object") {
		return
	}
	for p.peek() != '}' && p.err == nil {
		each(p.scalar())
	}
	p.token()
}

// member reads one member of an object, and skips the others.
func (p *parser) member(want string, read func()) {
	p.object(func(name string) {
		if name == want {
			read()
		} else {
			p.skip()
		}
	})
}

// array calls each for every element. Each must read or skip it.
func (p *parser) array(each func()) {
	if !p.open('[', "a list") {
		return
	}
	for p.peek() != ']' && p.err == nil {
		each()
	}
	p.token()
}

// scalar gives the text of a string, number or boolean, valid until the next read. It skips anything else.
func (p *parser) scalar() []byte {
	kind := p.peek()
	if kind == '{' || kind == '[' || kind == 'n' || p.err != nil {
		p.skip()
		return nil
	}
	raw, err := p.dec.ReadValue()
	p.err = err
	if err != nil || kind != '"' {
		return raw
	}
	if bytes.IndexByte(raw, '\\') < 0 {
		return raw[1 : len(raw)-1]
	}
	text, err := jsontext.AppendUnquote(nil, raw)
	if err != nil {
		return nil // not Unicode, so no name of anything
	}
	return text
}

func (p *parser) text() string { return string(p.scalar()) }

func (p *parser) integer() int64 {
	text := p.text()
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil && text != "" && p.err == nil {
		p.err = fmt.Errorf("%w: expected a whole number at byte %d", ErrNotState, p.dec.InputOffset())
	}
	return n
}

func (p *parser) intern(name []byte) string {
	s, ok := p.names[string(name)]
	if !ok {
		s = string(name)
		if len(p.names) < maxNames {
			p.names[s] = s
		}
	}
	return s
}

// end checks that nothing follows the document, such as a second state that would go unread.
func (p *parser) end() {
	if p.err != nil {
		return
	}
	offset := p.dec.InputOffset()
	switch _, err := p.dec.ReadToken(); {
	case err == nil:
		p.err = fmt.Errorf("%w: more JSON follows byte %d", ErrNotState, offset)
	case !errors.Is(err, io.EOF):
		p.err = err
	}
}
