package ownership

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/change/target"
)

// PartIndex finds, among many numbered addresses, those that a record can be about. A call on a part gives
// either its generated id or all of its identifiers, so each part is listed under its names and its rarest identifier.
type PartIndex struct {
	byValue map[string][]int
	// always holds the wholes, their settings, and the parts that no identifier tells apart.
	always []int
	// wholes holds the names of what the parts belong to.
	wholes map[string]bool
	size   int
}

// IndexParts indexes addresses, given the claims that each has had.
func IndexParts(addresses [][]*Claim) *PartIndex {
	counts := map[string]int{}
	for _, claims := range addresses {
		for _, c := range claims {
			for _, value := range c.ownIdentifiers() {
				counts[value]++
			}
		}
	}
	index := &PartIndex{byValue: map[string][]int{}, wholes: map[string]bool{}, size: len(addresses)}
	for i, claims := range addresses {
		for _, c := range claims {
			for _, name := range c.wholeNames() {
				index.wholes[name] = true
			}
			values := slices.Concat(c.Names, c.Aliases, []string{c.ID})
			for _, child := range c.Children {
				values = append(values, child.Name)
			}
			if own := c.ownIdentifiers(); len(own) > 0 {
				values = append(values, slices.MinFunc(own, func(a, b string) int { return counts[a] - counts[b] }))
			} else if len(c.Wholes) == 0 || !slices.ContainsFunc(c.Names, target.Generated) {
				index.always = append(index.always, i)
			}
			for _, value := range spellings(values) {
				index.byValue[value] = append(index.byValue[value], i)
			}
		}
	}
	return index
}

// ownIdentifiers lists the values that a call on a part must have, besides the name of its whole.
func (c *Claim) ownIdentifiers() []string {
	if len(c.Wholes) == 0 || c.Type == recordSetType || c.listsParts() {
		return nil
	}
	var values []string
	s := shapeOf(c.Type)
	protocol := cmp.Or(c.Identifiers["protocol"], c.Identifiers["ip_protocol"])
	anyProtocol := protocol == "-1" || protocol == "all"
	for _, attribute := range slices.Sorted(maps.Keys(c.Identifiers)) {
		value := c.Identifiers[attribute]
		// A record may leave these out, or spell them otherwise.
		loose := slices.Contains(s.optional, attribute) || implied(value) || attribute == "type" || strings.HasSuffix(attribute, "protocol") ||
			strings.HasSuffix(attribute, "_port") && (value == "0" || value == "-1" || anyProtocol)
		// A link between two resources is filed under both, and the end that is the key is the commonest value there.
		isOnlyWhole := len(c.Wholes) == 1 && c.Wholes[0] == attribute
		if !loose && !isOnlyWhole && (s.unkeyed || slices.Contains(s.keys, attribute)) {
			values = append(values, value)
		}
	}
	return values
}

// listsParts reports whether the instance holds a list of parts, and so bears on parts that it does not name.
func (c *Claim) listsParts() bool {
	return c.Type == "aws_iam_policy_attachment" || strings.HasSuffix(c.Type, "_exclusive") || strings.HasSuffix(c.Type, "_membership")
}

// spellings gives each line of some identifiers as a record's mentions have it.
func spellings(identifiers []string) []string {
	var all []string
	for _, identifier := range identifiers {
		for line := range strings.SplitSeq(identifier, "\n") {
			all = append(all, strings.ToLower(line), strings.ToLower(short(line)))
		}
	}
	return slices.Compact(all)
}

// Near gives, in order, at least the addresses that can bear on a question.
func (x *PartIndex) Near(q Question) []int {
	values := spellings(append(segments(q.Target.ARN), q.Target.Name, q.Target.ID))
	if parent, ok := q.whole(); ok {
		values = append(values, spellings([]string{parent.Name})...)
	}
	for _, side := range [...][]byte{q.Record.Request, q.Record.Response} {
		values = slices.AppendSeq(values, maps.Keys(newMentions(side).byValue))
	}
	return x.under(values)
}

// Around gives, in order, at least the addresses that can bear on the settings of a claim.
func (x *PartIndex) Around(c *Claim) []int {
	if !slices.ContainsFunc(c.Names, func(name string) bool { return x.wholes[name] }) {
		return x.under(spellings(slices.Concat(c.Names, c.wholeNames(), c.ownIdentifiers(), []string{c.ID})))
	}
	all := make([]int, x.size)
	for i := range all {
		all[i] = i
	}
	return all
}

func (x *PartIndex) under(values []string) []int {
	found := slices.Clone(x.always)
	for _, value := range values {
		if value != "" {
			found = append(found, x.byValue[value]...)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// HasSiblings reports whether identifiers tell the instance from other parts of its type on the same whole.
func (c *Claim) HasSiblings() bool { return len(c.ownIdentifiers()) > 0 }
