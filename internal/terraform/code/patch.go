package code

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/driftledger/driftledger/internal/terraform"
)

// maxTried bounds the edits that are evaluated for one change.
const maxTried = 300

// Why there is no patch, in words for the code's owner.
var (
	errNoInstance = errors.New("the code has no such instance, or its count or for_each cannot be evaluated")
	errComputed   = errors.New("its value in the code is sensitive, or is computed from something that cannot be evaluated")
	errRemote     = errors.New("it is in a module from elsewhere, and no input of that module sets it")
	errNotInUnit  = errors.New("no literal in the Terragrunt unit's own `inputs` sets it, and other units may share its module and its includes")
	errNoEdit     = errors.New("no edit to the code gives that value")
	errReferred   = errors.New("other code refers to it")
	errProvider   = errors.New("its module is given its providers, so a new resource needs one chosen for it")
)

// Bystanders is what a patch must leave as it is, beyond the other instances of its own state.
type Bystanders struct {
	// States holds, by name, the code of the other states that read some of the same files.
	States map[string]*Draft
	// Except lists the instances that may change with the patched one, since the caller checks them.
	Except []string
}

// target is one resource instance in an evaluation.
type target struct {
	site
	resource
	name string // "type.name"
}

func (d *Draft) find(address string) (target, bool) { return d.start(d.Inputs).find(address) }

// find looks for an instance from the scope of the root module.
func (s *scope) find(address string) (target, bool) {
	path, _ := splitAddress(address)
	for _, step := range path {
		if s.module == nil {
			break
		}
		call, isCall := strings.CutPrefix(step.name, "module.")
		b := s.module.resources[step.name].body
		if isCall {
			b = s.module.calls[call]
		}
		instances := s.repetitions(step.name, b)
		i := slices.IndexFunc(instances, func(r repetition) bool { return r.key == step.key })
		if b.arguments == nil || i < 0 {
			break
		}
		if !isCall {
			return target{s.within(b, instances[i].symbols), s.module.resources[step.name], step.name}, true
		}
		s = s.called(call, instances[i])
	}
	return target{}, false
}

// argument gives the value of one of an instance's arguments, which is unknown if there is no such instance.
func (d *Draft) argument(address, name string) cty.Value {
	in, ok := d.find(address)
	if !ok {
		return unknown
	}
	return in.argument(in.body, name, in.symbols)
}

// Patch makes a change to one instance and to nothing else. The error says why it cannot.
func (d *Draft) Patch(address string, c Change, others Bystanders) (*Draft, error) {
	in, ok := d.find(address)
	if !ok {
		return nil, errNoInstance
	}
	name, _ := c.key()
	old := d.argument(address, name)
	want := c.inside().applied(old)
	switch {
	case !want.IsKnown():
		return nil, errComputed
	case Alike(old, want):
		return d, nil
	}
	t := tracer{draft: d, typ: in.typ}
	t.body(in.site, in.body, "", c)
	works := func(next *Draft) bool { return Alike(next.argument(address, name), want) }
	may := func(at spot) bool {
		if at.address == address {
			return at.argument == name
		}
		return at.argument != "" && slices.Contains(others.Except, at.address)
	}
	return t.choose(in, works, may, others)
}

// Drop takes an instance out of the code. The error says why it cannot.
func (d *Draft) Drop(address string, others Bystanders) (*Draft, error) {
	in, ok := d.find(address)
	if !ok {
		return nil, errNoInstance
	}
	t := tracer{draft: d, typ: in.typ}
	t.drop(in.scope, in.name, in.body, in.symbols)
	for s := in.scope; s.parent != nil; s = s.parent {
		t.drop(s.parent, "module."+s.key[strings.LastIndexByte(s.key, '.')+1:], s.call, s.symbols)
	}
	works := func(next *Draft) bool {
		_, remains := next.find(address)
		return !remains
	}
	may := func(at spot) bool { return at.address == address || slices.Contains(others.Except, at.address) }
	next, err := t.choose(in, works, may, others)
	if errors.Is(err, errNoEdit) && d.refersTo(in.module, in.name) {
		return nil, errReferred
	}
	return next, err
}

// drop lists the edits that might take out one instance of a resource or a module call.
func (t *tracer) drop(s *scope, name string, b body, symbols *hcl.EvalContext) {
	at := site{scope: s}
	switch forEach, count := b.arguments["for_each"], b.arguments["count"]; {
	case defines(symbols, "each"):
		key := symbols.Variables["each"].GetAttr("key")
		if keyed(at.value(forEach).Type()) {
			t.follow(at, forEach, Change{Set, Path{key}, null})
		}
		t.follow(at, forEach, Change{Remove, nil, key})
		for _, selector := range at.selectors() {
			t.override(at, replacing(forEach.Range(), wrapped(t.draft.source(forEach.Range()), null, selector, Change{Set, Path{key}, null})))
		}
	case defines(symbols, "count"):
		if length, ok := count.(*hclsyntax.FunctionCallExpr); ok && length.Name == "length" && len(length.Args) == 1 {
			t.follow(at, length.Args[0], Change{Remove, nil, unknown})
		}
		n, _ := wholeNumber(at.value(count))
		t.trace(at, count, Change{Value: cty.NumberIntVal(int64(n - 1))})
	}
	if !t.draft.refersTo(s.module, name) {
		t.edit(at, t.draft.deleting(t.draft.extent(b)))
	}
}

// refersTo reports whether anything in a module names a block, which Terraform then needs.
func (d *Draft) refersTo(m *module, name string) bool {
	found := false
	for _, file := range m.files {
		text := d.files.texts[file]
		parsed, _ := parse(file, text)
		native, ok := parsed.(*hclsyntax.Body)
		if !ok {
			found = found || strings.Contains(string(text), name)
			continue
		}
		_ = hclsyntax.VisitAll(native, func(node hclsyntax.Node) hcl.Diagnostics {
			if e, ok := node.(*hclsyntax.ScopeTraversalExpr); ok && nameAt(e.Traversal, 0)+"."+nameAt(e.Traversal, 1) == name {
				found = true
			}
			return nil
		})
	}
	return found
}

// Argument is one line of a new resource block.
type Argument struct{ Name, HCL string }

// Import adds an import block and its resource to the root module, in the file that has another
// instance or its module's call, and with the same provider. The resource has one argument as HCL, and then
// the members of an object. It gives the new instance's address.
func (d *Draft) Import(beside, typ, label, id string, first Argument, rest cty.Value, others Bystanders) (*Draft, string, error) {
	in, ok := d.find(beside)
	if !ok {
		return nil, "", errNoInstance
	}
	root, neighbour := in.scope, in.body
	for ; root.parent != nil; root = root.parent {
		neighbour = root.call
		if neighbour.arguments["providers"] != nil || len(root.module.providers) > 0 {
			return nil, "", errProvider
		}
	}
	address := typ + "." + label
	for n := 2; root.module.resources[address].typ != ""; n++ {
		address = fmt.Sprintf("%s.%s_%d", typ, label, n)
	}
	var lines strings.Builder
	for _, inherited := range []string{"provider", "region"} {
		if expr := in.body.arguments[inherited]; expr != nil {
			if in.parent != nil || in.body.repeated() && inherited == "region" {
				return nil, "", errProvider
			}
			fmt.Fprintf(&lines, "%s = %s\n", inherited, d.source(expr.Range()))
		}
	}
	fmt.Fprintf(&lines, "%s = %s\n", first.Name, first.HCL)
	for _, line := range renderContent(typ, "", rest) {
		lines.WriteString(line + "\n")
	}
	t := tracer{draft: d}
	t.edit(site{scope: root}, d.ending(neighbour.header.Filename, fmt.Sprintf("\nimport {\nto = %s\nid = %s\n}\n\nresource %q %q {\n%s}",
		address, renderConstant(cty.StringVal(id)), typ, strings.TrimPrefix(address, typ+"."), &lines)))
	next, err := t.choose(in, func(*Draft) bool { return true }, func(at spot) bool { return at.address == address }, others)
	return next, address, err
}

// choose evaluates the code with each edit in turn, and takes the first that works and disturbs nothing.
func (t *tracer) choose(in target, works func(*Draft) bool, may func(spot) bool, others Bystanders) (*Draft, error) {
	refusal := errNoEdit
	if !in.ours() {
		refusal = errRemote
	}
	if u := t.draft.unit; u != nil && !u.owns(in.body.header.Filename) {
		refusal = errNotInUnit
	}
	before, tried := t.draft.footprint(), map[splice]bool{}
	for _, s := range slices.Concat(t.edits, t.overrides) {
		if tried[s] || len(tried) == maxTried {
			continue
		}
		tried[s] = true
		next, err := t.draft.with(map[string][]byte{s.file: t.draft.spliced(s)})
		if err != nil || !works(next) {
			continue
		}
		other, disturbed := before.disturbed(next.footprint(), may)
		if !disturbed {
			other, disturbed = others.disturbed(next)
		}
		if !disturbed {
			return next, nil
		}
		refusal = fmt.Errorf("a patch would also change %s", other)
	}
	return nil, refusal
}

// disturbed names something in another state that a draft's revisions would change.
func (b Bystanders) disturbed(patched *Draft) (string, bool) {
	for _, name := range sortedKeys(b.States) {
		other := b.States[name]
		// Its copy of a file may be of another commit, so both sides of the comparison take the draft's.
		old, revised := map[string][]byte{}, map[string][]byte{}
		for _, file := range patched.Revised() {
			if copied, shared := patched.nameIn(other, file.Name); shared {
				old[copied], revised[copied] = file.Old, file.New
			}
		}
		if len(revised) == 0 {
			continue
		}
		before, errBefore := other.with(old)
		after, errAfter := other.with(revised)
		if errBefore != nil || errAfter != nil {
			return "the state " + name, true
		}
		if address, ok := before.footprint().disturbed(after.footprint(), func(spot) bool { return false }); ok {
			return address + " in the state " + name, true
		}
	}
	return "", false
}

// Reference gives the expression by which the root module can read an instance's attribute, if it can.
func Reference(address, attribute string) (string, bool) {
	key, _ := terraform.Split(address)
	return address + "." + attribute, key == ""
}
