package inventory

import (
	"slices"
	"unique"

	"github.com/driftledger/driftledger/internal/coverage/packed"
)

// A listing is a Resource as an inventory keeps it, in about a quarter of the memory.
type listing struct {
	text      packed.List // its ARN, tags, id and name, and then the related ids
	group     unique.Handle[group]
	isDefault bool
}

// A group is what a resource has in common with many others.
type group struct{ kind, account, region string }

func pack(r Resource) listing {
	texts := append([]string{r.ARN, string(packed.MapOf(r.Tags)), r.ID, r.Name}, r.Related...)
	return listing{packed.Of(texts...), unique.Make(group{r.Type, r.Account, r.Region}), r.Default}
}

func (l listing) unpack() Resource {
	g := l.group.Value()
	r := Resource{Type: g.kind, Account: g.account, Region: g.region, Default: l.isDefault}
	r.ARN = l.text.Next()
	r.Tags = packed.Map(l.text.Next()).Unpack()
	r.ID = l.text.Next()
	r.Name = l.text.Next()
	r.Related = slices.Collect(l.text.All())
	return r
}

// names gives the listing's ARN and id.
func (l listing) names() (arn, id string) {
	arn = l.text.Next()
	l.text.Next()
	return arn, l.text.Next()
}
