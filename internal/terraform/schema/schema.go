// Package schema holds a provider's schemas, and does with them what Terraform does before it asks the provider for a plan.
package schema

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tidwall/gjson"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

// Provider is the schema of a provider's own block, and those of some of its resource types.
type Provider struct {
	Settings  Block
	Resources map[string]Resource
}

// Resource is the schema of one resource type. Version rises when the provider changes how state holds the type.
type Resource struct {
	Block
	Version int64
}

// Block is the content of a resource, or of a block inside one.
type Block struct {
	Attributes map[string]Attribute
	Blocks     map[string]Nested
}

// Attribute is a value that the code sets, the provider computes, or both.
type Attribute struct {
	Type                                               cty.Type
	Required, Optional, Computed, Sensitive, WriteOnly bool
}

func (a Attribute) settable() bool { return a.Required || a.Optional }

// Nesting is how many times a block may be written, and whether their order counts.
type Nesting int

// The nestings that the AWS provider uses.
const (
	Single Nesting = iota
	List
	Set
)

// Nested is a block inside another.
type Nested struct {
	Block
	Nesting Nesting
}

// Type is the type of the block's value.
func (b Block) Type() cty.Type {
	types := make(map[string]cty.Type, len(b.Attributes)+len(b.Blocks))
	for name, a := range b.Attributes {
		types[name] = a.Type
	}
	for name, nested := range b.Blocks {
		types[name] = nested.collect(nil).Type()
	}
	return cty.Object(types)
}

// collect makes the value of all the blocks of one name.
func (n Nested) collect(blocks []cty.Value) cty.Value {
	switch {
	case n.Nesting == List && len(blocks) == 0:
		return cty.ListValEmpty(n.Type())
	case n.Nesting == List:
		return cty.ListVal(blocks)
	case n.Nesting == Set && len(blocks) == 0:
		return cty.SetValEmpty(n.Type())
	case n.Nesting == Set:
		return cty.SetVal(blocks)
	case len(blocks) == 0:
		return cty.NullVal(n.Type())
	}
	return blocks[0]
}

// each is the opposite of collect.
func (n Nested) each(value cty.Value) []cty.Value {
	switch {
	case value.IsNull():
		return nil
	case n.Nesting == Single:
		return []cty.Value{value}
	}
	return value.AsValueSlice()
}

// Has reports whether the block has an attribute or a block of a name.
func (b Block) Has(name string) bool {
	_, isAttribute := b.Attributes[name]
	_, isBlock := b.Blocks[name]
	return isAttribute || isBlock
}

// Arguments lists, in order, the names that code can set.
func (b Block) Arguments() []string {
	names := slices.Collect(maps.Keys(b.Blocks))
	for name, a := range b.Attributes {
		if a.settable() {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Sensitive lists the dotted paths of the attributes that the provider marks as secret.
func (b Block) Sensitive() []string {
	var paths []string
	for name, a := range b.Attributes {
		if a.Sensitive {
			paths = append(paths, name)
		}
	}
	for name, nested := range b.Blocks {
		for _, inner := range nested.Sensitive() {
			paths = append(paths, name+"."+inner)
		}
	}
	return paths
}

// HoldsComputedSecret reports whether an instance, given its attributes as a state has them, has a secret that came from AWS.
func (b Block) HoldsComputedSecret(attributes string) bool {
	for name, a := range b.Attributes {
		if a.Sensitive && a.Computed && gjson.Get(attributes, name).String() != "" {
			return true
		}
	}
	return false
}

// Compare holds an instance's attributes, as a state has them, against the schema. It gives the dotted paths
// that only the state has, and those that only the schema does.
func (b Block) Compare(attributes string) (onlyState, onlySchema []string) {
	var walk func(b Block, prefix string, object gjson.Result)
	walk = func(b Block, prefix string, object gjson.Result) {
		stored := object.Map()
		for name := range stored {
			if !b.Has(name) {
				onlyState = append(onlyState, prefix+name)
			}
		}
		for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(b.Attributes)), maps.Keys(b.Blocks)) {
			if !stored[name].Exists() {
				onlySchema = append(onlySchema, prefix+name)
			}
		}
		for name, nested := range b.Blocks {
			for _, inner := range stored[name].Array() {
				walk(nested.Block, prefix+name+".", inner)
			}
		}
	}
	walk(b, "", gjson.Parse(attributes))
	slices.Sort(onlyState)
	slices.Sort(onlySchema)
	return slices.Compact(onlyState), slices.Compact(onlySchema)
}

// Config gives the value that Terraform would send for some code. The code is a JSON object in which each block is
// a list of objects. Write-only arguments are left out, since no plan compares them.
func (b Block) Config(code string) (cty.Value, error) { return b.config(gjson.Parse(code)) }

func (b Block) config(code gjson.Result) (cty.Value, error) {
	written, values := code.Map(), map[string]cty.Value{}
	for name, a := range b.Attributes {
		values[name] = cty.NullVal(a.Type)
		if argument := written[name]; argument.Exists() && a.settable() && !a.WriteOnly {
			value, err := ctyjson.Unmarshal([]byte(argument.Raw), a.Type)
			if err != nil { // which may quote the value
				return cty.NilVal, fmt.Errorf("%s is not of the type that the provider takes", name)
			}
			values[name] = value
		}
	}
	for name, nested := range b.Blocks {
		var blocks []cty.Value
		for _, inner := range written[name].Array() {
			block, err := nested.config(inner)
			if err != nil {
				return cty.NilVal, fmt.Errorf("%s.%w", name, err)
			}
			blocks = append(blocks, block)
		}
		values[name] = nested.collect(blocks)
	}
	return cty.ObjectVal(values), nil
}
