package main

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// node is an argument with what it takes to write code that sets it. The root is the resource.
type node struct {
	*argument
	parent   *node
	children []*node
	path     []string
	typ      cty.Type
	schema   *body       // nil for an attribute
	always   bool        // all code that has its parent sets it
	samples  []cty.Value // values of a plain argument, once they are chosen
}

func newNode(a *argument, parent *node, path []string, typ cty.Type, schema *body) *node {
	n := &node{argument: a, parent: parent, path: path, typ: typ, schema: schema, always: a.required}
	for _, inner := range a.inner {
		var innerSchema *body
		if schema != nil && schema.Blocks[inner.name].Nesting != "" {
			innerSchema = new(schema.Blocks[inner.name].Block)
		}
		innerPath := append(slices.Clip(path), inner.name)
		n.children = append(n.children, newNode(inner, n, innerPath, n.elementType().AttributeType(inner.name), innerSchema))
	}
	return n
}

func (n *node) dotted() string { return strings.Join(n.path, ".") }

func (n *node) isBlock() bool { return n.form == blockForm || n.form == blocksForm }

// isAloneInSet reports whether leaving the argument out leaves a set with an empty element.
func (n *node) isAloneInSet() bool {
	return n.parent.typ.IsSetType() && !slices.ContainsFunc(n.parent.children, func(other *node) bool { return other != n && other.always })
}

func (n *node) elementType() cty.Type {
	if n.typ.IsCollectionType() {
		return n.typ.ElementType()
	}
	return n.typ
}

// filler gives the value for an argument that code has to set beside the one being probed.
type filler func(*node) cty.Value

func unknown(n *node) cty.Value { return cty.UnknownVal(n.typ) }

// element is one block, with the given arguments and those that are always set.
func (n *node) element(set map[string]cty.Value, fill filler) cty.Value {
	values := map[string]cty.Value{}
	for _, child := range n.children {
		v, ok := set[child.name]
		switch {
		case ok:
			values[child.name] = v
		case child.always && child.isBlock():
			values[child.name] = collect(child.typ, child.element(nil, fill))
		case child.always:
			values[child.name] = fill(child)
		}
	}
	return object(n.elementType(), n.schema, values)
}

// code is the least resource that gives the argument a value.
func (n *node) code(v cty.Value, fill filler) cty.Value {
	for ; n.parent != nil; n = n.parent {
		v = collect(n.parent.typ, n.parent.element(map[string]cty.Value{n.name: v}, fill))
	}
	return v
}

// absent is the argument's value in code that leaves it out.
func (n *node) absent() cty.Value {
	if n.schema != nil {
		return zero(n.typ)
	}
	return cty.NullVal(n.typ)
}

// holding puts a plain value in as many collections as the type has, and converts it to the innermost type.
func holding(typ cty.Type, text string) cty.Value {
	switch {
	case typ.IsCollectionType():
		return collect(typ, holding(typ.ElementType(), text))
	case typ == cty.Bool:
		return cty.BoolVal(text == "true")
	case typ == cty.Number:
		v, err := cty.ParseNumberVal(text)
		if err != nil {
			return cty.Zero
		}
		return v
	case typ == cty.String:
		return cty.StringVal(text)
	default:
		return cty.NullVal(typ)
	}
}
