package hcltext_test

import (
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/driftledger/driftledger/internal/base/text/hcltext"
)

func TestTextStaysText(t *testing.T) {
	pieces := []string{"", "$", "%", "{", "}", `"`, `\`, "\n", "`", "é", "\x1b", "\U000e0001"}
	texts := []string{""}
	for range 4 {
		var longer []string
		for _, text := range texts {
			for _, piece := range pieces {
				longer = append(longer, text+piece)
			}
		}
		texts = longer
	}
	for _, text := range texts {
		code := hcltext.Quote(text)
		expr, faults := hclsyntax.ParseExpression([]byte(code), "step", hcl.InitialPos)
		if faults.HasErrors() {
			t.Fatalf("%s: %v", code, faults)
		}
		if got, faults := expr.Value(nil); faults.HasErrors() || got.AsString() != text {
			t.Fatalf("%s reads as %#v (%v), want %q", code, got, faults, text)
		}
		if label := hcltext.Label(text); !hclsyntax.ValidIdentifier(label) {
			t.Fatalf("the label of %q is %q", text, label)
		}
	}
}
