package coverage

import (
	"cmp"
	"strings"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/coverage/inventory"
	"github.com/driftledger/driftledger/internal/finding"
)

// identity is what an inventory's entry and a record agree on, however each spells a resource.
type identity struct{ service, kind, account, region, name string }

func identify(service, kind, account, region, id string) identity {
	name := target.ShortName(id)
	switch {
	case service == "ec2" && target.Generated(name), service == "s3" && kind == "bucket":
		return identity{service: service, name: name}
	case catalog.Global(service):
		region = ""
	}
	return identity{service, kind, account, region, name}
}

func identityOf(r finding.Resource) identity {
	return identify(r.Service, r.Type, r.Account, r.Region, cmp.Or(r.ARN, r.ID))
}

func (it *Item) identity() identity {
	return identify(it.Service, it.Type, it.Account, it.Region, cmp.Or(it.ARN, it.ID))
}

// describe gives an entry's Item, before it is classed.
func describe(r *inventory.Resource) Item {
	it := Item{ARN: r.ARN, ID: cmp.Or(r.ID, r.Name), Account: r.Account, Region: r.Region}
	// A source's type is "ec2:vpc" or "AWS::EC2::VPC".
	service, kind, _ := strings.Cut(strings.TrimPrefix(r.Type, "AWS::"), ":")
	it.Service, it.Type = strings.ToLower(service), strings.ToLower(strings.TrimPrefix(kind, ":"))
	if a, ok := catalog.ParseARN(r.ARN); ok {
		it.ID, it.Service = a.Name, a.Prefix
		it.Account, it.Region = cmp.Or(it.Account, a.Account), cmp.Or(it.Region, a.Region)
		it.Type = cmp.Or(kindOf(a), it.Type)
	} else if k := catalog.KindOfID(it.Service, it.ID); k != nil {
		it.Type = k.Name
	}
	it.Stake = finding.ClassOf(it.Service, it.Type)
	return it
}

// kindOf gives an ARN's resource type, or "". IAM has none for a subscription, whose ARN extends its topic's.
func kindOf(a catalog.ARN) string {
	switch {
	case a.Prefix == "sns" && strings.Contains(resourcePart(a.Text), ":"):
		return "subscription"
	case a.Kind == nil:
		return ""
	}
	return a.Kind.Name
}

// resourcePart is what follows an ARN's account, without the ":*" that a log group's may end in.
func resourcePart(arn string) string {
	for range 5 {
		_, arn, _ = strings.Cut(arn, ":")
	}
	return plainARN(arn)
}

func plainARN(arn string) string { return strings.TrimSuffix(arn, ":*") }

func agree(a, b string) bool { return a == "" || b == "" || a == b }
