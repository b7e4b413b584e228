package state

import (
	"bytes"
	"maps"
	"slices"
	"strconv"
	"strings"
)

const (
	maxValue  = 2048 // the longest ARN
	maxBlocks = 2    // how deep in nested blocks attributes are kept
)

// Attribute is one plain value of an instance.
type Attribute struct {
	// Path is dotted and has no list indexes, so the elements of a list share one:
	// "name", "tags.team", "ingress.from_port". A top-level list has its length under "ingress.#".
	Path  string
	Value string
	// Literal reports that it is a number or a boolean.
	Literal bool
}

// Get gives the first value at a path, or "".
func (in *Instance) Get(path string) string {
	for _, a := range in.Attributes {
		if a.Path == path {
			return a.Value
		}
	}
	return ""
}

func isTags(name string) bool { return name == "tags" || name == "tags_all" }

// attributes reads an instance's object of attributes, and gives its plain values and its JSON.
func (p *parser) attributes() ([]Attribute, string) {
	if p.peek() != '{' {
		p.open('{', "an object") // passes null, and refuses anything else
		return nil, ""
	}
	object, err := p.dec.ReadValue()
	if err != nil {
		p.err = err
		return nil, ""
	}
	outer := p.dec
	defer func() { p.dec = outer }()
	p.dec = &p.inner
	p.dec.Reset(bytes.NewBuffer(object), lenient...)
	p.earlier, p.found, p.path = p.found, p.earlier[:0], p.path[:0]
	p.block(0)
	return slices.Clone(p.found), string(object)
}

func (p *parser) block(depth int) {
	start := len(p.path)
	p.members(func(name []byte) {
		p.path = append(p.path[:start], name...)
		end := len(p.path)
		switch kind := p.peek(); {
		case kind == '[':
			p.list(depth)
		case kind == '{' && depth == 0 && isTags(string(p.path)):
			p.members(func(key []byte) {
				p.path = append(append(p.path[:end], '.'), key...)
				p.value()
			})
		default:
			p.value()
		}
	})
}

func (p *parser) list(depth int) {
	end, length := len(p.path), 0
	p.array(func() {
		length++
		p.path = p.path[:end]
		if p.peek() == '{' && depth < maxBlocks {
			p.path = append(p.path, '.')
			p.block(depth + 1)
		} else {
			p.value()
		}
	})
	if depth == 0 {
		p.path = append(p.path[:end], ".#"...)
		p.keep(strconv.AppendInt(make([]byte, 0, 20), int64(length), 10), true)
	}
}

func (p *parser) value() {
	literal := p.peek() != '"'
	if text := p.scalar(); plain(text) {
		p.keep(text, literal)
	}
}

// keep adds a value at the current path. Neighbours in a state are mostly of one type and much alike,
// so it shares the strings of the attribute that had this place in the instance before.
func (p *parser) keep(value []byte, literal bool) {
	var a Attribute
	if place := len(p.found); place < len(p.earlier) {
		a = p.earlier[place]
	}
	if a.Path != string(p.path) {
		a.Path = p.intern(p.path)
	}
	a.Literal = literal
	switch {
	case a.Value == string(value):
	case literal:
		a.Value = p.intern(value)
	default:
		a.Value = string(value)
	}
	p.found = append(p.found, a)
}

// plain reports whether a value is worth keeping: it is not empty, long or a JSON document.
func plain[T string | []byte](value T) bool {
	return len(value) > 0 && len(value) <= maxValue && value[0] != '{'
}

// flatAttributes reads the attributes of state v3, where all are strings under keys like "ingress.2541.to_port".
func (p *parser) flatAttributes() []Attribute {
	var found []Attribute
	p.object(func(key string) {
		value := p.text()
		if path, ok := unflatten(key); ok && plain(value) {
			found = append(found, Attribute{path, value, value == "true" || value == "false" || len(value) < 10 && isIndex(value)})
		}
	})
	return found
}

// unflatten takes the indexes out of a flat key, in which names and indexes alternate unless it is a map's.
func unflatten(key string) (string, bool) {
	name, rest, nested := strings.Cut(key, ".")
	if !nested || isTags(name) || rest == "#" {
		return key, rest != "%" && (rest != "#" || !isTags(name))
	}
	steps := strings.Split(key, ".")
	var names []string
	for i, step := range steps {
		if i%2 == 0 {
			names = append(names, step)
		} else if !isIndex(step) {
			return "", false
		}
	}
	return strings.Join(names, "."), len(names) <= maxBlocks+1
}

func isIndex(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

// mark records the sensitive paths, and takes them out of the Attributes.
func (in *Instance) mark(sensitive map[string]bool) {
	if len(sensitive) > 0 {
		in.Sensitive = slices.Sorted(maps.Keys(sensitive))
		in.Attributes = conceal(in.Attributes, sensitive)
	}
}

// conceal drops the attributes at or under any sensitive path.
func conceal(attributes []Attribute, sensitive map[string]bool) []Attribute {
	return slices.DeleteFunc(attributes, func(a Attribute) bool {
		// Terraform marks a tag under tags, but not the provider's copy of it.
		if key, ok := strings.CutPrefix(a.Path, "tags_all."); ok && (sensitive["tags"] || sensitive["tags."+key]) {
			return true
		}
		for i := range len(a.Path) {
			if a.Path[i] == '.' && sensitive[a.Path[:i]] {
				return true
			}
		}
		return sensitive[a.Path] || sensitive[""]
	})
}
