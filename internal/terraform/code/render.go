package code

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/driftledger/driftledger/internal/base/text/hcltext"
	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/terraform"
)

// maxInline is the length of the longest list or object that is written on one line.
const maxInline = 60

// writable reports whether a value can be written as code.
func writable(v cty.Value) bool { return v.IsWhollyKnown() && !v.ContainsMarked() }

// Render writes a known value as HCL, and a JSON document as a call of jsonencode.
func Render(v cty.Value) string {
	if present(v) && v.Type() == cty.String && isDocument(v.AsString()) {
		return "jsonencode(" + renderConstant(decodeJSON(v.AsString())) + ")"
	}
	return renderConstant(v)
}

// renderConstant calls no function, as a variable file and a default may not.
func renderConstant(v cty.Value) string {
	switch {
	case v.IsNull():
		return "null"
	case v.Type() == cty.String:
		return hcltext.Quote(v.AsString())
	case v.Type().IsPrimitiveType():
		text, _ := asText(v)
		return text
	}
	var parts []string
	for key, element := range v.Elements() {
		part := renderConstant(element)
		if keyed(v.Type()) {
			part = renderKey(key.AsString()) + " = " + part
		}
		parts = append(parts, part)
	}
	line := strings.Join(parts, ", ")
	fits := len(line) <= maxInline && !strings.Contains(line, "\n")
	switch {
	case !keyed(v.Type()) && (fits || len(parts) == 1):
		return "[" + line + "]"
	case !keyed(v.Type()):
		return "[\n" + strings.Join(parts, ",\n") + ",\n]"
	case len(parts) == 0:
		return "{}"
	case fits:
		return "{ " + line + " }"
	}
	return "{\n" + strings.Join(parts, "\n") + "\n}"
}

func renderKey(key string) string {
	if hclsyntax.ValidIdentifier(key) && key != "for" && key != "null" && key != "true" && key != "false" {
		return key
	}
	return hcltext.Quote(key)
}

func isBlock(typ, path string) bool {
	argument, _ := catalog.TerraformArgument(typ, path)
	return argument.Form == catalog.Block || argument.Form == catalog.Blocks
}

// renderBlock writes the braces and content of a nested block, which is at a dotted path of a type.
func renderBlock(typ, path string, object cty.Value) string {
	content := renderContent(typ, path, object)
	if len(content) == 0 {
		return "{}"
	}
	return "{\n" + strings.Join(content, "\n") + "\n}"
}

// renderContent writes a block's arguments, and then its nested blocks.
func renderContent(typ, path string, object cty.Value) []string {
	var arguments, blocks []string
	for key, value := range object.Elements() {
		name := key.AsString()
		inner := terraform.Join(path, name)
		switch {
		case value.IsNull():
		case isBlock(typ, inner):
			for _, block := range value.Elements() {
				blocks = append(blocks, name+" "+renderBlock(typ, inner, block))
			}
		default:
			arguments = append(arguments, name+" = "+Render(value))
		}
	}
	return append(arguments, blocks...)
}
