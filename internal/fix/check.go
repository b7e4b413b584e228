package fix

import (
	"maps"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/wanted"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/terraform/code"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// kept reports whether the evaluated code wants a setting as it now is.
func (p *patcher) kept(d *drift) bool {
	in, coded := p.instances[d.address]
	if p.gone(d.address) {
		unexpanded := p.draft.Evaluate(p.draft.Inputs).Unexpanded
		return !coded && !slices.ContainsFunc(unexpanded, func(block string) bool { return block == "" || setting.Under(d.address, block) })
	}
	return d.transcribed || coded && (wants(in, d.Path, d.Current) || d.Alias != "" && listsRuleIDs(in.Type) && wants(in, d.Alias, existence(d.Current)))
}

func listsRuleIDs(typ string) bool { return typ == "aws_vpc_security_group_rules_exclusive" }

func existence(v setting.Value) setting.Value {
	if v == setting.Absent {
		return v
	}
	return setting.Present
}

func wants(in code.Instance, path string, current setting.Value) bool {
	c := wanted.CodeOf(in, nil)
	holding, held := c.Values.Holder(in.Type, path)
	if !held {
		return false
	}
	intent := c.Intent(in.Type, path, holding)
	switch {
	case intent.Treatment == setting.Ignored:
		return false
	case intent.Value != setting.Unknown:
		return setting.Same(in.Type, path, intent.Value, current)
	}
	// An exclusive list has only the names of its parts.
	if value, listed := c.Values[path]; holding.Exclusive && listed && value == setting.Unknown {
		return current != setting.Absent
	}
	return setting.Same(in.Type, path, c.Values.Get(in.Type, path), current)
}

// unappliedDefault reports whether a setting comes from the default of a root variable, and never had that value.
// The pipeline then most likely assigns the variable, so a new default would have no effect.
func (p *patcher) unappliedDefault(d *drift) bool {
	in, ok := p.Code.Evaluate(p.Code.Inputs).Instances[d.address]
	applied := p.applied(d)
	if !ok || !applied.Comparable() || wants(in, d.Path, applied) || wants(in, d.Path, d.Current) {
		return false
	}
	c := wanted.CodeOf(in, nil)
	if holding, _ := c.Values.Holder(in.Type, d.Path); c.Intent(in.Type, d.Path, holding).Treatment != setting.Enforced && slices.Contains(in.Nulls, d.Path) {
		return false // a null leaves the value to AWS, so any may have been applied
	}
	coded := c.Values.Get(in.Type, d.Path)
	bare, ok := p.Code.WithoutDefaults().Evaluate(p.Code.Inputs).Instances[d.address]
	return coded.Comparable() && (!ok || wanted.CodeOf(bare, nil).Values.Get(in.Type, d.Path) != coded)
}

// applied gives a setting's value before it drifted: that in state, unless a refresh has replaced it.
func (p *patcher) applied(d *drift) setting.Value {
	for _, in := range p.Code.Inputs.State.Instances {
		if p.Code.Destination(in.Address) != d.address {
			continue
		}
		value := setting.Read(setting.Source{Type: in.Type, JSON: in.Values, Hidden: in.Sensitive}).Get(in.Type, d.Path)
		if value.Differs(d.Current) {
			return value
		}
	}
	return d.Wanted.Value
}

// overreach finds a setting of the patched instances that the patch has changed though it did not drift.
func (p *patcher) overreach() (*drift, bool) {
	before := p.Code.Evaluate(p.Code.Inputs).Instances
	for _, address := range p.others.Except {
		old, was := before[address]
		in, is := p.instances[address]
		if !was && !is || p.gone(address) {
			continue
		}
		then, now := wanted.CodeOf(old, nil), wanted.CodeOf(in, nil)
		for _, path := range slices.Concat(slices.Sorted(maps.Keys(then.Values)), slices.Sorted(maps.Keys(now.Values))) {
			if then.Values[path] != now.Values[path] && !p.explained(address, in.Type, path) {
				return &drift{Setting: finding.Setting{Path: path}, address: address}, true
			}
		}
	}
	return nil, false
}

// explained reports whether a path is that of a drifted setting, or another spelling of one.
func (p *patcher) explained(address, typ, path string) bool {
	return slices.ContainsFunc(p.drifts, func(d *drift) bool {
		_, key := split(d.Path)
		_, alias := split(d.Alias)
		_, other := split(path)
		switch {
		case other != "" && setting.Shared(d.Path) && (other == key || other == alias):
			return true
		case d.address != address:
			return false
		}
		return d.Holder.IsSetting || setting.Under(path, d.Path) || setting.Under(d.Path, path) || setting.Shared(path) && !held(typ, path)
	})
}

// held reports whether a type lists a part in an argument, as against being that part.
func held(typ, path string) bool {
	_, ok := setting.Values{}.Holder(typ, path)
	return ok
}

// lacking names a required argument that is missing from the blocks that another lies in.
func lacking(in code.Instance, argument string) (string, bool) {
	sets := setting.SetPaths(in.Type, in.Values)
	for a := range catalog.TerraformArguments(in.Type) {
		dot := strings.LastIndexByte(a.Name, '.')
		if !a.Required || dot < 0 {
			continue
		}
		block := a.Name[:dot]
		if outer, _ := catalog.TerraformArgument(in.Type, block); outer.Form != catalog.Block {
			continue
		}
		if setting.Under(argument, block) && !slices.Contains(sets, a.Name) && !slices.Contains(in.Unknown, a.Name) && slices.Contains(sets, block) {
			return a.Name, true
		}
	}
	return "", false
}

// split gives "tags" and "team" for "tags[team]".
func split(path string) (name, key string) {
	name, key, _ = strings.Cut(path, "[")
	return name, strings.TrimSuffix(key, "]")
}
