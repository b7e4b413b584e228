package code

import (
	"context"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// ReadNative reads one file in HCL's native syntax, within the limits that code has, and evaluates nothing.
// It reports false for a file that cannot be read so.
func ReadNative(ctx context.Context, files Files, name string) (*hclsyntax.Body, bool) {
	text, err := readText(ctx, files, name)
	if err != nil {
		return nil, false
	}
	body, faults := parse(name, text)
	native, ok := body.(*hclsyntax.Body)
	return native, ok && !faults.HasErrors()
}
