package target

import (
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/catalog"
)

// rules are tried in order, and the first hit names the resource.
var rules = []func(*search) hit{
	(*search).byOverride,
	(*search).byTagging,
	(*search).byAccountSetting,
	(*search).byKind,
	(*search).byResourceKey,
	(*search).byNoun,
	(*search).byOwner,
	(*search).byListedResource,
	(*search).byAccount,
	(*search).byPartOfNoun,
	(*search).byAnyIdentifier,
	(*search).byNoResource,
}

func (s *search) byOverride() hit {
	h := s.field(s.call.Hints.Subject)
	h.subject = h.kind == nil || s.isNoun(h.kind)
	if owner := s.byOwner(); owner.leaf != nil {
		h.whole = &owner
	}
	return h
}

func (s *search) byOwner() hit {
	if h := s.field(s.call.Hints.Owner); h.leaf != nil && h.leaf.depth == 0 {
		return h
	}
	return hit{}
}

// byResourceKey reads calls such as PutResourcePolicy, which take a resource of any kind.
func (s *search) byResourceKey() hit {
	if s.creating() {
		return hit{}
	}
	l := s.first(func(l *leaf) bool { return l.side == request && l.stem == "resource" && l.label == labelARN })
	return hit{leaf: l, subject: s.noun == "resource", why: "the call is aimed at it"}
}

func (s *search) field(fields []catalog.Field) hit {
	for _, f := range fields {
		if l := s.first(func(l *leaf) bool { return strings.EqualFold(l.key, f.Key) }); l != nil {
			return hit{leaf: l, kind: catalog.KindNamed(s.call.Prefix, f.Kind), why: "the catalog names this key"}
		}
	}
	return hit{}
}

// first is the shallowest leaf that suits, and of those the likeliest.
func (s *search) first(suits func(*leaf) bool) *leaf {
	var found *leaf
	for i := range s.leaves {
		if l := &s.leaves[i]; suits(l) && s.precedes(l, found) {
			found = l
		}
	}
	return found
}

// byTagging reads the calls that take a resource of any kind.
func (s *search) byTagging() hit {
	if !s.tagging {
		return hit{}
	}
	l := s.first(func(l *leaf) bool { return l.side == request && l.stem == "resource" })
	if l == nil {
		l = s.first(func(l *leaf) bool { return l.side == request && l.arn != nil })
	}
	if l == nil {
		return hit{}
	}
	h := hit{leaf: l, why: "the call tags it"}
	if len(s.call.Resources) == 1 {
		h.kind = s.call.Resources[0].Kind
	}
	if typ := s.first(func(l *leaf) bool { return l.stem == "resourcetype" }); typ != nil {
		want := folded(typ.value)
		for _, k := range catalog.Kinds(s.call.Prefix) {
			if folded(k.Name) == want {
				h.kind = k
			}
		}
	}
	return h
}

// byKind takes the likeliest IAM type that the record names. If the call's noun is a part of that
// with an id of its own, such as a file system's mount target, the part is the subject.
func (s *search) byKind() hit {
	for _, c := range s.kinds {
		l := s.best(c, c.subject && s.creating())
		if l == nil {
			continue
		}
		c.subject = c.subject || l.label == labelARN && l.stem == s.noun // IAM's oidc-provider is an OpenIDConnectProvider
		h := hit{leaf: l, kind: c.kind, subject: c.subject, why: c.why}
		if c.subject {
			h.whole = s.wholeOf(c.kind)
			return h
		}
		if part := s.part(l); part.leaf != nil {
			if l.side == request && (l.stem != "" || !s.creating()) {
				part.whole = new(h)
			}
			return part
		}
		if s.createsAKind() {
			break
		}
		return h
	}
	return hit{}
}

// createsAKind is true of calls such as CreateSubnet. The ids in their requests are those of other
// resources, so one that failed may name nothing.
func (s *search) createsAKind() bool {
	return s.creating() && slices.ContainsFunc(s.kinds, func(k candidate) bool { return k.fit == equal })
}

func (s *search) wholeOf(kind *catalog.Kind) *hit {
	if kind.Whole != nil {
		if l := s.best(describe(kind.Whole), false); l != nil {
			return &hit{leaf: l, kind: kind.Whole}
		}
	}
	if h := s.byOwner(); h.leaf != nil {
		return &h
	}
	return nil
}

var (
	lifecycleVerbs = []string{"Create", "Delete", "Modify", "Update"}
	// settings belong to their resource even where they have an id.
	settings = []string{
		"association", "attachment", "attribute", "config", "configuration", "grant", "option", "permission", "policy",
		"setting", "statu", "type", "version",
	}
)

// part finds the noun's own key, beside that of its whole.
func (s *search) part(whole *leaf) hit {
	if !slices.Contains(lifecycleVerbs, s.call.Verb) || slices.ContainsFunc(settings, func(w string) bool { return strings.HasSuffix(s.noun, w) }) {
		return hit{}
	}
	if s.creating() && s.isNew(whole) {
		return hit{} // the call made the whole, and the rest of its noun only says how
	}
	if catalog.Lookup(s.call.Service, "Put"+s.call.Noun).Known {
		return hit{} // what is put is a setting, and its Delete must land where its Put did
	}
	h := s.byNoun()
	l := h.leaf
	if l == nil || l.side != request && !s.creating() || !strings.HasSuffix(s.noun, l.stem) || l.shortName() == whole.shortName() {
		return hit{}
	}
	if l.label == unlabelled && !s.goesByValue(l) {
		return hit{}
	}
	return h
}

// goesByValue reports whether a key that is just the call's noun names a part, as "alias" does in CreateAlias.
// Only what is both created and deleted has a life of its own; under any other such key is a setting's value.
func (s *search) goesByValue(l *leaf) bool {
	opposite := map[string]string{"Create": "Delete", "Delete": "Create"}[s.call.Verb]
	return opposite != "" && l.side == request && l.depth == 0 && !strings.ContainsAny(l.value, " \n") &&
		catalog.Lookup(s.call.Service, opposite+s.call.Noun).Known
}

func (s *search) byNoun() hit {
	if s.noun == "" {
		return hit{}
	}
	l := s.best(candidate{names: []string{s.noun}, label: labelID, subject: true}, s.creating())
	if l == nil {
		return hit{}
	}
	h := hit{leaf: l, subject: true, why: "the call is named for it"}
	if owner := s.byOwner(); owner.leaf != nil {
		if owner.leaf == l {
			owner.subject = true
			return owner
		}
		h.whole = &owner
	}
	return h
}

func (s *search) byListedResource() hit {
	l := s.first(func(l *leaf) bool { return l.side == listed && l.arn != nil && l.arn.Prefix == s.call.Prefix })
	if l == nil {
		l = s.first(func(l *leaf) bool { return l.side == listed })
	}
	return hit{leaf: l, subject: l != nil && s.isNoun(l.kind()), why: "CloudTrail lists it"}
}

func (s *search) isNoun(k *catalog.Kind) bool {
	return k != nil && fitOf(folded(k.Name), s.noun, "") >= qualified
}
