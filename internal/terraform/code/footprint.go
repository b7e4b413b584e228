package code

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/driftledger/driftledger/internal/terraform"
)

// footprint is all that a patch could disturb: the arguments of the resources of every provider, of
// data sources, of providers and of modules whose code is absent, and whether the rest still evaluates.
type footprint map[spot]string

// spot is one argument of an instance. With no argument it is the instance's existence.
type spot struct {
	address, argument string
	resource          bool
}

func (d *Draft) footprint() footprint {
	f := surveyor{footprint{}, map[*scope]map[string]string{}}
	f.module(d.start(d.Inputs))
	return f.footprint
}

// disturbed gives an address at which a later footprint differs, other than at the spots that may.
// What is no resource may go, as it does with an instance of its module.
func (f footprint) disturbed(later footprint, may func(spot) bool) (string, bool) {
	var addresses []string
	for _, either := range []footprint{f, later} {
		for at := range either {
			_, remains := later[spot{address: at.address}]
			if f[at] != later[at] && (at.resource || remains) && !may(at) {
				addresses = append(addresses, at.address)
			}
		}
	}
	if len(addresses) == 0 {
		return "", false
	}
	return slices.Min(addresses), true
}

type surveyor struct {
	footprint
	sources map[*scope]map[string]string // what each unknown local and variable is made from
}

func (f surveyor) module(s *scope) {
	if s.module == nil {
		f.instance(s.parent, spot{address: s.address, resource: true}, s.call, s.symbols)
		return
	}
	for _, name := range sortedKeys(s.module.resources) {
		f.block(s, name, s.module.resources[name].body, true)
	}
	for _, name := range sortedKeys(s.module.data) {
		f.block(s, name, s.module.data[name], false)
	}
	for _, name := range sortedKeys(s.module.providers) {
		f.instance(s, spot{address: terraform.Join(s.address, "provider."+name)}, s.module.providers[name], nil)
	}
	for _, name := range sortedKeys(s.module.calls) {
		call := s.module.calls[name]
		if s.expand("module."+name, call) == nil {
			f.block(s, "module."+name, call, true)
		}
		for _, instance := range s.repetitions("module."+name, call) {
			f.module(s.called(name, instance))
		}
	}
	f.soundness(s)
}

// repetitions gives a block's instances, or one that stands for them all if they cannot be told.
func (s *scope) repetitions(name string, b body) []repetition {
	if e := s.expand(name, b); e != nil {
		return e.instances
	}
	return []repetition{{key: "[*]"}}
}

func (f surveyor) block(s *scope, name string, b body, resource bool) {
	for _, instance := range s.repetitions(name, b) {
		at := spot{address: terraform.Join(s.address, name+instance.key), resource: resource}
		f.instance(s, at, b, instance.symbols)
		if instance.key == "[*]" {
			f.footprint[at] += f.expression(s, b.arguments["count"], nil) + f.expression(s, b.arguments["for_each"], nil)
		}
	}
}

func (f surveyor) instance(s *scope, at spot, b body, symbols *hcl.EvalContext) {
	f.footprint[at] = "exists"
	for _, name := range b.names() {
		if !slices.Contains(metaArguments, name) {
			at.argument = name
			f.footprint[at] = f.setting(s, b, name, symbols)
		}
	}
}

// soundness notes the locals and outputs that cannot be evaluated, and the validations that fail.
func (f surveyor) soundness(s *scope) {
	note := func(name string, sound bool) {
		f.footprint[spot{address: terraform.Join(s.address, name)}] = fmt.Sprint(sound)
	}
	for _, name := range sortedKeys(s.module.locals) {
		note("local."+name, s.evaluate(s.module.locals[name], nil).IsWhollyKnown())
	}
	for _, name := range sortedKeys(s.module.outputs) {
		note("output."+name, s.output(name).IsWhollyKnown())
	}
	for _, name := range sortedKeys(s.module.variables) {
		fails := func(condition hclsyntax.Expression) bool { return isFalse(s.evaluate(condition, nil)) }
		note("var."+name, !slices.ContainsFunc(s.module.variables[name].conditions, fails))
	}
}

// setting spells a value, and what it is made from if that is all that can be told.
func (f surveyor) setting(s *scope, b body, name string, symbols *hcl.EvalContext) string {
	if expr := b.arguments[name]; expr != nil {
		return f.expression(s, expr, symbols)
	}
	value := s.argument(b, name, symbols)
	text := outline(value, false)
	if !value.IsWhollyKnown() {
		for _, inner := range b.blocks[name] {
			for _, name := range inner.names() {
				text += f.setting(s, inner.body, name, symbols)
			}
		}
	}
	return text
}

func (f surveyor) expression(s *scope, expr hclsyntax.Expression, symbols *hcl.EvalContext) string {
	if expr == nil {
		return ""
	}
	value := s.evaluate(expr, symbols)
	parts := []string{outline(value, false)}
	if value.IsWhollyKnown() {
		return parts[0]
	}
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		switch e := node.(type) {
		case *hclsyntax.LiteralValueExpr:
			parts = append(parts, outline(e.Val, false))
		case *hclsyntax.ScopeTraversalExpr:
			parts = append(parts, outline(s.evaluate(e, symbols), false), f.source(s, nameAt(e.Traversal, 0), nameAt(e.Traversal, 1)))
		}
		return nil
	})
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(parts, "\n"))))
}

// source follows a local, or a module's variable or outputs, back, unless its value is known.
func (f surveyor) source(s *scope, root, name string) string {
	if f.sources[s] == nil {
		f.sources[s] = map[string]string{}
	}
	known, key := f.sources[s], root+"."+name
	if _, ok := known[key]; ok {
		return known[key]
	}
	known[key] = "" // ends a cycle
	switch {
	case root == "local" && !s.evaluate(s.module.locals[name], nil).IsWhollyKnown():
		known[key] = f.expression(s, s.module.locals[name], nil)
	case root == "var" && s.parent != nil && !s.input(name).IsWhollyKnown():
		known[key] = f.expression(s.parent, s.call.arguments[name], s.symbols)
	case root == "var" && s.parent == nil && s.run.terragrunt() != nil && !s.input(name).IsWhollyKnown():
		known[key] = f.unitInput(s.run.terragrunt(), name)
	case root == "module":
		known[key] = f.unknownOutputs(s, name)
	}
	return known[key]
}

// unitInput spells what one input of a Terragrunt unit is made from, and leaves out the others that are written beside it.
func (f surveyor) unitInput(unit *config, name string) string {
	at, inputs := unit.inputPlace(name)
	if object, ok := inputs.(*hclsyntax.ObjectConsExpr); ok {
		for _, item := range object.Items {
			if key, _ := asText(at.value(item.KeyExpr)); key == name {
				inputs = item.ValueExpr
			}
		}
	}
	return f.expression(at.scope, inputs, nil)
}

func (f surveyor) unknownOutputs(s *scope, call string) string {
	var parts []string
	for _, instance := range s.repetitions("module."+call, s.module.calls[call]) {
		called := s.called(call, instance)
		if called.module == nil {
			continue
		}
		for _, name := range sortedKeys(called.module.outputs) {
			if !called.output(name).IsWhollyKnown() {
				parts = append(parts, f.expression(called, called.module.outputs[name].arguments["value"], nil))
			}
		}
	}
	return strings.Join(parts, "\n")
}
