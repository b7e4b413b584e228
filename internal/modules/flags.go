package modules

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/driftledger/driftledger/internal/base/text"
)

// likeness is the part of their resource blocks that a module and its copy have in common.
const likeness = 0.8

var kinds = []Kind{Patched, SameException, NotApproved, Unpinned, LocalCopy, Behind, NoOwner, Bypassed, UnknownSource}

// flagUse flags what is wrong with the way in which modules are called, or not called, and orders all the flags.
func (r *review) flagUse(modules []*module) {
	approved := slices.DeleteFunc(slices.Clone(modules), func(m *module) bool { return !m.approved() })
	for _, m := range modules {
		r.flagCalls(m)
		if m.Owner == "" {
			r.Flags = append(r.Flags, Flag{Kind: NoOwner, Module: m.Source, Summary: m.Source + " has no owner. Name one under modules.owners."})
		}
		if m.Class != Local {
			continue
		}
		if i := slices.IndexFunc(approved, m.copies); i >= 0 {
			r.flagEach(LocalCopy, m, func(*call) string {
				return "looks like a copy of the approved " + approved[i].Source + ". Call that instead."
			})
		}
	}
	r.flagBypasses(approved)
	for state, addresses := range r.unknown {
		r.Flags = append(r.Flags, Flag{Kind: UnknownSource, State: state, Addresses: distinct(addresses), Summary: fmt.Sprintf(
			"%s has %s in modules whose source is not known. Set the state's code to a folder where terraform init has run.",
			state, text.Count(len(addresses), "resource"))})
	}
	slices.SortStableFunc(r.Flags, func(a, b Flag) int {
		return cmp.Or(slices.Index(kinds, a.Kind)-slices.Index(kinds, b.Kind), strings.Compare(a.State, b.State), strings.Compare(a.Summary, b.Summary))
	})
}

func (r *review) flagCalls(m *module) {
	r.flagEach(NotApproved, m, func(c *call) string {
		if c.class != Unapproved {
			return ""
		}
		return "is not approved. Replace it, or add it to modules.approved."
	})
	r.flagEach(Unpinned, m, func(c *call) string {
		if c.class == Local || c.pinned {
			return ""
		}
		return "is not pinned. Give an exact version, a version tag, a commit or a digest."
	})
	r.flagEach(Behind, m, func(c *call) string {
		own := release(c.version)
		if own == "" || semver.Compare(own, release(m.Versions[0])) >= 0 {
			return ""
		}
		return fmt.Sprintf("is at %s, behind %s, the newest in use. Upgrade it.", c.version, m.Versions[0])
	})
}

// flagEach gives one flag to the calls in a state that have the same fault. A sound call's fault is "".
func (r *review) flagEach(kind Kind, m *module, fault func(*call) string) {
	faulty := map[place][]string{}
	for _, c := range m.calls {
		if at := (place{c.state, fault(c)}); at.name != "" {
			faulty[at] = append(faulty[at], c.address)
		}
	}
	for at, addresses := range faulty {
		r.Flags = append(r.Flags, Flag{Kind: kind, Module: m.Source, State: at.state, Addresses: addresses,
			Summary: fmt.Sprintf("In %s, %s %s", at.state, m.Source, at.name)})
	}
}

// copies reports whether m has nearly the blocks of another module, or its name and one of its types.
// One block in common says little: many a module has only aws_s3_bucket.this.
func (m *module) copies(original *module) bool {
	shared := 0
	for block := range m.blocks {
		if original.blocks[block] {
			shared++
		}
	}
	if shared > 1 && float64(shared) >= likeness*float64(max(len(m.blocks), len(original.blocks))) {
		return true
	}
	if m.name() != original.name() {
		return false
	}
	types := original.types()
	return slices.ContainsFunc(m.types(), func(kind string) bool { return slices.Contains(types, kind) })
}

// name is "vpc" for ./modules/vpc, acme/vpc/aws, terraform-aws-vpc.git and modules.git//vpc.
func (m *module) name() string {
	id := m.Source
	if m.Class != Local && registryAddress.MatchString(id) && !strings.Contains(id, "//") && path.Base(id) == "aws" {
		id = path.Dir(id)
	}
	return strings.TrimPrefix(strings.TrimSuffix(path.Base(id), ".git"), "terraform-aws-")
}

// flagBypasses names, for each type, the approved module that declares it and the least besides:
// a role is better got from a module for roles than from one for functions.
func (r *review) flagBypasses(approved []*module) {
	covering := map[string]*module{}
	breadth := map[*module]int{}
	for _, m := range approved {
		types := m.types()
		breadth[m] = len(types)
		for _, kind := range types {
			if other := covering[kind]; other == nil || breadth[m] < breadth[other] {
				covering[kind] = m
			}
		}
	}
	for at, addresses := range r.direct {
		if m := covering[at.name]; m != nil && strings.HasPrefix(at.name, "aws") {
			r.Flags = append(r.Flags, Flag{Kind: Bypassed, Module: m.Source, State: at.state, Addresses: addresses, Summary: fmt.Sprintf(
				"%s declares %s directly, which the approved %s covers. Use the module if it fits.", at.state, at.name, m.Source)})
		}
	}
}
