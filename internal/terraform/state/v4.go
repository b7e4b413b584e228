package state

import (
	"fmt"
	"slices"

	"github.com/driftledger/driftledger/internal/terraform"
)

func (p *parser) resourceV4() {
	var module, mode, typ, name, provider string
	first := len(p.state.Instances)
	p.object(func(key string) {
		switch key {
		case "module":
			module = p.text()
		case "mode":
			mode = p.text()
		case "type":
			typ = p.intern(p.scalar())
		case "name":
			name = p.text()
		case "provider":
			provider = p.intern(p.scalar())
		case "instances":
			p.array(p.instanceV4)
		default:
			p.skip()
		}
	})
	if p.err == nil && (mode == "" || typ == "" || name == "") {
		p.err = fmt.Errorf("%w: the resource that ends at byte %d lacks its mode, type or name", ErrNotState, p.dec.InputOffset())
	}
	if p.err == nil && mode != "managed" && mode != "data" && mode != "ephemeral" {
		p.err = fmt.Errorf("%w: %s.%s has the unknown mode %q", ErrNotState, typ, name, mode)
	}
	// The members may come in any order, so only now is the resource known.
	if mode != "managed" {
		module = terraform.Join(module, mode)
	}
	for i := first; i < len(p.state.Instances); i++ {
		in := &p.state.Instances[i]
		in.Address, in.Type = terraform.Join(module, typ+"."+name)+in.Address, typ
		if in.Provider == "" {
			in.Provider = provider
		}
	}
	if mode != "managed" || !terraform.IsAWS(typ) {
		p.setApart(first)
	}
}

// setApart moves the instances from an index onwards to the state's Others.
func (p *parser) setApart(first int) {
	for _, in := range p.state.Instances[first:] {
		in.Attributes = nil
		p.state.Others = append(p.state.Others, in)
	}
	p.state.Instances = p.state.Instances[:first]
}

// instanceV4 adds an instance whose Address is only what follows the resource's name.
func (p *parser) instanceV4() {
	var in Instance
	var index, deposed string
	sensitive := map[string]bool{}
	p.object(func(key string) {
		switch key {
		case "index_key":
			index = p.index()
		case "deposed":
			deposed = p.text()
		case "provider": // OpenTofu, with for_each on a provider
			in.Provider = p.intern(p.scalar())
		case "schema_version":
			in.SchemaVersion = p.integer()
		case "attributes":
			attributes, values := p.attributes()
			in.Attributes, in.Values = append(attributes, in.Attributes...), values
		case "attributes_flat":
			in.Attributes = append(p.flatAttributes(), in.Attributes...)
		case "identity":
			p.identity(&in)
		case "sensitive_attributes":
			p.array(func() { sensitive[p.sensitivePath()] = true })
		default:
			p.skip()
		}
	})
	in.Address = index
	in.mark(sensitive)
	p.add(in, deposed)
}

func (p *parser) add(in Instance, deposedKey string) {
	if deposedKey != "" {
		in.Address += " (deposed object " + deposedKey + ")"
		in.Deposed = true
	}
	if all := p.state.Instances; len(all) == cap(all) { // append would grow a long list by only a quarter
		p.state.Instances = slices.Grow(all, len(all))
	}
	p.state.Instances = append(p.state.Instances, in)
}

// index reads an instance's key, as an address spells it.
func (p *parser) index() string {
	if p.peek() == '"' {
		return terraform.SpellKey(p.text())
	}
	if n := p.text(); n != "" {
		return "[" + n + "]"
	}
	return ""
}

func (p *parser) identity(in *Instance) {
	p.object(func(key string) {
		switch key {
		case "account_id":
			in.Account = p.intern(p.scalar())
		case "region":
			in.Region = p.intern(p.scalar())
		default:
			p.skip()
		}
	})
}

// sensitivePath reads a list of steps. It leaves out list indexes, so one marked element conceals its siblings too.
func (p *parser) sensitivePath() string {
	var path string
	name := func() {
		if p.peek() == '"' {
			path = terraform.Join(path, p.text())
		} else {
			p.skip()
		}
	}
	p.array(func() {
		p.member("value", func() {
			if p.peek() == '{' {
				p.member("value", name)
			} else {
				name()
			}
		})
	})
	return path
}
