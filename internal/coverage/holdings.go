package coverage

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unique"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/coverage/inventory"
	"github.com/driftledger/driftledger/internal/coverage/packed"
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
	state        *state
	address, arn string
	*category
	tags packed.Map
	// named is false for a setting, which is no resource of its own.
	named, deposed, codeless bool
	live                     bool // the inventory has it
}

// A category is what a holding has in common with many others.
type category struct {
	terraformType string
	service, kind string // kind is empty without an ARN
	place
}

type place struct{ account, region string }

// nameKey files a holding by a short name. An id that AWS generated needs no account.
type nameKey struct {
	namespace unique.Handle[namespace]
	name      string
}

type namespace struct{ service, account string }

func keyOf(service, account, name string) nameKey {
	if target.Generated(name) {
		account = ""
	}
	return nameKey{unique.Make(namespace{service, account}), name}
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

// An index files holdings by a key. Nearly every key has just one, which takes no slice.
type index[K comparable] struct {
	first map[K]*holding
	rest  map[K][]*holding
}

func newIndex[K comparable]() index[K] { return index[K]{map[K]*holding{}, map[K][]*holding{}} }

func (x index[K]) add(key K, h *holding) {
	if x.first[key] == nil {
		x.first[key] = h
	} else {
		x.rest[key] = append(x.rest[key], h)
	}
}

// get gives a new slice, in the order of adding, or nil.
func (x index[K]) get(key K) []*holding {
	first := x.first[key]
	if first == nil {
		return nil
	}
	return append([]*holding{first}, x.rest[key]...)
}

// holdings is what the states hold now.
type holdings struct {
	states     []*state
	all        []*holding
	byARN      index[string]
	byName     index[nameKey]
	parents    map[childKey]*holding
	places     map[place]bool
	categories map[category]*category
}

func newHoldings() *holdings {
	return &holdings{
		byARN: newIndex[string](), byName: newIndex[nameKey](),
		parents: map[childKey]*holding{}, places: map[place]bool{}, categories: map[category]*category{},
	}
}

// listed finds an inventory's resources by ARN.
type listed struct {
	inventory *inventory.Inventory
	at        map[string]int
}

func listedIn(inv *inventory.Inventory) listed {
	l := listed{inv, make(map[string]int, inv.Len())}
	for i := range inv.Len() {
		if arn, _ := inv.Tagged(i); arn != "" {
			l.at[plainARN(arn)] = i
		}
	}
	return l
}

// tagged gives a claim's ARN and tags. Where the inventory tells them, it gives those, which are
// the ones that count and are in memory already.
func (l listed) tagged(c *ownership.Claim) (arn string, tags packed.Map) {
	arn = c.ARN
	if i, ok := l.at[plainARN(arn)]; ok {
		arn, tags = l.inventory.Tagged(i)
	}
	if tags == "" {
		tags = packed.MapOf(c.Tags)
	}
	return plainARN(arn), tags
}

// within gives a name as a part of a longer text, if it is one, so that the two share their memory.
func within(text, name string) string {
	if at := strings.LastIndex(text, name); at >= 0 {
		return text[at : at+len(name)]
	}
	return name
}

func (hs *holdings) categoryOf(c *ownership.Claim) (shared *category, hasARN bool) {
	own := category{terraformType: c.Type, place: place{c.Account, c.Region}}
	a, hasARN := catalog.ParseARN(c.ARN)
	if hasARN {
		own.service, own.kind = a.Prefix, kindOf(a)
	} else if t, ok := catalog.TerraformType(c.Type); ok {
		own.service = t.Prefix
	} else if terraform.IsCloudControl(c.Type) {
		own.service = catalog.CloudControlType(c.Type).Prefix
	}
	if hs.categories[own] == nil {
		hs.categories[own] = new(own)
	}
	return hs.categories[own], hasARN
}

func (hs *holdings) add(s *state, claims []*ownership.Claim, live listed) {
	hs.states = append(hs.states, s)
	// An instance can be said to lack code only if its module's code was read.
	read := map[string]bool{}
	for _, c := range claims {
		if c.Coded() {
			read[""], read[ownership.ModuleOf(c.Address, c.Type)] = true, true
		}
	}
	for _, c := range claims {
		category, hasARN := hs.categoryOf(c)
		h := &holding{state: s, address: c.Address, category: category, named: len(c.Names) > 0, deposed: c.Deposed}
		h.arn, h.tags = live.tagged(c)
		// The code of awscc instances is not read.
		h.codeless = !c.Coded() && !c.Deposed && !terraform.IsCloudControl(c.Type) &&
			(read[ownership.ModuleOf(c.Address, c.Type)] || c.Uncalled && read[""])
		if hasARN {
			hs.byARN.add(h.arn, h)
		}
		for _, name := range c.Names {
			hs.byName.add(keyOf(h.service, c.Account, within(h.arn, name)), h)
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
	if found := hs.byARN.get(plainARN(it.ARN)); found != nil {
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
	found := hs.byName.get(key)
	if anywhere := keyOf(service, "", name); anywhere != key {
		found = append(found, hs.byName.get(anywhere)...)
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
