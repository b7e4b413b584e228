// Package inventory lists the live estate, from AWS's inventory services or from their saved replies.
package inventory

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
	Source    Source
	Resources []Resource
	// Partial, if set, says why the list is known to be incomplete, such as a reply with a next page.
	Partial string
}
