package code

import (
	"context"
	"path"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// The limits of the files that one root module gives to file and templatefile. The result for any other is unknown.
const (
	maxDataFiles = 256
	maxDataSize  = 16 << 20 // bytes, of them all
	maxDataDepth = 4        // of files that are named by the content of others
)

// readDataFiles reads the files that the code asks for, so that evaluating it needs no I/O. It learns their
// names by evaluating the code. One that cannot be read is left out, as a build step may make it.
func (c *Code) readDataFiles(ctx context.Context, files Files) error {
	if c.modules[""] == nil || !c.readsFiles() {
		return nil
	}
	c.dataFiles = map[string]cty.Value{}
	size := 0
	for range maxDataDepth {
		root := c.start(Inputs{})
		(&Evaluation{Instances: map[string]Instance{}}).add(root)
		if len(root.run.unread) == 0 {
			break
		}
		for _, name := range sortedKeys(root.run.unread) {
			if len(c.dataFiles) == maxDataFiles || size > maxDataSize {
				return ctx.Err()
			}
			c.dataFiles[name] = unknown
			if text, err := readText(ctx, files, name); err == nil && utf8.Valid(text) {
				c.dataFiles[name], size = cty.StringVal(string(text)), size+len(text)
			}
		}
	}
	return ctx.Err()
}

func (c *Code) readsFiles() bool {
	for _, m := range c.modules {
		if m != nil && m.readsFiles {
			return true
		}
	}
	return false
}

// locate resolves a path as Terraform does, from the root's folder. It reports false unless the file lies under
// a module's folder, since whoever can propose code must not be able to read the machine's other files with it.
func (c *Code) locate(name string) (string, bool) {
	if c.modules[""] == nil || path.IsAbs(name) || filepath.IsAbs(name) || strings.HasPrefix(name, "~") {
		return "", false
	}
	if c.unit != nil && c.unit.work.files[path.Clean(name)] != "" {
		return c.unit.work.files[path.Clean(name)], true
	}
	name = join(c.modules[""].folder, name)
	for _, m := range c.modules {
		if m == nil {
			continue
		}
		if inside, err := filepath.Rel(m.folder, name); err == nil && filepath.IsLocal(inside) {
			return name, true
		}
	}
	return "", false
}

// file gives the text of the file at a path.
func (r *run) file(path cty.Value) cty.Value {
	path, marks := path.Unmark()
	written, ok := asText(path)
	if !ok {
		return unknown
	}
	name, ok := r.code.locate(written)
	if !ok {
		return unknown
	}
	text, read := r.code.dataFiles[name]
	if !read {
		r.unread[name] = true
		return unknown
	}
	return text.WithMarks(marks)
}

// template parses a text once, however many instances use it. It gives nil if it cannot.
func (r *run) template(text string) hclsyntax.Expression {
	if expr, parsed := r.templates[text]; parsed {
		return expr
	}
	r.templates[text] = nil
	if !r.spend(len(text)/bytesPerWork) || tooDeep([]byte(text), hclsyntax.LexTemplate) {
		return nil
	}
	if expr, faults := hclsyntax.ParseTemplate([]byte(text), "", hcl.InitialPos); !faults.HasErrors() {
		r.templates[text] = expr
	}
	return r.templates[text]
}

// render evaluates a template, which sees only the given variables.
func (w walker) render(template, variables cty.Value) (cty.Value, hcl.Diagnostics) {
	template, textMarks := template.Unmark()
	variables, variableMarks := variables.Unmark()
	text, ok := asText(template)
	if !ok || !present(variables) || !keyed(variables.Type()) {
		return unknown, nil
	}
	expr := w.run.template(text)
	if expr == nil {
		return unknown, nil
	}
	inside := walker{scope: w.run.nowhere, trying: w.trying}
	value, faults := inside.value(expr, &hcl.EvalContext{Variables: variables.AsValueMap()})
	return value.WithMarks(textMarks, variableMarks), faults
}

// fileFunction calls file or templatefile.
func (w walker) fileFunction(e *hclsyntax.FunctionCallExpr, name string, symbols *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	args, known, faults := w.arguments(e, symbols)
	read := w.run.file
	if w.config != nil {
		read = w.config.file
	}
	switch {
	case !known:
		return unknown, faults
	case name == "file" && len(args) == 1:
		return read(args[0]), nil
	case name == "templatefile" && len(args) == 2:
		return w.render(read(args[0]), args[1])
	}
	return unknown, failure
}
