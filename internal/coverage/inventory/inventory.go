// Package inventory lists the live estate, from AWS's inventory services or from their saved replies.
package inventory

import (
	"iter"
	"strings"

	"github.com/driftledger/driftledger/internal/coverage/packed"
)

// Source is the service that an inventory came from.
type Source string

// The sources.
const (
	ResourceExplorer Source = "resource-explorer"
	Config           Source = "config"
	Tagging          Source = "tagging"
)

// Resource is one live resource.
type Resource struct {
	ARN     string // empty only if the source gives none and none can be built
	ID      string // the source's own, if it gives one
	Name    string
	Type    string // as the source spells it: "ec2:vpc", "AWS::EC2::VPC", or ""
	Account string
	Region  string // empty for a global resource
	// Tags is nil if the source does not tell them.
	Tags map[string]string
	// Default reports that the source marks it as one of AWS's defaults.
	Default bool
	// Related holds the ids of resources that the source says it is attached to or contained in.
	Related []string
}

// Inventory is what one source listed.
type Inventory struct {
	Source Source
	// Partial, if set, says why the list is known to be incomplete, such as a reply with a next page.
	Partial string

	resources []listing
}

// Add appends a resource. Unlike a Builder, it does not look for repeats.
func (inv *Inventory) Add(r Resource) { inv.resources = append(inv.resources, pack(r)) }

// Len counts the resources.
func (inv *Inventory) Len() int { return len(inv.resources) }

// At gives a resource by its place in the inventory, from 0.
func (inv *Inventory) At(i int) Resource { return inv.resources[i].unpack() }

// All gives the resources in order.
func (inv *Inventory) All() iter.Seq[Resource] {
	return func(yield func(Resource) bool) {
		for _, l := range inv.resources {
			if !yield(l.unpack()) {
				return
			}
		}
	}
}

// Tagged gives each resource's ARN and tags as the inventory keeps them, so holding on to them takes no more memory.
func (inv *Inventory) Tagged(i int) (arn string, tags packed.Map) {
	text := inv.resources[i].text
	return text.Next(), packed.Map(text.Next())
}

// Blind says what the source cannot see, and so what no figure drawn from it covers.
// An inventory drawn from several sources names them all, joined by "+".
func (s Source) Blind() string {
	var gaps []string
	for name := range strings.SplitSeq(string(s), "+") {
		switch Source(name) {
		case ResourceExplorer:
			gaps = append(gaps, "Resource Explorer does not see unsupported resource types, regions with no index, or what its view filters out.")
		case Config:
			gaps = append(gaps, "AWS Config does not see resource types, regions or accounts that it is not recording.")
		case Tagging:
			gaps = append(gaps, "The tagging API does not see resources that were never tagged, or regions that were not asked, and may list deleted ones.")
		}
	}
	return strings.Join(gaps, " ")
}
