package target

import (
	"cmp"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/catalog"
)

// swappingVerbs begin the calls that change both their source and their destination.
var swappingVerbs = []string{"Failover", "Move", "Swap", "Switchover"}

// withOtherSides adds the resources that change places in a swap to the one that a hit names.
func (s *search) withOtherSides(h hit, n Naming) Naming {
	if !slices.Contains(swappingVerbs, s.call.Verb) {
		return n
	}
	stems := []string{h.leaf.stem} // one side may be given by both its name and its id
	for _, other := range s.sides(h) {
		if slices.Contains(stems, other.leaf.stem) {
			continue
		}
		stems = append(stems, other.leaf.stem)
		added := slices.DeleteFunc(s.targets(other), func(t Target) bool { return slices.ContainsFunc(n.Targets, t.same) })
		if len(added) > 0 {
			n.Targets = append(n.Targets, added...)
			n.Reason += "; it also changes " + string(other.leaf.side) + other.leaf.path
		}
	}
	return n
}

// sides finds the keys that give a resource of the call's service as a source or a destination, best first.
// A move changes the places that it is between only if they are of the kind that it acts on.
func (s *search) sides(h hit) []hit {
	var found []hit
	for i := range s.leaves {
		l := &s.leaves[i]
		// The green side of a blue/green deployment takes the blue one's name, so nothing is left under its own.
		if role := roleOf(l.key); role == noRole || role == destination && s.call.Noun == "BlueGreenDeployment" {
			continue
		}
		if kind := s.kindNamedBy(l); kind != nil && (s.call.Verb != "Move" || kind == h.kind) {
			found = append(found, hit{leaf: l, kind: kind})
		}
	}
	score := func(h hit) float64 { return describe(h.kind).score(h.leaf, s.noun) }
	slices.SortStableFunc(found, func(a, b hit) int {
		return cmp.Or(cmp.Compare(a.leaf.side, b.leaf.side), cmp.Compare(score(b), score(a)), byPath(a.leaf, b.leaf))
	})
	return found
}

// kindNamedBy gives the kind of a leaf's ARN, or else the call's kind that its key ends with, or nil.
func (s *search) kindNamedBy(l *leaf) *catalog.Kind {
	if l.arn != nil && l.arn.Prefix == s.call.Prefix {
		return l.arn.Kind
	}
	if l.arn != nil || l.label == unlabelled {
		return nil
	}
	for _, c := range s.kinds {
		if slices.ContainsFunc(c.names, func(name string) bool { return strings.HasSuffix(l.stem, name) }) {
			return c.kind
		}
	}
	return nil
}

// same reports whether two targets are one resource, however the record spells them.
func (t Target) same(other Target) bool {
	t.ID, t.ARN = other.ID, other.ARN
	return t.Ref == other.Ref
}
