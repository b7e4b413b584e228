package state

import (
	"strconv"
	"strings"

	"github.com/driftledger/driftledger/internal/terraform"
)

func (p *parser) moduleV3() {
	var path []string
	first := len(p.state.Instances)
	p.object(func(key string) {
		switch key {
		case "path":
			p.array(func() { path = append(path, p.text()) })
		case "resources":
			p.object(p.resourceV3)
		default:
			p.skip()
		}
	})
	if len(path) < 2 { // it starts with "root"
		return
	}
	module := terraform.ModuleAddress(strings.Join(path[1:], "."))
	for i := first; i < len(p.state.Instances); i++ {
		in := &p.state.Instances[i]
		in.Address = module + "." + in.Address
	}
}

// resourceV3 reads the entry under a key such as "aws_instance.web.0" or "data.aws_ami.base".
func (p *parser) resourceV3(key string) {
	typ, name, _ := strings.Cut(key, ".")
	if !terraform.IsAWS(typ) {
		p.skip()
		return
	}
	if base, index, counted := strings.Cut(name, "."); counted {
		name = base + "[" + index + "]"
	}
	object := func(deposedKey string) {
		in := Instance{Address: typ + "." + name, Type: typ}
		var id string
		p.object(func(key string) {
			switch key {
			case "id":
				id = p.text()
			case "attributes":
				in.Attributes = p.flatAttributes()
			default:
				p.skip()
			}
		})
		if id != "" && in.Get("id") == "" {
			in.Attributes = append(in.Attributes, Attribute{Path: "id", Value: id})
		}
		if len(in.Attributes) > 0 {
			p.add(in, deposedKey)
		}
	}
	var provider string
	first, deposed := len(p.state.Instances), 0
	p.object(func(key string) {
		switch key {
		case "primary":
			object("")
		case "deposed":
			p.array(func() {
				deposed++
				object(strconv.Itoa(deposed))
			})
		case "provider":
			provider = p.text()
		default:
			p.skip()
		}
	})
	for i := first; i < len(p.state.Instances); i++ {
		p.state.Instances[i].Provider = provider
	}
}
