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
	address, arn string
	*category
	tags packed.Map
	// named is false for a setting, which is no resource of its own.
	named, deposed, codeless bool
	live                     bool // the inventory has it
}

// A category is what a holding has in common with many others.
type category struct {
	state         *state
	hasARN        bool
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

// holdings is what the states hold now.
type holdings struct {
	states     []*state
	all        []*holding
	places     map[place]bool
	categories map[category]*category
	*lookups
}

// lookups find holdings. Only classing needs them.
type lookups struct {
	byARN *packed.Index // of places in all
	// Nearly every name has just one holding, which takes no slice.
	firstNamed map[nameKey]*holding
	laterNamed map[nameKey][]*holding
	parents    map[childKey]*holding
}

func newHoldings() *holdings {
	return &holdings{
		places: map[place]bool{}, categories: map[category]*category{},
		lookups: &lookups{firstNamed: map[nameKey]*holding{}, laterNamed: map[nameKey][]*holding{}, parents: map[childKey]*holding{}},
	}
}

func (l *lookups) addName(key nameKey, h *holding) {
	if l.firstNamed[key] == nil {
		l.firstNamed[key] = h
	} else {
		l.laterNamed[key] = append(l.laterNamed[key], h)
	}
}

// byName gives a new slice, in the order of adding, or nil.
func (l *lookups) byName(key nameKey) []*holding {
	first := l.firstNamed[key]
	if first == nil {
		return nil
	}
	return append([]*holding{first}, l.laterNamed[key]...)
}

// indexARNs follows the adding of the last state.
func (hs *holdings) indexARNs() {
	hs.byARN = packed.NewIndex(len(hs.all), func(i int) string {
		if !hs.all[i].hasARN {
			return ""
		}
		return hs.all[i].arn
	})
}

// listed finds an inventory's resources by ARN.
type listed struct {
	inventory *inventory.Inventory
	byARN     *packed.Index
}

func listedIn(inv *inventory.Inventory) listed {
	return listed{inv, packed.NewIndex(inv.Len(), func(i int) string {
		arn, _ := inv.Tagged(i)
		return plainARN(arn)
	})}
}

// tagged gives a claim's ARN and tags. Where the inventory tells them, it gives those, which are
// the ones that count and are in memory already.
func (l listed) tagged(c *ownership.Claim) (arn string, tags packed.Map) {
	arn = c.ARN
	if at := l.byARN.Find(plainARN(arn)); len(at) == 1 {
		arn, tags = l.inventory.Tagged(at[0])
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

func (hs *holdings) categoryOf(s *state, c *ownership.Claim) *category {
	a, hasARN := catalog.ParseARN(c.ARN)
	own := category{state: s, hasARN: hasARN, terraformType: c.Type, place: place{c.Account, c.Region}}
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
	return hs.categories[own]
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
		h := &holding{address: c.Address, category: hs.categoryOf(s, c), named: len(c.Names) > 0, deposed: c.Deposed}
		h.arn, h.tags = live.tagged(c)
		// The code of awscc instances is not read.
		h.codeless = !c.Coded() && !c.Deposed && !terraform.IsCloudControl(c.Type) &&
			(read[ownership.ModuleOf(c.Address, c.Type)] || c.Uncalled && read[""])
		for _, name := range c.Names {
			hs.addName(keyOf(h.service, c.Account, within(h.arn, name)), h)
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
	var found []*holding
	for _, at := range hs.byARN.Find(plainARN(it.ARN)) {
		found = append(found, hs.all[at])
	}
	if found != nil {
		return found
	}
	name := target.ShortName(cmp.Or(it.ARN, it.ID))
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
	found := hs.byName(key)
	if anywhere := keyOf(service, "", name); anywhere != key {
		found = append(found, hs.byName(anywhere)...)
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
