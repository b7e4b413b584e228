package code

import (
	"path/filepath"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/driftledger/driftledger/internal/terraform"
)

// scope is one instance of a module. It works out each value when it is first needed, and remembers it.
type scope struct {
	run     *run
	module  *module // nil if its code was not found
	key     string  // as in Code.Calls
	address string
	config  *config // set if it is the scope of a Terragrunt file, whose module has only locals

	parent  *scope           // nil for the root
	call    body             // the parent's module block
	symbols *hcl.EvalContext // each or count, for the arguments of the call

	values     map[reference]cty.Value
	shared     map[hclsyntax.Expression]cty.Value
	expansions map[string]*expansion
	children   map[string]*scope // by the address of the call's instance
	providers  map[string]provider
}

// reference names a value in a module: "var.a", or "aws_b.c" with one attribute of it, or with "" for all.
type reference struct{ name, attribute string }

func (r *run) newScope(m *module) *scope {
	return &scope{
		run: r, module: m, values: map[reference]cty.Value{}, shared: map[hclsyntax.Expression]cty.Value{},
		expansions: map[string]*expansion{}, children: map[string]*scope{}, providers: map[string]provider{},
	}
}

// called gives the scope of one instance of a module call.
func (s *scope) called(name string, instance repetition) *scope {
	address := "module." + name + instance.key
	if s.children[address] == nil {
		key := terraform.Join(s.key, name)
		c := s.run.newScope(s.run.code.modules[key])
		c.key, c.address = key, terraform.Join(s.address, address)
		c.parent, c.symbols = s, instance.symbols
		if s.module != nil {
			c.call = s.module.calls[name]
		}
		s.children[address] = c
	}
	return s.children[address]
}

// remember works a value out once. It is unknown meanwhile, which ends a cycle.
func (s *scope) remember(ref reference, work func() cty.Value) cty.Value {
	if _, ok := s.values[ref]; !ok {
		s.values[ref] = unknown
		s.values[ref] = s.run.apart(work)
	}
	return s.values[ref]
}

// resolve gives the value that a reference starts with, and the steps that are left.
// attribute, if not empty, is all that will be taken from the instances of a block with count or for_each.
func (s *scope) resolve(path hcl.Traversal, attribute string) (cty.Value, hcl.Traversal) {
	root, name := nameAt(path, 0), nameAt(path, 1)
	if s.config != nil && (root != "local" || name == "") {
		return s.config.variable(root), path[1:]
	}
	if s.module == nil || name == "" {
		return unknown, nil
	}
	address, rest := root+"."+name, path[2:]
	switch root {
	case "var":
		return s.input(name), rest
	case "local":
		return s.local(name), rest
	case "path", "terraform", "tofu":
		return s.surroundings(address), rest
	case "module":
		if call, ok := s.module.calls[name]; ok {
			return s.instances(address, call, rest, attribute, func(instance repetition, output string) cty.Value {
				return s.called(name, instance).outputs(output)
			}), rest
		}
	case "data":
		address += "." + nameAt(path, 2)
		if b, ok := s.module.data[address]; ok {
			return s.instances(address, b, path[3:], attribute, func(instance repetition, attribute string) cty.Value {
				return s.run.stored(terraform.Join(s.address, address+instance.key)).value(attribute)
			}), path[3:]
		}
	default:
		if r, ok := s.module.resources[address]; ok {
			return s.instances(address, r.body, rest, attribute, func(instance repetition, attribute string) cty.Value {
				return s.planned(r, instance, s.run.stored(terraform.Join(s.address, address+instance.key)), attribute)
			}), rest
		}
	}
	return unknown, nil
}

func (s *scope) local(name string) cty.Value {
	return s.remember(reference{name: "local." + name}, func() cty.Value { return s.evaluate(s.module.locals[name], nil) })
}

// instances gives the value of a resource or a module call. Where the steps that follow take one attribute,
// each instance has only that one, so that what is unknown or circular in the others does not matter.
func (s *scope) instances(address string, b body, rest hcl.Traversal, attribute string, value func(repetition, string) cty.Value) cty.Value {
	switch {
	case !b.repeated():
		attribute = nameAt(rest, 0)
	case len(rest) > 0:
		attribute = nameAt(rest, 1)
	}
	return s.remember(reference{address, attribute}, func() cty.Value {
		return s.expand(address, b).gather(func(instance repetition) cty.Value {
			v := s.run.apart(func() cty.Value {
				if !s.run.spend(1) {
					return unknown
				}
				return value(instance, attribute)
			})
			if attribute == "" {
				return v
			}
			return cty.ObjectVal(map[string]cty.Value{attribute: v})
		})
	})
}

// outputs gives one output, or an object of them all if the name is empty.
func (s *scope) outputs(name string) cty.Value {
	if s.module == nil {
		return unknown
	}
	if name != "" {
		return s.output(name)
	}
	all := map[string]cty.Value{}
	for _, name := range sortedKeys(s.module.outputs) {
		all[name] = s.output(name)
	}
	return cty.ObjectVal(all)
}

func (s *scope) output(name string) cty.Value {
	return s.remember(reference{"output", name}, func() cty.Value {
		arguments := s.module.outputs[name].arguments
		value := s.evaluate(arguments["value"], nil)
		if sensitive := arguments["sensitive"]; sensitive != nil && !isFalse(s.evaluate(sensitive, nil)) {
			return value.Mark(secret)
		}
		return value
	})
}

// surroundings gives what code can ask about where it runs. Paths are as Terraform gives them from the root's folder.
func (s *scope) surroundings(name string) cty.Value {
	switch name {
	case "terraform.workspace", "tofu.workspace":
		if s.run.inputs.Workspace != "" {
			return cty.StringVal(s.run.inputs.Workspace)
		}
	case "path.root":
		return cty.StringVal(".")
	case "path.module":
		if path, err := filepath.Rel(s.run.code.modules[""].folder, s.module.folder); err == nil {
			return cty.StringVal(filepath.ToSlash(path))
		}
	}
	return unknown
}
