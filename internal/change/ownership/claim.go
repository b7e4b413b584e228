// Package ownership joins a changed resource to the Terraform address that manages it.
package ownership

import (
	"cmp"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/base/parallel"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/redact"
	"github.com/driftledger/driftledger/internal/terraform"
	"github.com/driftledger/driftledger/internal/terraform/setting"
	"github.com/driftledger/driftledger/internal/terraform/state"
)

// maxListed bounds how many elements of a list (the users of a group) identify an instance.
const maxListed = 50

// Claim is what the ledger keeps of one managed instance. It is stored as JSON, and holds no secret.
type Claim struct {
	Address string `json:"address"` // unique among one version's claims
	Type    string `json:"type"`
	ID      string `json:"id,omitempty"`
	ARN     string `json:"arn,omitempty"` // its own, never a borrowed one
	Account string `json:"account,omitempty"`
	Region  string `json:"region,omitempty"`
	Deposed bool   `json:"deposed,omitzero"`
	// Names are the short names by which a record can call the instance itself.
	// A setting such as a bucket's policy has none.
	Names []string `json:"names,omitempty"`
	// Identifiers are the attributes that identify it or its whole, by name. A list has an element a line.
	Identifiers map[string]string `json:"identifiers,omitempty"`
	// Wholes lists the Identifiers that name what it is a part of.
	Wholes []string          `json:"wholes,omitempty"`
	Tags   map[string]string `json:"tags,omitempty"`
	// Values are its settings. They are empty if it has none, and nil if they are not known.
	Values setting.Values `json:"values,omitzero"`
	// SelectsWrites marks a trail with an event selector that takes management writes. Values may have only the selectors' digest.
	SelectsWrites bool `json:"selects_writes,omitzero"`
	// Code is what the code, as last read, says of the instance. It is nil if that has no block for it.
	Code *setting.Code `json:"code,omitzero"`
	// AppliedCode is an earlier reading that the state agrees with better, if there was one: see Recoded.
	AppliedCode *setting.Code `json:"applied_code,omitzero"`
	// Unwanted means that the code is known to have no such instance, so an apply would destroy or forget it.
	Unwanted bool `json:"unwanted,omitzero"`
	// Uncalled means that the code no longer calls its module.
	Uncalled bool `json:"uncalled,omitzero"`
	// Settings, Ignores and Sets are what ledger format 1 kept in the place of Values and Code: some plain
	// values, ignore_changes, and the names that the block has. New claims have none. Read them through
	// Value, IgnoredPaths and Coded.
	Settings map[string]string `json:"settings,omitempty"`
	Ignores  []string          `json:"ignores,omitempty"`
	Sets     []string          `json:"sets,omitempty"`
	// Children are what AWS made along with it, such as an instance's root volume.
	Children []Child `json:"made,omitempty"`
	// ChildIDs are what ledger format 1 kept in the place of Children. No claim is filed under them.
	ChildIDs []string `json:"children,omitempty"`
	// Aliases are further names to file it under: the lower case of a name that calls may spell in any
	// case, and the id of a part that calls may give without its whole.
	Aliases []string `json:"aliases,omitempty"`
}

// Scope is where a state's resources are when their entries do not say.
type Scope struct{ Account, Region string }

// Claims gives a state's claims, sorted by address.
func Claims(s *state.State, fallback Scope) []Claim {
	instances := byAddress(s)
	claims := parallel.Compute(instances, claimOf)
	siblings := map[string]*consensus{}
	for i, in := range instances {
		c := &claims[i]
		if siblings[in.Provider] == nil {
			siblings[in.Provider] = &consensus{}
		}
		siblings[in.Provider].account.add(c.Account)
		siblings[in.Provider].region.add(c.Region)
	}
	for i := range claims {
		c, agreed := &claims[i], siblings[instances[i].Provider]
		c.Account = cmp.Or(c.Account, agreed.account.value(), fallback.Account)
		c.nameAccount(instances[i])
		if !shapeOf(c.Type).global {
			c.Region = cmp.Or(c.Region, agreed.region.value(), fallback.Region)
		}
	}
	return slices.CompactFunc(claims, func(a, b Claim) bool { return a.Address == b.Address })
}

// claimOf gives what an instance shows without its siblings.
func claimOf(in *state.Instance) Claim {
	if terraform.IsCloudControl(in.Type) {
		in = withTagMap(in)
	}
	c := Claim{Address: in.Address, Type: in.Type, ID: in.Get("id"), Deposed: in.Deposed, Tags: tags(in)}
	c.identify(in)
	c.Aliases = c.aliases(in)
	c.Values, c.SelectsWrites = values(in), selectsWrites(in)
	c.Children = children(in)
	c.locate(in)
	return c
}

// nameAccount lets a setting of an account go by the account's id, as the calls on it do.
func (c *Claim) nameAccount(in *state.Instance) {
	s, account := shapeOf(c.Type), c.Account
	if s.prefix == "account" { // it may be set on a member of the organization
		account = cmp.Or(in.Get("account_id"), account)
	}
	likely := c.ARN == "" && strings.Contains(c.Type, "_account")
	if account != "" && (s.accountSetting || likely) && !slices.Contains(c.Names, account) {
		c.Names = append(c.Names, account)
	}
}

// byAddress sorts a state's instances, which is far cheaper by pointer than sorting their claims.
func byAddress(s *state.State) []*state.Instance {
	sorted := make([]*state.Instance, len(s.Instances))
	for i := range sorted {
		sorted[i] = &s.Instances[i]
	}
	slices.SortStableFunc(sorted, func(a, b *state.Instance) int { return strings.Compare(a.Address, b.Address) })
	return sorted
}

// consensus is where the instances of one provider configuration say that they are.
type consensus struct{ account, region vote }

// vote has a value only while everyone who knows agrees.
type vote struct {
	first string
	split bool
}

func (v *vote) add(s string) {
	v.first = cmp.Or(v.first, s)
	v.split = v.split || s != "" && s != v.first
}

func (v *vote) value() string {
	if v.split {
		return ""
	}
	return v.first
}

func (c *Claim) locate(in *state.Instance) {
	a := parseARN(c.ARN)
	c.Account = cmp.Or(in.Account, a.account)
	if !shapeOf(c.Type).global {
		// An ARN outranks the provider's region, from which a replica or a CloudFront web ACL can differ.
		c.Region = cmp.Or(a.region, in.Region, in.Get("region"))
	}
}

// identify sets the ARN, the Names, the Identifiers and the Wholes.
func (c *Claim) identify(in *state.Instance) {
	s := shapeOf(c.Type)
	if redact.SecretID(s.name) || !redact.Name.Keeps(c.ID) {
		c.ID = ""
	}
	if terraform.IsCloudControl(c.Type) {
		c.identifyByID(in, s)
		return
	}
	c.ARN = s.ownARN(in)
	for _, attribute := range s.keys {
		c.keep(in, attribute)
	}
	for _, attribute := range s.optional {
		c.keep(in, attribute)
	}
	for _, attribute := range s.wholes {
		// A replica key has the very key_id of its primary, and is no part of it.
		self := c.ARN != "" && len(s.keys) == 1 && !s.overridden && short(c.Identifiers[attribute]) == short(c.ARN)
		if c.Identifiers[attribute] != "" && !self {
			c.Wholes = append(c.Wholes, attribute)
		}
	}
	if c.ARN == "" && !s.overridden && (s.link || s.unkeyed && !target.Generated(c.ID)) {
		c.findReferences(in, s)
	}
	if c.Identifiers["self"] == "true" { // a rule whose source is its own group
		c.Identifiers["self"] = c.Identifiers["security_group_id"]
	}
	c.name(in, s)
}

// findReferences identifies a part for which the catalog has no telling keys by what it refers to.
func (c *Claim) findReferences(in *state.Instance, s *shape) {
	for _, a := range in.Attributes {
		if a.Literal || strings.Contains(a.Path, ".") || c.Identifiers[a.Path] != "" || !s.refers(a.Path, a.Value) {
			continue
		}
		c.keep(in, a.Path)
		if !widelyShared[a.Path] {
			c.Wholes = append(c.Wholes, a.Path)
		}
	}
}

func (c *Claim) keep(in *state.Instance, attribute string) {
	var values []string
	for _, a := range in.Attributes {
		if a.Path == attribute && len(values) < maxListed && (a.Value != "false" || attribute != "self") && redact.Name.Keeps(a.Value) {
			values = append(values, a.Value)
		}
	}
	if len(values) == 0 || attribute == "id" {
		return
	}
	if c.Identifiers == nil {
		c.Identifiers = map[string]string{}
	}
	slices.Sort(values)
	c.Identifiers[attribute] = strings.Join(values, "\n")
}

func (c *Claim) name(in *state.Instance, s *shape) {
	wholes, byARN := c.wholeNames(), short(c.ARN)
	extends := func(attribute string) bool { return strings.HasPrefix(c.ARN, c.Identifiers[attribute]+":") }
	if slices.Contains(wholes, byARN) && slices.ContainsFunc(c.Wholes, extends) {
		return // a subscription's ARN has the short name of its topic's
	}
	if byARN != "" {
		c.Names = append(c.Names, byARN)
	}
	add := func(id string, unless []string) {
		if id == c.ARN || id == byARN || !redact.Name.Keeps(id) {
			return
		}
		if name := short(id); name != "" && !slices.Contains(c.Names, name) && !slices.Contains(unless, name) {
			c.Names = append(c.Names, name)
		}
	}
	for _, attribute := range s.own {
		add(in.Get(attribute), wholes)
	}
	// The id of a part is its whole's, or made up by the provider, unless AWS generated it.
	if len(c.Wholes) == 0 || target.Generated(c.ID) {
		add(c.ID, wholes)
	}
	if name := in.Get("name"); name != "" && name != byARN && inARN(c.ARN, name) {
		add(name, nil)
	}
	if c.ARN != "" {
		add(s.secondID(in), wholes)
	}
}

// wholeNames are the short names of what the instance is a part of.
func (c *Claim) wholeNames() []string {
	var names []string
	for _, attribute := range c.Wholes {
		for value := range strings.Lines(c.Identifiers[attribute]) {
			names = append(names, short(strings.TrimSuffix(value, "\n")))
		}
	}
	return names
}

// PartOf reports whether the instance is a part or a setting of another, in the same account and region.
func (c *Claim) PartOf(whole *Claim) bool {
	if c.Account != whole.Account || c.Region != whole.Region || shapeOf(c.Type).prefix != shapeOf(whole.Type).prefix {
		return false
	}
	// A role, a user and a group can share a name, and an attribute's stem tells which is meant.
	return slices.ContainsFunc(c.Wholes, func(attribute string) bool {
		if referent := shapeOf(c.Type).referent(attribute); referent != "" && referent != strings.Replace(shapeOf(whole.Type).name, "aws_default_", "aws_", 1) {
			return false
		}
		return slices.ContainsFunc(strings.Split(c.Identifiers[attribute], "\n"), func(v string) bool { return slices.Contains(whole.Names, short(v)) })
	})
}

// PartOfAny is PartOf for many wholes, which are listed under each of their names.
func (c *Claim) PartOfAny(wholes map[string][]*Claim) bool {
	for _, attribute := range c.Wholes {
		for value := range strings.SplitSeq(c.Identifiers[attribute], "\n") {
			if slices.ContainsFunc(wholes[short(value)], c.PartOf) {
				return true
			}
		}
	}
	return false
}

// ModuleOf gives the module's part of the address of a resource of a type, or "" in the root module.
func ModuleOf(address, resourceType string) string {
	return address[:max(0, strings.LastIndex(address, "."+resourceType+"."))]
}
