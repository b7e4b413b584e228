package code

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/driftledger/driftledger/internal/terraform"
)

// body is the content of a block, whichever syntax it was written in.
type body struct {
	arguments map[string]hclsyntax.Expression
	blocks    map[string][]block // by name, each in the order written
	header    hcl.Range          // of the block's type and labels
	syntax    *hclsyntax.Body    // nil in JSON
}

// block is a nested block. The body of a dynamic one holds its for_each, iterator and content.
type block struct {
	body
	dynamic bool
}

// shape is what a schema says of a name in a body. JSON needs it, since there a block looks like an argument.
type shape int

const (
	asArgument shape = iota
	asBlock
	asEither // the schema does not know the name
)

// schema gives the shape at a dotted path.
type schema func(path string) shape

func onlyArguments(string) shape { return asArgument }

func newBody() body {
	return body{arguments: map[string]hclsyntax.Expression{}, blocks: map[string][]block{}}
}

func readBody(written hcl.Body, shapes schema) body {
	if native, ok := written.(*hclsyntax.Body); ok {
		return nativeBody(native)
	}
	return jsonBody(written, shapes, "")
}

// readBlock is readBody for a block whose place matters.
func readBlock(written *hcl.Block, shapes schema) body {
	b := readBody(written.Body, shapes)
	b.header = written.DefRange
	return b
}

func nativeBody(written *hclsyntax.Body) body {
	b := newBody()
	b.syntax = written
	for name, argument := range written.Attributes {
		b.arguments[name] = argument.Expr
	}
	for _, inner := range written.Blocks {
		name, dynamic := inner.Type, inner.Type == "dynamic" && len(inner.Labels) == 1
		if dynamic {
			name = inner.Labels[0]
		}
		content := nativeBody(inner.Body)
		content.header = inner.DefRange()
		b.blocks[name] = append(b.blocks[name], block{content, dynamic})
	}
	return b
}

func jsonBody(written hcl.Body, shapes schema, path string) body {
	b := newBody()
	dynamics, rest := blocksIn(written, "dynamic", "name")
	for _, dynamic := range dynamics {
		name := dynamic.Labels[0]
		contents, header := blocksIn(dynamic.Body, "content")
		inner := jsonBody(header, onlyArguments, "")
		for _, content := range contents {
			inner.blocks["content"] = []block{{body: jsonBody(content.Body, shapes, terraform.Join(path, name))}}
		}
		b.blocks[name] = append(b.blocks[name], block{inner, true})
	}
	arguments, _ := rest.JustAttributes()
	for name, argument := range arguments {
		expr, is := fromJSON(argument.Expr), shapes(terraform.Join(path, name))
		_, object := expr.(*hclsyntax.ObjectConsExpr)
		var blocks hcl.Blocks
		if is == asBlock {
			blocks, _ = blocksIn(rest, name)
		}
		for _, inner := range blocks {
			b.blocks[name] = append(b.blocks[name], block{body: jsonBody(inner.Body, shapes, terraform.Join(path, name))})
		}
		switch {
		case is == asEither && object:
			b.arguments[name] = constant(unknown)
		case len(blocks) == 0:
			b.arguments[name] = expr
		}
	}
	return b
}

// blocksIn takes the well-formed blocks of one type out of a body.
func blocksIn(written hcl.Body, name string, labels ...string) (hcl.Blocks, hcl.Body) {
	content, rest, _ := written.PartialContent(&hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: name, LabelNames: labels}}})
	return content.Blocks, rest
}

// fromJSON gives the native expression that means the same.
func fromJSON(expr hcl.Expression) hclsyntax.Expression {
	if elements, faults := hcl.ExprList(expr); !faults.HasErrors() {
		tuple := &hclsyntax.TupleConsExpr{}
		for _, element := range elements {
			tuple.Exprs = append(tuple.Exprs, fromJSON(element))
		}
		return tuple
	}
	if pairs, faults := hcl.ExprMap(expr); !faults.HasErrors() {
		object := &hclsyntax.ObjectConsExpr{}
		for _, pair := range pairs {
			object.Items = append(object.Items, hclsyntax.ObjectConsItem{KeyExpr: fromJSON(pair.Key), ValueExpr: fromJSON(pair.Value)})
		}
		return object
	}
	value, _ := expr.Value(nil)
	if value.Type() != cty.String {
		return constant(value)
	}
	text := []byte(value.AsString())
	if tooDeep(text, hclsyntax.LexTemplate) {
		return constant(unknown)
	}
	template, faults := hclsyntax.ParseTemplate(text, "", hcl.InitialPos)
	if faults.HasErrors() {
		return constant(unknown)
	}
	return template
}

func constant(v cty.Value) hclsyntax.Expression { return &hclsyntax.LiteralValueExpr{Val: v} }

// overriddenBy applies an override: an argument replaces its namesake, and blocks replace all of their name.
func (b body) overriddenBy(later body) body {
	if b.arguments == nil {
		return later
	}
	for _, name := range later.names() {
		b.remove(name)
	}
	maps.Copy(b.arguments, later.arguments)
	maps.Copy(b.blocks, later.blocks)
	return b
}

func (b body) remove(name string) {
	delete(b.arguments, name)
	delete(b.blocks, name)
}

// names lists its arguments and blocks, in order.
func (b body) names() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(b.arguments)), maps.Keys(b.blocks))
	slices.Sort(names)
	return slices.Compact(names)
}

// repeated reports whether a resource or a module call has count or for_each.
func (b body) repeated() bool { return b.arguments["count"] != nil || b.arguments["for_each"] != nil }
