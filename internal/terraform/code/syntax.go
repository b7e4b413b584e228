package code

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"

	"github.com/driftledger/driftledger/internal/terraform"
)

// maxNesting bounds the brackets and operators that are open at once, since the parser recurses on each.
const maxNesting = 5000

// parse reads native syntax, or JSON if the name says so.
func parse(name string, text []byte) (hcl.Body, hcl.Diagnostics) {
	if tooDeep(text, hclsyntax.LexConfig) {
		return nil, hcl.Diagnostics{{Severity: hcl.DiagError, Summary: "nested too deeply", Detail: fmt.Sprintf("The limit is %d.", maxNesting)}}
	}
	if strings.HasSuffix(name, ".json") {
		file, faults := hcljson.Parse(text, name)
		return file.Body, faults
	}
	file, faults := hclsyntax.ParseConfig(text, name, hcl.InitialPos)
	return file.Body, faults
}

func tooDeep(text []byte, lex func([]byte, string, hcl.Pos) (hclsyntax.Tokens, hcl.Diagnostics)) bool {
	if len(text) <= maxNesting {
		return false
	}
	tokens, _ := lex(text, "", hcl.InitialPos)
	brackets, operators := 0, 0
	for _, token := range tokens {
		switch string(token.Bytes) {
		case "(", "[", "{", "${", "%{", "${~", "%{~":
			brackets++
		case ")", "]", "}", "~}":
			brackets = max(0, brackets-1)
		case "!", "-", "+", "*", "/", "%", "?", "&&", "||", "==", "!=", "<", ">", "<=", ">=", "if", "for":
			operators++
		case ",", "=":
			operators = 0
		}
		if brackets+operators > maxNesting {
			return true
		}
	}
	return false
}

// firstFault gives the first error and its place. The later ones mostly follow from it.
func firstFault(name string, faults hcl.Diagnostics) (string, *hcl.Diagnostic) {
	for _, fault := range faults {
		switch {
		case fault.Severity != hcl.DiagError:
		case fault.Subject == nil:
			return name, fault
		default:
			return fmt.Sprintf("%s:%d", name, fault.Subject.Start.Line), fault
		}
	}
	return "", nil
}

func firstError(name string, faults hcl.Diagnostics) error {
	place, fault := firstFault(name, faults)
	if fault == nil {
		return nil
	}
	return fmt.Errorf("%s: %s: %s", place, strings.ToLower(fault.Summary), fault.Detail)
}

// literal gives "" for anything but a constant string.
func literal(expr hcl.Expression) string {
	if key, ok := expr.(*hclsyntax.ObjectConsKeyExpr); ok {
		expr = key.Wrapped
	}
	if template, ok := expr.(*hclsyntax.TemplateExpr); expr == nil || !hcljson.IsJSONExpression(expr) && (!ok || !onlyText(template)) {
		return ""
	}
	value, faults := expr.Value(nil)
	if faults.HasErrors() || value.Type() != cty.String || !present(value) {
		return ""
	}
	return value.AsString()
}

func onlyText(template *hclsyntax.TemplateExpr) bool {
	for _, part := range template.Parts {
		if text, ok := part.(*hclsyntax.LiteralValueExpr); !ok || text.Val.Type() != cty.String {
			return false
		}
	}
	return true
}

// traversal reads a reference that is not evaluated. JSON, and code from before Terraform 0.12, put it in quotes.
func traversal(expr hcl.Expression) (hcl.Traversal, hcl.Diagnostics) {
	if quoted := literal(expr); quoted != "" && len(quoted) <= maxNesting {
		at := expr.Range()
		parsed, faults := hclsyntax.ParseExpression([]byte(quoted), at.Filename, at.Start)
		if faults.HasErrors() {
			return nil, faults
		}
		expr = parsed
	}
	return hcl.AbsTraversalForExpr(expr)
}

// nameAt gives the name or string key of a step, or "" if there is none.
func nameAt(path hcl.Traversal, i int) string {
	if i >= len(path) {
		return ""
	}
	switch step := path[i].(type) {
	case hcl.TraverseRoot:
		return step.Name
	case hcl.TraverseAttr:
		return step.Name
	case hcl.TraverseIndex:
		if step.Key.Type() == cty.String {
			return step.Key.AsString()
		}
	}
	return ""
}

// written spells a reference as an address is spelt, or gives "" if it is none.
func written(expr hcl.Expression) string {
	if expr == nil {
		return ""
	}
	path, _ := traversal(expr)
	var address string
	for i, step := range path {
		if index, ok := step.(hcl.TraverseIndex); ok {
			address += spellKey(index.Key)
		} else {
			address = terraform.Join(address, nameAt(path, i))
		}
	}
	return address
}
