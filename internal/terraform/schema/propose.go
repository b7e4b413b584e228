package schema

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// Propose gives the value from which the provider makes its plan: the configuration, with the live
// value of each computed attribute that it leaves out.
func (b Block) Propose(live, config cty.Value) cty.Value {
	values := config.AsValueMap() // nil for a block with nothing in it, where the loops do nothing
	for name, a := range b.Attributes {
		if a.Computed && values[name].IsNull() {
			values[name] = live.GetAttr(name)
		}
	}
	for name, nested := range b.Blocks {
		values[name] = nested.collect(nested.propose(nested.each(live.GetAttr(name)), nested.each(values[name])))
	}
	return cty.ObjectVal(values)
}

// propose pairs a list's blocks by their place. A set's have no place, so one pairs only with a live block that it would leave as it is.
func (n Nested) propose(live, config []cty.Value) []cty.Value {
	for i, block := range config {
		if n.Nesting != Set {
			if i < len(live) {
				config[i] = n.Propose(live[i], block)
			}
			continue
		}
		same := slices.IndexFunc(live, func(candidate cty.Value) bool { return n.Propose(candidate, block).RawEquals(candidate) })
		if same >= 0 {
			config[i] = live[same]
			live = slices.Delete(live, same, same+1)
		}
	}
	return config
}

// AsConfig gives the configuration that asks for a live value: that value, less what only the provider computes.
func (b Block) AsConfig(live cty.Value) cty.Value {
	values := live.AsValueMap()
	for name, a := range b.Attributes {
		if !a.settable() {
			values[name] = cty.NullVal(a.Type)
		}
	}
	for name, nested := range b.Blocks {
		blocks := nested.each(values[name])
		for i, block := range blocks {
			blocks[i] = nested.AsConfig(block)
		}
		values[name] = nested.collect(blocks)
	}
	return cty.ObjectVal(values)
}
