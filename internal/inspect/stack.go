package inspect

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/terraform"
	"github.com/driftledger/driftledger/internal/terraform/code"
	"github.com/driftledger/driftledger/internal/terraform/schema"
	"github.com/driftledger/driftledger/internal/terraform/setting"
	"github.com/driftledger/driftledger/internal/terraform/state"
)

// Stack is one version of a state, with its evaluated code. It holds secrets.
type Stack struct {
	name      string
	hasCode   bool
	instances map[string]*instance // by address
	addresses []string             // in order
	// region is one in which the state has resources, for reading those that are in none.
	region string
	// referring lists, under each id, name or other value, the instances that have it as a setting.
	referring map[setting.Value][]*instance
}

// instance is what a stack has at one address.
type instance struct {
	*ownership.Claim
	stored state.Instance
	code   *code.Instance // nil if the code has none, or its instances cannot be told
	// whole is the address of what it is a part of, or its own.
	whole string
}

// NewStack joins a state's version to the file that it came from, and to its code.
func NewStack(version tenure.Version, file *state.State, c *code.Code, evaluation code.Evaluation) *Stack {
	s := &Stack{name: version.Name, hasCode: version.Code != "", instances: map[string]*instance{}, referring: map[setting.Value][]*instance{}}
	named := map[ownership.Key][]ownership.Candidate{}
	for n := range version.Claims {
		claim := &version.Claims[n]
		if claim.Deposed {
			continue
		}
		i := &instance{Claim: claim, whole: claim.Address}
		if evaluated, ok := evaluation.Instances[c.Destination(claim.Address)]; ok {
			i.code = &evaluated
		}
		s.instances[claim.Address], s.region = i, max(s.region, claim.Region)
		for _, key := range claim.Keys() {
			if len(claim.Names) > 0 {
				named[key] = append(named[key], ownership.Candidate{Claim: claim})
			}
		}
		for _, value := range claim.Values {
			s.referring[value] = append(s.referring[value], i)
		}
	}
	for _, stored := range file.Instances {
		if i := s.instances[stored.Address]; i != nil {
			i.stored = stored
		}
	}
	for _, i := range s.instances {
		for _, key := range i.Keys() {
			if whole, ok := (ownership.Candidate{Claim: i.Claim}).WholeAmong(named[key]); ok {
				i.whole = whole.Address
				break
			}
		}
	}
	s.addresses = slices.Sorted(maps.Keys(s.instances))
	return s
}

// Addresses lists, in order, those of all the instances.
func (s *Stack) Addresses() []string { return slices.Clone(s.addresses) }

// Matching lists the instance at an address, or those in the block or the module that it names.
func (s *Stack) Matching(address string) []string {
	return slices.DeleteFunc(s.Addresses(), func(held string) bool {
		return !setting.Under(held, address) && terraform.Block(held) != address
	})
}

// WithFamilies gives those of some addresses that the stack has, with their wholes and those wholes' other parts.
// Any of them may decide a setting of the rest.
func (s *Stack) WithFamilies(addresses ...string) []string {
	wholes := map[string]bool{}
	for _, address := range addresses {
		if i := s.instances[address]; i != nil {
			wholes[i.whole] = true
		}
	}
	return slices.DeleteFunc(s.Addresses(), func(address string) bool { return !wholes[s.instances[address].whole] })
}

// Families groups some addresses by their wholes. The addresses of each are in order, as are the first of all.
func (s *Stack) Families(addresses []string) [][]string {
	var families [][]string
	for _, instances := range s.families(addresses) {
		family := make([]string, len(instances))
		for n, i := range instances {
			family[n] = i.Address
		}
		families = append(families, family)
	}
	slices.SortFunc(families, slices.Compare)
	return families
}

// families groups some instances by their wholes, in the order of those.
func (s *Stack) families(addresses []string) [][]*instance {
	byWhole := map[string][]*instance{}
	for _, address := range slices.Compact(slices.Sorted(slices.Values(addresses))) {
		if i := s.instances[address]; i != nil {
			byWhole[i.whole] = append(byWhole[i.whole], i)
		}
	}
	var families [][]*instance
	for _, whole := range slices.Sorted(maps.Keys(byWhole)) {
		families = append(families, byWhole[whole])
	}
	return families
}

func (s *Stack) types() []string {
	types := map[string]bool{}
	for _, i := range s.instances {
		types[i.Type] = true
	}
	return slices.Sorted(maps.Keys(types))
}

// ErrNewerState means that a newer provider wrote the state. An older one would accept it in silence, and misread it.
var ErrNewerState = errors.New("the state is newer than the provider")

// checkNotNewer goes by what the state holds, since it does not name its provider's version. Providers also drop types
// and attributes, so one that this provider lacks counts only if nothing shows the state to be the older.
func (s *Stack) checkNotNewer(schemas schema.Provider) error {
	strange, older := "", false
	for _, address := range s.addresses {
		i := s.instances[address]
		resource, known := schemas.Resources[i.Type]
		switch {
		case terraform.IsCloudControl(i.Type), i.stored.Values == "":
			continue
		case !known:
			strange = "the type " + i.Type
			continue
		case i.stored.SchemaVersion > resource.Version:
			return fmt.Errorf("%w: %s has schema version %d, and the provider only %d", ErrNewerState, address, i.stored.SchemaVersion, resource.Version)
		}
		onlyState, onlySchema := resource.Compare(i.stored.Values)
		older = older || i.stored.SchemaVersion < resource.Version || len(onlySchema) > 0
		if len(onlyState) > 0 {
			strange = strings.Join(onlyState, " or ") + " of " + i.Type
		}
	}
	if strange != "" && !older {
		return fmt.Errorf("%w, which does not know %s", ErrNewerState, strange)
	}
	return nil
}
