package tfcode

import "github.com/driftledger/driftledger/internal/tfstate"

// Inputs are what a root module is evaluated with.
type Inputs struct {
	// State gives the values that the code only refers to: ids, and what data sources read. It may be nil.
	State *tfstate.State
}

// Evaluation is what the code wants of each instance. The zero value knows nothing.
type Evaluation struct {
	// Instances holds those of the AWS provider's resources, by address as a state spells it.
	Instances map[string]Instance
	// Unexpanded lists the addresses of the modules and resource blocks whose instances cannot be
	// told, because their code, count or for_each is unknown. The empty address is the root module.
	Unexpanded []string
}

// Instance is what the code says of one resource instance.
type Instance struct {
	Type string
	// Values is a JSON object of the arguments that are set, in the shape of a state's attributes: a
	// block is a list of objects. A null argument, or a dynamic block with no elements, is left out.
	// tags_all holds the tags together with the provider's default_tags. It may hold secrets.
	Values string
	// Unknown lists the paths that could not be evaluated, and so may be null. Secret lists those that
	// are set, to a sensitive value. Both are dotted, without list indexes; a map's key counts as a name.
	Unknown, Secret []string
	// Ignores is ignore_changes, spelt as settings are: "tags[Name]", "health_check.interval". "*" is all.
	Ignores []string
	// DefaultTags lists the keys that the provider's default_tags give, and the resource's tags do not.
	DefaultTags []string
	// IgnoredTags and IgnoredTagPrefixes are the provider's ignore_tags.
	IgnoredTags, IgnoredTagPrefixes []string
}

// Evaluate never fails: what it cannot work out is unknown.
func (c *Code) Evaluate(in Inputs) Evaluation { return Evaluation{Unexpanded: []string{""}} }

// Destination gives the address that an instance in state has once the code's moved blocks are applied.
func (c *Code) Destination(address string) string { return address }
