package edit

import (
	"cmp"
	"strings"

	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// Rule is one security group rule.
type Rule struct {
	Egress  bool   // false also where the record does not give the direction
	Traffic string // "tcp/22", "udp/1000-2000", "all"
	Peer    string // a CIDR block, a security group or a prefix list
}

func (r Rule) setting() string { return part(direction(r.Egress), r.Traffic+" "+setting.Peer(r.Peer)) }

// describedRule is a rule with its description, which is no part of what tells it from others.
type describedRule struct {
	Rule
	description string
}

// edit gives the edit of an op on the rule, whose id may be unknown.
func (r describedRule) edit(op Op, id string) Edit {
	e := Edit{Setting: r.setting(), Op: op}
	if r.Peer != "" {
		e.Result, e.Fresh = after(op, setting.OfRule(r.description)), op == Add
	}
	if id != "" {
		e.Alias = part("rule", id)
	}
	return e
}

func (r Rule) words() string {
	traffic := r.Traffic
	if traffic == "all" {
		traffic = "all traffic"
	}
	if r.Egress {
		traffic = "outbound " + traffic
	}
	return traffic + " to " + r.Peer
}

func direction(egress bool) string {
	if egress {
		return "egress"
	}
	return "ingress"
}

func trafficOf(o object) string {
	return setting.Traffic(o.get("ipProtocol").String(), o.get("fromPort").String(), o.get("toPort").String())
}

// flatRule reads a rule with one peer, as responses and ModifySecurityGroupRules give it.
func flatRule(o object, egress bool) Rule {
	peer := cmp.Or(o.get("cidrIpv4").Str, o.get("cidrIpv6").Str, o.get("prefixListId").Str,
		o.get("referencedGroupId").Str, get(o.get("referencedGroupInfo"), "groupId").Str)
	return Rule{egress, trafficOf(o), peer}
}

// requestedRules gives one rule for each peer of each permission.
func (c *call) requestedRules(egress bool) (rules []describedRule) {
	for _, permission := range items(c.Request.get("ipPermissions")) {
		p := open(permission)
		traffic := trafficOf(p)
		for _, kind := range [...]string{"ipRanges", "ipv6Ranges", "groups", "prefixListIds"} {
			for _, peer := range items(p.get(kind)) {
				name := get(peer, "cidrIp", "cidrIpv6", "groupId", "prefixListId").Str
				if name == "" {
					name = get(peer, "groupName").Str
				}
				rules = append(rules, describedRule{Rule{egress, traffic, name}, get(peer, "description").Str})
			}
		}
	}
	if peer := c.param("cidrIp", "sourceSecurityGroupName"); peer != "" {
		rules = append(rules, describedRule{Rule: Rule{egress, trafficOf(c.Request.object), peer}})
	}
	return rules
}

// heldRule gives the rule that state held under an id before the call.
func (c *call) heldRule(id string) (Rule, bool) {
	h := c.Holder
	if h == nil || c.Later || id == "" {
		return Rule{}, false
	}
	value := func(name string) string {
		text, _ := h.Value(name).Text()
		return cmp.Or(h.Identifiers[name], text)
	}
	if h.ID != id && value("security_group_rule_id") != id {
		return Rule{}, false
	}
	r := Rule{
		Egress:  strings.Contains(h.Type, "egress") || value("type") == "egress",
		Traffic: setting.Traffic(cmp.Or(value("ip_protocol"), value("protocol")), value("from_port"), value("to_port")),
		Peer: cmp.Or(value("cidr_ipv4"), value("cidr_ipv6"), value("prefix_list_id"), value("referenced_security_group_id"),
			value("source_security_group_id"), value("self"), value("cidr_blocks"), value("ipv6_cidr_blocks"), value("prefix_list_ids")),
	}
	return r, r.Peer != "" && !strings.Contains(r.Peer, "\n") // several peers are several rules
}

// groupRules describes the authorizing and revoking of security group rules.
func groupRules(c *call) {
	egress := strings.HasSuffix(c.noun, "egress")
	op, verb := Add, "opened"
	if c.verb == "revoke" {
		op, verb = Remove, "closed"
	}
	ids, byID := map[Rule]string{}, map[string]Rule{}
	for _, r := range items(get(c.response(), "securityGroupRuleSet", "revokedSecurityGroupRuleSet")) {
		o := open(r)
		rule, id := flatRule(o, egress), o.get("securityGroupRuleId").Str
		ids[rule], byID[id] = id, rule
	}
	rules := c.requestedRules(egress)
	for _, item := range items(c.Request.get("securityGroupRuleIds")) {
		id := cmp.Or(get(item, "securityGroupRuleId").Str, item.Str)
		rule, known := byID[id]
		if !known || rule.Peer == "" {
			rule, known = c.heldRule(id)
		}
		if known {
			rules, ids[rule] = append(rules, describedRule{Rule: rule}), id
			continue
		}
		e := Edit{Setting: part(direction(egress), id), Op: op, Alias: part("rule", id), Result: after(op, setting.Unknown)}
		c.note(e, "removed", direction(egress)+" rule "+id)
	}
	for _, rule := range rules {
		c.note(rule.edit(op, ids[rule.Rule]), verb, rule.words()).first = setting.World(rule.Peer)
		if op == Add {
			c.rules = append(c.rules, rule.Rule)
		}
	}
	if len(c.notes) == 0 {
		c.note(Edit{Setting: Unlisted, Op: op}, c.did(), direction(egress)+" rules")
	}
}

// modifyGroupRules describes rules rewritten in place. Only state knows their direction, and what they allowed.
func modifyGroupRules(c *call) {
	var removals []note
	for _, update := range items(c.Request.get("securityGroupRule", "securityGroupRules", "securityGroupRuleSet")) {
		id, fields := get(update, "securityGroupRuleId").Str, open(get(update, "securityGroupRule"))
		was, held := c.heldRule(id)
		rule := describedRule{flatRule(fields, was.Egress), fields.get("description").Str}
		e, object := Edit{Setting: part("rule", id), Op: Set, Value: rule.Traffic + " " + rule.Peer}, id+": now open on "+rule.words()
		switch {
		case held && was == rule.Rule:
			e, object = rule.edit(Set, id), id+": description of "+rule.words()
		case held:
			removals = append(removals, note{Edit: c.vouched(describedRule{Rule: was}.edit(Remove, ""))})
			e, object = rule.edit(Add, id), was.words()+" → "+rule.words()
			fallthrough
		default:
			c.rules = append(c.rules, rule.Rule)
		}
		c.note(e, "changed rule", object).first = setting.World(rule.Peer)
	}
	c.notes = append(removals, c.notes...) // first, since one rule may become what another was
}

func describeGroupRules(c *call) {
	const verb = "changed the description of"
	for _, rule := range c.requestedRules(strings.HasSuffix(c.noun, "egress")) {
		c.note(rule.edit(Set, ""), verb, rule.words())
	}
	for _, item := range items(c.Request.get("securityGroupRuleDescriptions", "securityGroupRuleDescription")) {
		id := get(item, "securityGroupRuleId").Str
		if rule, held := c.heldRule(id); held {
			c.note(describedRule{rule, get(item, "description").Str}.edit(Set, id), verb, rule.words())
		} else {
			c.note(Edit{Setting: part("rule", id), Op: Set}, verb, "rule "+id)
		}
	}
}

// opOf reads the verb of a Create, Replace or Delete.
func (c *call) opOf() (Op, string) {
	switch c.verb {
	case "create", "add", "attach":
		return Add, "added"
	case "delete", "remove", "detach":
		return Remove, "removed"
	}
	return Set, "changed"
}
