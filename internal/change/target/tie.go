package target

import (
	"cmp"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/catalog"
)

// role is what a key says of its resource in a call on two, such as a rename, a copy or a swap.
type role uint8

const (
	noRole role = iota
	source
	destination
)

var roles = map[string]role{
	"current": source, "existing": source, "from": source, "old": source, "source": source,
	"destination": destination, "new": destination, "peer": destination, "target": destination, "to": destination,
}

// roleOf goes by the first word of a key that gives a role.
func roleOf(key string) role {
	for _, word := range words(key) {
		if r := roles[word]; r != noRole {
			return r
		}
	}
	return noRole
}

// precedes reports whether a leaf is to replace the one found so far, if any: on the same side, it is shallower or likelier.
func (s *search) precedes(l, found *leaf) bool {
	return found == nil || l.side == found.side && l.depth < found.depth || l.depth == found.depth && s.likelier(l, found)
}

// likelier decides between two leaves that suit a rule equally. It goes by their keys alone, since an
// export or jq may put a record's keys in any order. Of the items of one list, the earlier stays.
func (s *search) likelier(a, b *leaf) bool {
	if a.side != b.side || a.path == b.path {
		return false
	}
	return cmp.Or(
		cmp.Compare(s.distance(a), s.distance(b)),
		cmp.Compare(s.roleRank(a), s.roleRank(b)),
		cmp.Compare(slices.Index(labelOrder, a.label), slices.Index(labelOrder, b.label)),
		byPath(a, b),
	) < 0
}

var labelOrder = []label{labelID, labelARN, labelName, labelEither, unlabelled}

// byPath puts the plainer key first: "appId" before "backendManagerAppId".
func byPath(a, b *leaf) int {
	return cmp.Or(cmp.Compare(len(a.path), len(b.path)), strings.Compare(a.path, b.path))
}

// distance is how little a leaf has to do with the call.
func (s *search) distance(l *leaf) int {
	switch {
	case l.arn != nil && l.arn.Prefix != s.call.Prefix:
		return 3
	case strings.Contains(s.noun, l.stem):
		return 0
	case slices.ContainsFunc(catalog.Kinds(s.call.Prefix), func(k *catalog.Kind) bool { return describe(k).names[0] == l.stem }):
		return 1
	}
	return 2
}

// roleRank prefers the resource as it was before the call, unless the call makes it.
func (s *search) roleRank(l *leaf) int {
	switch {
	case l.role == noRole:
		return 0
	case (l.role == destination) == s.creating():
		return 1
	}
	return 2
}
