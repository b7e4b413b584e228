package state

import (
	"strings"

	"github.com/driftledger/driftledger/internal/terraform"
)

// shownModule reads a module in the output of terraform show -json.
func (p *parser) shownModule() {
	var module string
	var own, others []int // its places in Instances and Others, among which those of its children may come
	p.object(func(key string) {
		switch key {
		case "address":
			module = p.text()
		case "resources":
			p.array(func() {
				if p.shownResource() {
					own = append(own, len(p.state.Instances)-1)
				} else {
					p.setApart(len(p.state.Instances) - 1)
					others = append(others, len(p.state.Others)-1)
				}
			})
		case "child_modules":
			p.array(p.shownModule)
		default:
			p.skip()
		}
	})
	qualify(p.state.Instances, own, module)
	qualify(p.state.Others, others, module)
}

// qualify adds the module to the addresses at some places, since Terraform 0.12 leaves it out.
func qualify(instances []Instance, places []int, module string) {
	for _, i := range places {
		instances[i].Address = terraform.WithModule(module, instances[i].Address)
	}
}

// shownResource adds an instance, and reports whether it is a managed one of the AWS provider.
func (p *parser) shownResource() bool {
	var in Instance
	var mode, index, deposed string
	sensitive := map[string]bool{}
	p.object(func(key string) {
		switch key {
		case "address":
			in.Address = p.text()
		case "mode":
			mode = p.text()
		case "type":
			in.Type = p.intern(p.scalar())
		case "index":
			index = p.index()
		case "provider_name":
			in.Provider = p.intern(p.scalar())
		case "deposed_key":
			deposed = p.text()
		case "schema_version":
			in.SchemaVersion = p.integer()
		case "values":
			in.Attributes, in.Values = p.attributes()
		case "identity":
			p.identity(&in)
		case "sensitive_values":
			p.sensitiveValues("", sensitive)
		default:
			p.skip()
		}
	})
	if !strings.HasSuffix(in.Address, "]") { // Terraform 0.12 leaves out the index too
		in.Address += index
	}
	in.mark(sensitive)
	p.add(in, deposed)
	return mode == "managed" && terraform.IsAWS(in.Type)
}

// sensitiveValues reads a copy of the values' shape, in which the sensitive ones are true.
func (p *parser) sensitiveValues(path string, sensitive map[string]bool) {
	switch kind := p.peek(); kind {
	case '{':
		p.object(func(name string) { p.sensitiveValues(terraform.Join(path, name), sensitive) })
	case '[':
		p.array(func() { p.sensitiveValues(path, sensitive) })
	default:
		if kind == 't' {
			sensitive[path] = true
		}
		p.skip()
	}
}
