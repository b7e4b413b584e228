package code

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/driftledger/driftledger/internal/catalog"
)

// resource is a resource block.
type resource struct {
	Resource
	typ      string
	body     body
	settings []string // the names in body, less the meta-arguments
}

var (
	lifecycleSchema = &hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: "ignore_changes"}}}

	metaArguments = []string{"connection", "count", "depends_on", "for_each", "lifecycle", "provider", "provisioner"}
)

func isAWS(typ string) bool { return strings.HasPrefix(typ, "aws_") }

func isTags(path string) bool { return path == "tags" || path == "tags_all" }

func (m *module) addResource(block *hcl.Block) hcl.Diagnostics {
	address := strings.Join(block.Labels, ".")
	r := m.resources[address]
	r.typ = block.Labels[0]
	r.body = r.body.overriddenBy(readBlock(block, r.shape))
	r.settings = slices.DeleteFunc(r.body.names(), func(name string) bool { return slices.Contains(metaArguments, name) })

	var faults hcl.Diagnostics
	lifecycles, _ := blocksIn(block.Body, "lifecycle")
	for _, lifecycle := range lifecycles {
		ignores, more := r.ignoreChanges(lifecycle.Body)
		faults = append(faults, more...)
		if len(ignores) > 0 {
			r.Ignores = ignores
		}
	}
	m.resources[address] = r
	return faults
}

func (r resource) shape(path string) shape {
	argument, ok := catalog.TerraformArgument(r.typ, path)
	switch {
	case !isAWS(r.typ) || isTags(path) || slices.Contains(metaArguments, path):
		return asArgument
	case !ok:
		return asEither
	case argument.Form == catalog.Block || argument.Form == catalog.Blocks:
		return asBlock
	}
	return asArgument
}

func (r resource) ignoreChanges(lifecycle hcl.Body) ([]string, hcl.Diagnostics) {
	content, _, faults := lifecycle.PartialContent(lifecycleSchema)
	argument := content.Attributes["ignore_changes"]
	if argument == nil {
		return nil, faults
	}
	if cmp.Or(hcl.ExprAsKeyword(argument.Expr), literal(argument.Expr)) == "all" {
		return []string{"*"}, faults
	}
	elements, faults := hcl.ExprList(argument.Expr)
	var ignores []string
	for _, element := range elements {
		if literal(element) == "*" {
			return []string{"*"}, faults
		}
		path, more := traversal(element)
		faults = append(faults, more...)
		ignores = append(ignores, r.spell(path))
	}
	return ignores, faults
}

// spell writes a path as edits write a setting. Terraform takes a.b and a["b"] for the same,
// so it is the schema, and not the syntax, that tells a map's key from a name in a block.
func (r resource) spell(path hcl.Traversal) string {
	setting := nameAt(path, 0)
	for i := 1; i < len(path); i++ {
		name := nameAt(path, i)
		_, bracketed := path[i].(hcl.TraverseIndex)
		switch {
		case name == "": // a list index
		case nameAt(path, i-1) != "" && r.isMap(setting, bracketed):
			setting += "[" + name + "]"
		default:
			setting += "." + name
		}
	}
	return setting
}

// isMap reports whether a path holds a map. Where the catalog does not know, it goes by
// whether the code writes the path as an argument, or looks into it with brackets.
func (r resource) isMap(path string, bracketed bool) bool {
	if argument, ok := catalog.TerraformArgument(r.typ, path); ok {
		return argument.Form == catalog.Map
	}
	return isTags(path) || bracketed || r.body.hasArgument(path)
}

func (b body) hasArgument(path string) bool {
	name, rest, nested := strings.Cut(path, ".")
	if !nested {
		return b.arguments[name] != nil
	}
	return slices.ContainsFunc(b.blocks[name], func(inner block) bool {
		if inner.dynamic {
			return inner.hasArgument("content." + rest)
		}
		return inner.hasArgument(rest)
	})
}
