package ownership

import (
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/terraform/state"
)

// identifyByID identifies an instance of the awscc provider. Its id is the values of its identifying
// attributes, joined by "|", so the instance itself shows which those are.
func (c *Claim) identifyByID(in *state.Instance, s *shape) {
	segments := strings.Split(c.ID, "|")
	var own, marks []string
	for _, a := range in.Attributes {
		if a.Path == "id" || strings.Contains(a.Path, ".") || secretName(a.Path) {
			continue
		}
		noun, referent := stem(a.Path), s.referent(a.Path)
		self := a.Path == "arn" || a.Path == "name" || noun != a.Path && strings.HasSuffix(Squash(c.Type), Squash(noun))
		inID := slices.Contains(segments, a.Value)
		switch {
		case self && isARN(a.Value) && (c.ARN == "" || a.Path == "arn"):
			c.ARN = a.Value
		case !inID && !target.Generated(a.Value):
		case !inID:
			if self && (referent == "" || referent == s.name) {
				own = append(own, a.Value)
			}
		case !self && referent != "" && referent != s.name:
			c.keep(in, a.Path)
			c.Wholes = append(c.Wholes, a.Path)
		case self || target.Generated(a.Value):
			c.keep(in, a.Path)
			own = append(own, a.Value)
		case !slices.Contains(marks, a.Value): // a route has its destination under two names, and a call gives one
			c.keep(in, a.Path)
			marks = append(marks, a.Value)
		}
	}
	if c.ARN != "" || slices.Contains(own, c.ID) { // calls know it by a name of its own
		c.Wholes = nil
	}
	if len(c.Wholes) == 0 && len(segments) == 1 {
		own = append(own, c.ID)
		if c.ARN == "" && isARN(c.ID) {
			c.ARN = c.ID
		}
	}
	for _, id := range slices.Insert(own, 0, c.ARN) {
		if name := short(id); name != "" && !slices.Contains(c.Names, name) {
			c.Names = append(c.Names, name)
		}
	}
}

// withTagMap gives an awscc instance whose list of keys and values reads as the AWS provider's map of tags.
func withTagMap(in *state.Instance) *state.Instance {
	if in.Get("tags.#") == "" {
		return in
	}
	mapped, key := *in, ""
	mapped.Attributes = nil
	for _, a := range in.Attributes {
		switch {
		case a.Path == "tags.key":
			key = a.Value
		case a.Path == "tags.value" && key != "":
			mapped.Attributes = append(mapped.Attributes, state.Attribute{Path: "tags." + key, Value: a.Value})
			key = ""
		case !strings.HasPrefix(a.Path, "tags."):
			mapped.Attributes = append(mapped.Attributes, a)
		}
	}
	return &mapped
}
