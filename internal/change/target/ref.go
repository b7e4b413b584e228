package target

import (
	"cmp"
	"strings"

	"github.com/driftledger/driftledger/internal/catalog"
)

// Ref names one resource. Prefix, Kind, Account, Region, Within and Name together are its identity:
// they are the same whether a record calls it by name, ARN or URL, in a create, a tagging call or a delete.
type Ref struct {
	ID      string `json:"id"` // as a person would know it
	ARN     string `json:"arn,omitempty"`
	Name    string `json:"name"` // ShortName of the id
	Prefix  string `json:"prefix"`
	Kind    string `json:"kind,omitempty"`    // the IAM resource type, as catalog.KindOf gives it
	Within  string `json:"within,omitempty"`  // what the name is unique in, if less than a region: an ECS service's cluster
	Account string `json:"account,omitempty"` // for a bucket, the account of the record
	Region  string `json:"region,omitempty"`  // empty for global services and buckets
}

// ShortName reduces an id, ARN, URL or name to the form that all spellings of one resource share.
func ShortName(id string) string {
	if arn, ok := catalog.ParseARN(id); ok {
		id = arn.Name
	}
	return shorten(id)
}

// shorten is ShortName for what is no ARN, or has been taken out of one.
func shorten(id string) string {
	id = plain(id)
	// Parameter Store's "/name" and "name" have one ARN.
	if len(id) > 1 && strings.LastIndexByte(id, '/') == 0 {
		return id[1:]
	}
	return id
}

// OfARN gives the Ref that a call would, given a resource's ARN. account is for one that has none.
func OfARN(text, account string) Ref {
	arn, _ := catalog.ParseARN(text)
	ref := Ref{ID: arn.Name, ARN: text, Name: shorten(arn.Name), Prefix: arn.Prefix, Account: cmp.Or(arn.Account, account), Region: arn.Region}
	if arn.Kind != nil {
		ref.Kind = arn.Kind.Name
	}
	if (arn.Kind == nil || arn.Kind.Within != nil) && arn.Within != "default" {
		ref.Within = arn.Within
	}
	if arn.Kind != nil && !arn.Kind.Regional || catalog.Global(ref.Prefix) {
		ref.Region = ""
	}
	return ref
}

// ref makes the Ref of the resource that a leaf names. Its ARN is one that the record holds, never a built one.
func (s *search) ref(l *leaf, kind *catalog.Kind, within string, arns map[string][]*leaf) Ref {
	ref := Ref{ID: plain(l.value), Name: l.shortName(), Prefix: s.call.Prefix, Account: s.record.Account(), Region: s.record.Region}
	if account, _, ok := cutQueueURL(l.value); ok {
		ref.Account = account
	}
	if Generated(ref.Name) {
		kind = cmp.Or(catalog.KindOfID(ref.Prefix, ref.Name), kind)
	}
	if kind != nil {
		ref.Prefix = kind.Prefix
	}
	arn := l.arn
	if arn != nil {
		ref.ID = arn.Name
	} else if name, ok := unqualified(kind, l.value); ok {
		ref.ID, ref.Name = name, shorten(name)
	}
	if arn == nil && lowerCases(ref.Prefix, kind) {
		ref.Name, within = strings.ToLower(ref.Name), strings.ToLower(within)
	}
	if arn == nil {
		arn = s.arnAmong(arns[ref.Name], ref.Prefix, kind)
	}
	if arn != nil {
		ref.ARN, ref.Prefix, ref.Region = arn.Text, arn.Prefix, arn.Region
		if arn.Account != "" && arn.Account != "aws" {
			ref.Account = arn.Account
		}
		if arn.Kind != nil || kind != nil && kind.Prefix != arn.Prefix {
			kind = arn.Kind
		}
		within = cmp.Or(arn.Within, within)
	}
	if kind != nil {
		ref.Kind = kind.Name
	}
	if kind != nil && !kind.Regional || catalog.Global(ref.Prefix) {
		ref.Region = ""
	}
	// A call may leave out the default cluster or event bus, and means the same.
	if (kind == nil || kind.Within != nil) && within != "default" {
		ref.Within = within
	}
	return ref
}

// lowerCases reports whether a service takes a name in any case, and stores it in lower case.
func lowerCases(prefix string, kind *catalog.Kind) bool {
	var name string
	if kind != nil {
		name = kind.Name
	}
	return catalog.LetterCaseOf(prefix, name) == catalog.CaseLowered
}

// within is the name of what a hit's name is unique in, as the request gives it.
func (s *search) within(h hit) string {
	kind := h.kind
	if kind == nil && h.whole != nil && h.leaf.label == labelName {
		return h.whole.leaf.shortName()
	}
	if kind == nil || kind.Within == nil {
		return ""
	}
	if l := s.best(describe(kind.Within), false); l != nil && (l.stem != "" || l.shortName() != h.leaf.shortName()) {
		return l.shortName()
	}
	return ""
}

// arnAmong gives the likeliest of the ARNs with a resource's name that are of its service and kind, or nil.
func (s *search) arnAmong(namesakes []*leaf, prefix string, kind *catalog.Kind) *catalog.ARN {
	var found *leaf
	for _, l := range namesakes {
		if l.arn.Prefix == prefix && (kind == nil || l.kind() == nil || l.kind().Name == kind.Name) && s.precedes(l, found) {
			found = l
		}
	}
	if found == nil {
		return nil
	}
	return found.arn
}

func (s *search) arnsByName() map[string][]*leaf {
	var arns map[string][]*leaf
	for i := range s.leaves {
		if arn := s.leaves[i].arn; arn != nil {
			if arns == nil {
				arns = map[string][]*leaf{}
			}
			name := ShortName(arn.Name)
			arns[name] = append(arns[name], &s.leaves[i])
		}
	}
	return arns
}
