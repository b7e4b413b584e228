package coverage

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/terraform"
)

// state is an indexed state, and when it was last written or applied.
type state struct {
	judge.State
	touched time.Time
}

// holding is what coverage needs of one claim.
type holding struct {
	state                       *state
	address, terraformType, arn string
	service, kind               string // kind is empty without an ARN
	place
	tags map[string]string
	// named is false for a setting, which is no resource of its own.
	named, deposed, codeless bool
	live                     bool // the inventory has it
}

type place struct{ account, region string }

// nameKey files a holding by a short name. An id that AWS generated needs no account.
type nameKey struct{ service, account, name string }

func keyOf(service, account, name string) nameKey {
	if target.Generated(name) {
		account = ""
	}
	return nameKey{service, account, name}
}

// childKey files a holding by what AWS made for it. An id that AWS generated needs nothing else.
type childKey struct {
	service, kind string
	place
	name string
}

func childKeyOf(service, kind string, at place, name string) childKey {
	if target.Generated(name) {
		return childKey{name: name}
	}
	return childKey{service, kind, at, name}
}

// holdings is what the states hold now.
type holdings struct {
	states  []*state
	all     []*holding
	byARN   map[string][]*holding
	byName  map[nameKey][]*holding
	parents map[childKey]*holding
	places  map[place]bool
}

func newHoldings() *holdings {
	return &holdings{byARN: map[string][]*holding{}, byName: map[nameKey][]*holding{}, parents: map[childKey]*holding{}, places: map[place]bool{}}
}

func (hs *holdings) add(s *state, claims []*ownership.Claim) {
	hs.states = append(hs.states, s)
	// An instance can be said to lack code only if its module's code was read.
	read := map[string]bool{}
	for _, c := range claims {
		if c.Coded() {
			read[""], read[ownership.ModuleOf(c.Address, c.Type)] = true, true
		}
	}
	for _, c := range claims {
		h := &holding{
			state: s, address: c.Address, terraformType: c.Type, arn: plainARN(c.ARN), place: place{c.Account, c.Region},
			tags: c.Tags, named: len(c.Names) > 0, deposed: c.Deposed,
		}
		// The code of awscc instances is not read.
		h.codeless = !c.Coded() && !c.Deposed && !terraform.IsCloudControl(c.Type) &&
			(read[ownership.ModuleOf(c.Address, c.Type)] || c.Uncalled && read[""])
		if a, ok := catalog.ParseARN(c.ARN); ok {
			h.service, h.kind = a.Prefix, kindOf(a)
			hs.byARN[h.arn] = append(hs.byARN[h.arn], h)
		} else if t, ok := catalog.TerraformType(c.Type); ok {
			h.service = t.Prefix
		} else if terraform.IsCloudControl(c.Type) {
			h.service = catalog.CloudControlType(c.Type).Prefix
		}
		for _, name := range c.Names {
			key := keyOf(h.service, c.Account, name)
			hs.byName[key] = append(hs.byName[key], h)
		}
		for _, id := range c.ChildIDs {
			hs.parents[childKey{name: id}] = h
		}
		for _, child := range c.Children {
			hs.parents[childKeyOf(child.Prefix, child.Kind, h.place, child.Name)] = h
		}
		hs.all = append(hs.all, h)
		hs.places[h.place], hs.places[place{account: c.Account}] = true, true
	}
}

// holders finds what holds a live resource: by ARN, or else by name within its service, kind, account and region.
func (hs *holdings) holders(it *Item) []*holding {
	if found := hs.byARN[plainARN(it.ARN)]; found != nil {
		return found
	}
	name := target.ShortName(cmp.Or(it.ARN, it.ID))
	var found []*holding
	for _, h := range hs.named(it.Service, it, name) {
		if h.is(it, name) {
			found = append(found, h)
		}
	}
	return found
}

// named finds the holdings of a name in an item's account and region.
func (hs *holdings) named(service string, it *Item, name string) []*holding {
	key := keyOf(service, it.Account, name)
	found := slices.Clone(hs.byName[key])
	if key.account != "" {
		found = append(found, hs.byName[nameKey{service, "", name}]...)
	}
	return slices.DeleteFunc(found, func(h *holding) bool { return !agree(h.region, it.Region) })
}

// is reports whether a holding of the same name is of the item's kind.
func (h *holding) is(it *Item, name string) bool {
	switch {
	case h.service == "ec2" && target.Generated(name):
		return true
	case h.arn == "":
		return target.Generated(name) || it.Type != "" && strings.HasSuffix(ownership.Squash(h.terraformType), ownership.Squash(it.Type))
	case it.ARN == "" || h.service == "iam": // a path is no part of a name
		return ownership.Squash(h.kind) == ownership.Squash(it.Type)
	}
	return resourcePart(h.arn) == resourcePart(it.ARN)
}
