package code

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/redact"
	"github.com/driftledger/driftledger/internal/terraform"
)

// Secrecy is how likely a line of code is to hold a secret.
type Secrecy int

// The degrees of secrecy.
const (
	Public   Secrecy = iota
	Doubtful         // it has text that nothing marks as secret, in a place where secrets are often written
	Secret           // the names around its text, the use of that text, or its shape say so
)

// Secrecy grades the lines of one of the files, by their numbers from 1.
func (d *Draft) Secrecy(file string) map[int]Secrecy {
	g := grader{inputs: map[string]Secrecy{}, lines: map[string]map[int]Secrecy{}}
	for _, m := range d.modules {
		if m == nil {
			continue
		}
		for name, v := range m.variables {
			if v.sensitive != nil && !isFalse(d.start(d.Inputs).run.fixed(v.sensitive)) {
				g.inputs[name] = Secret
			}
		}
	}
	var bodies []*hclsyntax.Body
	for name, text := range d.files.texts {
		g.lines[name] = map[int]Secrecy{}
		parsed, _ := parse(name, text)
		if native, ok := parsed.(*hclsyntax.Body); ok {
			bodies = append(bodies, native)
		}
	}
	// Each pass follows the secrets one reference further back.
	for settled := false; !settled; {
		before := maps.Clone(g.inputs)
		for _, b := range bodies {
			g.file(b)
		}
		settled = maps.Equal(before, g.inputs)
	}
	g.comments(file, d.files.texts[file])
	return g.lines[file]
}

type grader struct {
	// inputs grades the variables, locals and their members by what they are used for. It goes by name alone, in any module.
	inputs map[string]Secrecy
	lines  map[string]map[int]Secrecy // by file
}

// enclosure is what the blocks, arguments and keys around an expression say of it.
type enclosure struct {
	typ, path string // of the resource and its argument, if it is in one
	place     redact.Place
	// text grades the strings that are written here, and source what is referred to from here.
	text, source Secrecy
}

// member gives the enclosure of what lies under a name. It is never less secret than the one around it.
func (g grader) member(e enclosure, name string) enclosure {
	e.place = e.place.Member(name)
	switch {
	case redact.Plain.Member(name) == redact.Guarded:
		e.text, e.source = Secret, Secret
	case !e.place.Open():
		e.text, e.source = Secret, max(e.source, Doubtful)
	case e.typ == "":
		e.text, e.source = max(e.text, g.inputs[name]), max(e.source, g.inputs[name])
	}
	if e.typ == "" && g.inputs[name] == Secret {
		e.source = Secret
	}
	return e
}

// argument is member for an argument or a nested block, of which the provider's schema may say more.
func (g grader) argument(e enclosure, name string) enclosure {
	e = g.member(e, name)
	if e.typ == "" {
		return e
	}
	e.path = terraform.Join(e.path, name)
	switch a, _ := catalog.TerraformArgument(e.typ, e.path); {
	case a.Sensitive || a.WriteOnly:
		e.text, e.source = Secret, Secret
	case !redact.Argument(e.path).Open():
		e.text, e.source = Secret, max(e.source, Doubtful)
	}
	return e
}

func (g grader) file(b *hclsyntax.Body) {
	for name, assignment := range b.Attributes { // only a variable file has these
		g.expression(g.member(enclosure{text: Doubtful}, name), assignment.Expr)
	}
	for _, block := range b.Blocks {
		var e enclosure
		switch label := strings.Join(block.Labels, "."); block.Type {
		case "resource":
			e.typ, _, _ = strings.Cut(label, ".")
		case "variable", "output":
			e = g.member(e, label)
		}
		g.body(e, block.Body)
	}
}

func (g grader) body(e enclosure, b *hclsyntax.Body) {
	for name, a := range b.Attributes {
		g.expression(g.argument(e, name), a.Expr)
	}
	for _, block := range b.Blocks {
		switch {
		case block.Type == "dynamic" && len(block.Labels) == 1:
			g.body(g.argument(e, block.Labels[0]), block.Body)
		case block.Type == "content":
			g.body(e, block.Body)
		default:
			g.body(g.argument(e, block.Type), block.Body)
		}
	}
}

func (g grader) expression(e enclosure, expr hclsyntax.Expression) {
	var objects []hcl.Range // whose members have been graded under their own names
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		if slices.ContainsFunc(objects, node.Range().Overlaps) {
			return nil
		}
		switch n := node.(type) {
		case *hclsyntax.ObjectConsExpr:
			objects = append(objects, n.Range())
			g.object(e, n)
		case *hclsyntax.LiteralValueExpr:
			g.mark(n.Range(), e.grade(n.Val))
		case *hclsyntax.ScopeTraversalExpr:
			g.reference(e, n.Traversal)
		}
		return nil
	})
}

func (g grader) object(e enclosure, object *hclsyntax.ObjectConsExpr) {
	for _, item := range object.Items {
		key, _ := item.KeyExpr.Value(nil) // a computed key has no name to go by
		name, _ := asText(key)
		inner := g.member(e, name)
		if read := redact.ReadName(name); read.Secret || read.IsValue() {
			inner.text = Secret
			g.mark(item.KeyExpr.Range(), Secret)
		}
		g.expression(inner, item.ValueExpr)
	}
}

// reference passes the grade on to the last name in var.a, local.a.b or each.value.b.
func (g grader) reference(e enclosure, traversal hcl.Traversal) {
	if !slices.Contains([]string{"var", "local", "each"}, nameAt(traversal, 0)) {
		return
	}
	for i := len(traversal) - 1; i > 0; i-- {
		if name := nameAt(traversal, i); name != "" {
			g.inputs[name] = max(g.inputs[name], e.source)
			return
		}
	}
}

func (e enclosure) grade(v cty.Value) Secrecy {
	switch {
	case !present(v) || v.Type() == cty.Bool:
		return Public
	case v.Type() != cty.String && e.source == Secret:
		return Secret
	case v.Type() != cty.String || v.AsString() == "":
		return Public
	}
	text := v.AsString()
	mayLookRandom := e.place == redact.Name || e.place == redact.Statement || e.place == redact.Policy
	switch {
	case !redact.Statement.Keeps(text), !mayLookRandom && revealing(text):
		return Secret
	case strings.Contains(text, "\n"):
		return max(e.text, Doubtful)
	}
	return e.text
}

// revealing reports whether free text has something shaped like a secret, or gives a value to the name of one.
func revealing(text string) bool {
	for rest := text; ; {
		i := strings.IndexAny(rest, "=:")
		if i < 0 {
			return redact.Line(text) != text
		}
		words := strings.Fields(rest[:i])
		if len(words) > 0 && !strings.HasPrefix(text, "arn:") && redact.Plain.Member(words[len(words)-1]) == redact.Guarded {
			return true
		}
		rest = rest[i+1:]
	}
}

// comments grades a file's comments, which may hold code that is no longer used.
func (g grader) comments(file string, text []byte) {
	tokens, _ := hclsyntax.LexConfig(text, file, hcl.InitialPos)
	for _, token := range tokens {
		switch comment := string(token.Bytes); {
		case token.Type != hclsyntax.TokenComment:
		case revealing(comment):
			g.mark(token.Range, Secret)
		case strings.Contains(comment, `"`):
			g.mark(token.Range, Doubtful)
		}
	}
}

func (g grader) mark(at hcl.Range, grade Secrecy) {
	last := at.End.Line
	if at.End.Column == 1 { // it ends with its line's break
		last--
	}
	for line := at.Start.Line; line <= last; line++ {
		g.lines[at.Filename][line] = max(g.lines[at.Filename][line], grade)
	}
}
