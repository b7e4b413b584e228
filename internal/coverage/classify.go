package coverage

import (
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/coverage/inventory"
)

// verdict is a class, why, and the holding that the resource is or belongs to, if any.
type verdict struct {
	class  Class
	reason string
	holder *holding
}

// classifier classes the resources that no state holds.
type classifier struct {
	held     *holdings
	defaults map[string]bool // the ids that the source marks as AWS's
}

func (c classifier) classify(it *Item, r *inventory.Resource) verdict {
	for _, rule := range []func(*Item, *inventory.Resource) (verdict, bool){c.byState, c.bySource, c.byTag, c.byName, c.byAttachment} {
		if v, ok := rule(it, r); ok {
			return v
		}
	}
	return verdict{class: Unmanaged, reason: "no state holds it"}
}

func (c classifier) byState(it *Item, _ *inventory.Resource) (verdict, bool) {
	child := childKeyOf(it.Service, it.Type, place{it.Account, it.Region}, target.ShortName(it.ID))
	if parent := c.held.parents[child]; parent != nil {
		return verdict{Child, "AWS made it along with a managed " + parent.terraformType, parent}, true
	}
	for i, rule := range parentRules {
		if rule.service != it.Service {
			continue
		}
		match := parentPatterns()[i].FindStringSubmatch(resourcePart(it.ARN))
		if match == nil {
			continue
		}
		for _, h := range c.held.named(rule.parentService, it, target.ShortName(match[1])) {
			if agree(h.kind, rule.parentKind) && h.arn != "" {
				return verdict{Child, rule.reason, h}, true
			}
		}
	}
	return verdict{}, false
}

func (c classifier) bySource(it *Item, r *inventory.Resource) (verdict, bool) {
	var reason string
	switch {
	case r.Default:
		reason = "the inventory marks it as a default"
	case strings.HasSuffix(it.ARN, ":aws:"+resourcePart(it.ARN)):
		reason = "AWS owns it"
	case it.Type == "security-group" && r.Name == "default":
		reason = "a VPC's default security group"
	case it.Type == "internet-gateway" && slices.ContainsFunc(r.Related, func(id string) bool { return c.defaults[id] }):
		reason = "the gateway of a default VPC"
	}
	return verdict{class: AWSDefault, reason: reason}, reason != ""
}

func (c classifier) byTag(it *Item, r *inventory.Resource) (verdict, bool) {
	for _, rule := range tagRules {
		value, ok := r.Tags[rule.key]
		if !ok {
			continue
		}
		v := verdict{class: rule.class, reason: rule.reason + " " + value}
		if parents := c.held.named(rule.parent, it, target.ShortName(value)); rule.parent != "" && len(parents) > 0 {
			v.holder = parents[0]
		}
		return v, true
	}
	return verdict{}, false
}

func (classifier) byName(it *Item, _ *inventory.Resource) (verdict, bool) {
	part := resourcePart(it.ARN)
	for i, rule := range nameRules {
		if agree(rule.service, it.Service) && namePatterns()[i].MatchString(part) {
			return verdict{class: rule.class, reason: rule.reason}, true
		}
	}
	return verdict{}, false
}

// byAttachment makes the volumes and interfaces of an unmanaged instance its children, so that it
// counts once. Those of a managed instance are in its state, so one that is not was attached by hand.
func (c classifier) byAttachment(it *Item, r *inventory.Resource) (verdict, bool) {
	if it.Service != "ec2" || it.Type != "volume" && it.Type != "network-interface" {
		return verdict{}, false
	}
	for _, id := range r.Related {
		if strings.HasPrefix(id, "i-") && len(c.held.named("ec2", it, id)) == 0 {
			return verdict{class: Child, reason: "attached to the instance " + id}, true
		}
	}
	return verdict{}, false
}
