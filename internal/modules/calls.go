package modules

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/terraform"
	"github.com/driftledger/driftledger/internal/terraform/code"
)

// module is a Module with what the flags need.
type module struct {
	Module
	calls  []*call
	blocks map[string]bool // "type.name", from its code and from state
}

func (m *module) approved() bool { return m.Class == ApprovedPinned || m.Class == ApprovedUnpinned }

// types lists the resource types that it declares.
func (m *module) types() []string {
	var types []string
	for block := range m.blocks {
		types = append(types, typeOf(block))
	}
	return distinct(types)
}

func typeOf(block string) string {
	kind, _, _ := strings.Cut(block, ".")
	return kind
}

// call is one state's call of a module whose source is known.
type call struct {
	source
	state, address string
	class          Class
	module         *module
}

// resolve classes a state's calls, by key. A local module inside a remote one is a part of that one.
// The module of a Terragrunt unit has the empty key.
func (r *review) resolve(state judge.State, root *code.Code) map[string]*call {
	calls, all := map[string]*call{}, map[string]code.Call{}
	maps.Copy(all, root.Calls)
	if source, ok := root.UnitSource(); ok {
		all[""] = source
	}
	for _, key := range slices.Sorted(maps.Keys(all)) { // a caller sorts before what it calls
		written, parentKey := all[key], key[:max(strings.LastIndexByte(key, '.'), 0)]
		parent := calls[parentKey]
		if root.UnitDeclares("module." + key) {
			parent = nil
		}
		folder, blocks := root.Module(key)
		c := &call{state: state.Name, address: callAddress(key)}
		switch {
		case written.Source == "", written.Local() && parentKey != "" && parent == nil:
			continue
		case !written.Local():
			callerFolder, _ := root.Module(parentKey)
			c.source = remote(written, callerFolder != "" || key == "")
			c.class = classOf(c.source, r.config.Modules.Approved)
			r.file(c, c.id, "")
		case parent != nil && parent.class != Local:
			c = parent
		default:
			c.source, c.class = local(parent, written.Source), Local
			// A path does not identify a local module: in two states it may name two folders, and two paths may name one.
			if folder == "" {
				folder = state.Name + "\n" + c.id
			}
			r.file(c, "\n"+folder, r.ownerOf(state))
		}
		for _, block := range blocks {
			if key != "" || !root.UnitDeclares(block) {
				c.module.blocks[block] = true
			}
		}
		calls[key] = c
	}
	return calls
}

// callAddress names the place of a call in a flag.
func callAddress(key string) string {
	if key == "" {
		return "terraform.source"
	}
	return terraform.ModuleAddress(key)
}

// local gives a local module's source as a path from the root module.
func local(parent *call, written string) source {
	id := path.Clean(strings.ReplaceAll(written, `\`, "/"))
	if parent != nil {
		id = path.Join(parent.id, id)
	}
	if !strings.HasPrefix(id, "..") {
		id = "./" + id
	}
	return source{id: id, spellings: []string{id}}
}

func classOf(s source, approved config.Globs) Class {
	switch {
	case !s.fits(approved):
		return Unapproved
	case s.pinned:
		return ApprovedPinned
	default:
		return ApprovedUnpinned
	}
}

// file adds a call to the module with an identity. The owner stands unless the configuration names one.
func (r *review) file(c *call, identity, owner string) {
	m := r.modules[identity]
	if m == nil {
		m = &module{Module: Module{Source: c.id, Class: c.class, Owner: owner}, blocks: map[string]bool{}}
		r.modules[identity] = m
	}
	owners := r.config.Modules.Owners
	if i := slices.IndexFunc(owners, func(o config.ModuleOwner) bool { return c.fits(o.Sources) }); i >= 0 {
		m.Owner = owners[i].Owner
	}
	if c.class == ApprovedUnpinned || m.Class == Unapproved {
		m.Class = c.class
	}
	c.module, m.calls = m, append(m.calls, c)
	m.States = append(m.States, c.state)
	if c.version != "" {
		m.Versions = append(m.Versions, c.version)
	}
}

func distinct(texts []string) []string {
	slices.Sort(texts)
	return slices.Compact(texts)
}
