package code

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/driftledger/driftledger/internal/terraform"
	"github.com/driftledger/driftledger/internal/terraform/state"
)

// Inputs are what a root module is evaluated with.
type Inputs struct {
	// State gives the values that the code only refers to: ids, and what data sources read. It may be nil.
	State *state.State
	// Variables holds the JSON of values for the root's variables. They win over those in files.
	Variables map[string]string
	// Workspace is terraform.workspace, which is unknown if this is empty.
	Workspace string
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
	// Withheld lists those of the secret paths that Values leaves empty, since even their keys are secret.
	Withheld []string
	// Nulls lists the top-level arguments that are written, and come to null.
	Nulls []string
	// Ignores is ignore_changes, spelt as settings are: "tags[Name]", "health_check.interval". "*" is all.
	Ignores []string
	// DefaultTags lists the keys that the provider's default_tags give, and the resource's tags do not.
	DefaultTags []string
	// IgnoredTags and IgnoredTagPrefixes are the provider's ignore_tags.
	IgnoredTags, IgnoredTagPrefixes []string
	// IgnoredTagsUnknown means that ignore_tags could not be evaluated. Any tag
	// may then be ignored, so IgnoredTagPrefixes holds only the empty prefix.
	IgnoredTagsUnknown bool
	// Provider is shared by the instances of one provider configuration.
	Provider Provider
}

// Evaluate never fails: what it cannot work out is unknown. It does no I/O, and may be called concurrently.
func (c *Code) Evaluate(in Inputs) Evaluation {
	if c.modules[""] == nil {
		return Evaluation{Unexpanded: []string{""}}
	}
	e := Evaluation{Instances: map[string]Instance{}}
	if c.partial() {
		e.Unexpanded = []string{""}
	}
	e.add(c.start(in))
	return e
}

// start begins an evaluation, and gives the scope of the root module.
func (c *Code) start(in Inputs) *scope {
	state := cmp.Or(in.State, &state.State{})
	r := &run{
		budget: newBudget(len(state.Instances)), code: c, inputs: in, state: indexState(c, state),
		references: map[hclsyntax.Expression][]hcl.Traversal{}, templates: map[string]hclsyntax.Expression{}, unread: map[string]bool{},
	}
	r.nowhere = r.newScope(nil)
	return r.newScope(c.modules[""])
}

// run is one evaluation.
type run struct {
	budget
	code       *Code
	inputs     Inputs
	state      map[string]stored                        // by address
	references map[hclsyntax.Expression][]hcl.Traversal // those that each expression makes
	nowhere    *scope                                   // in which every reference is unknown
	templates  map[string]hclsyntax.Expression          // by their text
	unread     map[string]bool                          // the files that were asked for, and that the code does not hold
	config     *config                                  // see terragrunt
}

// add evaluates an instance of a module, and those that it calls.
func (e *Evaluation) add(s *scope) {
	if s.module == nil || s.run.total <= 0 {
		e.Unexpanded = append(e.Unexpanded, s.address)
		return
	}
	s.run.total -= len(s.module.resources) + len(s.module.calls)
	for _, name := range sortedKeys(s.module.resources) {
		if r := s.module.resources[name]; isAWS(r.typ) && !e.addResource(s, name, r) {
			e.Unexpanded = append(e.Unexpanded, terraform.Join(s.address, name))
		}
	}
	for _, name := range sortedKeys(s.module.calls) {
		call := s.expand("module."+name, s.module.calls[name])
		if call == nil {
			e.Unexpanded = append(e.Unexpanded, terraform.Join(s.address, "module."+name))
			continue
		}
		for _, instance := range call.instances {
			e.add(s.called(name, instance))
		}
	}
}

// addResource reports whether it added all of a block's instances.
func (e *Evaluation) addResource(s *scope, name string, r resource) bool {
	block := s.expand(name, r.body)
	if block == nil {
		return false
	}
	for _, instance := range block.instances {
		if s.run.total <= 0 {
			return false
		}
		address := terraform.Join(s.address, name+instance.key)
		e.Instances[address] = s.instance(r, instance, s.run.stored(address))
	}
	return true
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
