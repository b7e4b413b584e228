package code

import (
	"cmp"
	"fmt"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/driftledger/driftledger/internal/terraform"
)

// body traces a change into a resource, or into its nested block at a dotted path.
func (t *tracer) body(at site, b body, path string, c Change) {
	name, ok := c.key()
	if !ok {
		return
	}
	path = terraform.Join(path, name)
	expr := b.arguments[name]
	switch {
	case expr != nil && isBlock(t.typ, path) && c.Op == Add && len(c.Path) == 1:
		// Blocks that are written as a list of objects need every attribute, and only the provider knows them all.
	case expr != nil:
		if c.unsets() {
			t.deleteArgument(at, b, name)
		}
		t.trace(at, expr, c.inside())
	case isBlock(t.typ, path):
		t.blocks(at, b, name, path, c.inside())
	default:
		if value := c.inside().applied(null); writable(value) {
			t.addArgument(at, b, name, value, null)
		}
	}
}

func (t *tracer) deleteArgument(at site, b body, name string) {
	if b.syntax != nil && b.syntax.Attributes[name] != nil {
		t.edit(at, t.draft.deleting(b.syntax.Attributes[name].SrcRange))
	}
}

// addArgument gives the block's other instances the value that they had without it.
func (t *tracer) addArgument(at site, b body, name string, value, others cty.Value) {
	t.edit(at, t.draft.adding(b, name+" = "+Render(value), false))
	if !unifiable(value, others) {
		return
	}
	for _, selector := range at.selectors()[1:] {
		t.override(at, t.draft.adding(b, name+" = "+either(selector, Render(value), Render(others)), false))
	}
}

// blocks traces a change to the list of the nested blocks of one name.
func (t *tracer) blocks(at site, b body, name, path string, c Change) {
	for _, inner := range b.blocks[name] {
		switch {
		case inner.dynamic:
			t.dynamic(at, inner.body, name, path, c)
		case len(c.Path) > 0:
			t.body(at, inner.body, path, c.inside())
		case c.Op != Add:
			t.removeBlock(at, inner.body, name)
		}
	}
	added := c.Value
	switch {
	case len(c.Path) > 0 && at.argument(b, name, at.symbols).IsNull():
		added = c.inside().applied(null)
	case len(c.Path) > 0 || c.Op != Add:
		return
	}
	if !writable(added) {
		return
	}
	content := renderBlock(t.typ, path, added)
	t.edit(at, t.draft.adding(b, name+" "+content, true))
	for _, selector := range at.selectors()[1:] {
		t.override(at, t.draft.adding(b, dynamicBlock(name, selector+" ? [1] : []", content), true))
	}
}

func (t *tracer) removeBlock(at site, b body, name string) {
	t.edit(at, t.draft.deleting(t.draft.extent(b)))
	for _, selector := range at.selectors()[1:] {
		t.override(at, replacing(t.draft.extent(b), dynamicBlock(name, selector+" ? [] : [1]", t.draft.source(t.draft.braces(b)))))
	}
}

func dynamicBlock(name, forEach, content string) string {
	return fmt.Sprintf("dynamic %q {\nfor_each = %s\ncontent %s\n}", name, forEach, content)
}

func (t *tracer) dynamic(at site, b body, name, path string, c Change) {
	forEach, iterator := b.arguments["for_each"], cmp.Or(written(b.arguments["iterator"]), name)
	collection := at.value(forEach)
	if len(b.blocks["content"]) != 1 || collection.IsMarked() || !present(collection) || !collection.CanIterateElements() {
		return
	}
	content := b.blocks["content"][0].body
	bound := func(key, value cty.Value) site {
		return at.binding(iterator, cty.ObjectVal(map[string]cty.Value{"key": key, "value": value}), origin{at: at, collection: forEach, key: key})
	}
	for key, value := range collection.Elements() {
		switch inner := bound(key, value); {
		case len(c.Path) > 0:
			t.body(inner, content, path, c.inside())
		case c.Op == Add || c.Op == Remove && !Alike(inner.block(content), c.Value):
		case keyed(collection.Type()):
			t.trace(at, forEach, Change{Set, Path{key}, null})
		default:
			t.trace(at, forEach, Change{Remove, nil, value})
		}
	}
	switch {
	case len(c.Path) > 0 && collection.LengthInt() == 0: // giving the content a value often brings the block about
		t.body(bound(cty.Zero, null), content, path, c.inside())
		t.addElement(at, forEach, elementFor(content, iterator, c.inside().applied(null)))
	case len(c.Path) == 0 && c.Op == Add:
		t.addElement(at, forEach, elementFor(content, iterator, c.Value))
	}
}

// addElement takes an object of the key and the value that a dynamic block's iterator is to have.
func (t *tracer) addElement(at site, forEach hclsyntax.Expression, element cty.Value) {
	value, ok := member(element, "value")
	if !ok {
		return
	}
	if key, ok := member(element, "key"); ok && key.Type() == cty.String {
		t.trace(at, forEach, Change{Set, Path{key}, value})
		return
	}
	t.trace(at, forEach, Change{Add, nil, value})
}

// elementFor works out, from how a dynamic block's content reads its iterator, the one that would give a block.
func elementFor(content body, iterator string, block cty.Value) cty.Value {
	element := null
	for _, name := range sortedKeys(content.arguments) {
		value, ok := member(block, name)
		if !ok || value.IsNull() {
			continue
		}
		expr := content.arguments[name]
		if list, ok := expr.(*hclsyntax.TupleConsExpr); ok && len(list.Exprs) == 1 && ordered(value.Type()) && value.LengthInt() == 1 {
			expr, value = list.Exprs[0], value.Index(cty.Zero)
		}
		if path := readFrom(expr, iterator); len(path) > 0 {
			element = Change{Set, path, value}.applied(element)
		}
	}
	return element
}

// readFrom gives the path into an iterator that an expression reads, if that is all that it does.
func readFrom(expr hclsyntax.Expression, iterator string) Path {
	switch e := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		if e.Traversal.RootName() == iterator {
			return pathOf(e.Traversal)[1:]
		}
	case *hclsyntax.FunctionCallExpr:
		if len(e.Args) < 2 {
			return nil
		}
		path := readFrom(e.Args[0], iterator)
		if e.Name == "lookup" && path != nil {
			return append(path, cty.StringVal(literal(e.Args[1])))
		}
		return path
	}
	return nil
}
