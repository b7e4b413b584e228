package code

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/driftledger/driftledger/internal/terraform"
)

// Place gives the file and line of an instance's argument, or else of its block. Where that is in a
// module from elsewhere, it gives those of the call. It is empty if the code has neither.
func (c *Code) Place(address, argument string) string {
	key, name := terraform.Split(address)
	m, called := c.modules[""], ""
	for call := range strings.FieldsFuncSeq(key, func(r rune) bool { return r == '.' }) {
		called = terraform.Join(called, call)
		if m == nil {
			return ""
		}
		if !c.Calls[called].Local() || c.modules[called] == nil {
			return c.place(m.calls[call].header)
		}
		m = c.modules[called]
	}
	if m == nil {
		return ""
	}
	b := m.resources[name].body
	if expr := b.arguments[argument]; expr != nil && b.syntax != nil {
		return c.place(expr.Range())
	}
	return c.place(b.header)
}

func (c *Code) place(at hcl.Range) string {
	if at.Filename == "" {
		return ""
	}
	if c.unit != nil {
		at = c.unit.written(at)
	}
	return fmt.Sprintf("%s:%d", c.relative(at.Filename), at.Start.Line)
}

func (c *Code) relative(name string) string {
	path, err := filepath.Rel(c.root, name)
	if err != nil {
		return name
	}
	return filepath.ToSlash(path)
}
