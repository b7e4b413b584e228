package edit

import (
	"cmp"
	"net/netip"
	"strings"
)

// Rule is one security group rule.
type Rule struct {
	Egress  bool   // false also where the record does not give the direction
	Traffic string // "tcp/22", "udp/1000-2000", "all"
	Peer    string // a CIDR block, a security group or a prefix list
}

// World reports whether a CIDR block is the whole internet, or a slice of it too large to be anyone's own.
func World(cidr string) bool {
	if !strings.Contains(cidr, "/") {
		return false
	}
	p, err := netip.ParsePrefix(cidr)
	return err == nil && p.Bits() < 8 && !p.Addr().IsPrivate()
}

func (r Rule) setting() string { return part(direction(r.Egress), r.Traffic+" "+r.Peer) }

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

// traffic gives one spelling to a protocol and its ports, which clients write in several ways.
func traffic(protocol, from, to string) string {
	switch protocol = strings.ToLower(protocol); protocol {
	case "-1", "all", "":
		return "all"
	case "6", "tcp":
		protocol = "tcp"
	case "17", "udp":
		protocol = "udp"
	case "1", "icmp":
		protocol = "icmp"
	case "58", "icmpv6":
		protocol = "icmpv6"
	default:
		return "protocol-" + protocol
	}
	switch {
	case from == "" || from == "-1":
		return protocol
	case to == "-1" || to == from && !strings.HasPrefix(protocol, "icmp"):
		return protocol + "/" + from
	}
	return protocol + "/" + from + "-" + to
}

func trafficOf(o object) string {
	return traffic(o.get("ipProtocol").String(), o.get("fromPort").String(), o.get("toPort").String())
}

// flatRule reads a rule with one peer, as responses and ModifySecurityGroupRules give it.
func flatRule(o object, egress bool) Rule {
	peer := cmp.Or(o.get("cidrIpv4").Str, o.get("cidrIpv6").Str, o.get("prefixListId").Str,
		o.get("referencedGroupId").Str, get(o.get("referencedGroupInfo"), "groupId").Str)
	return Rule{egress, trafficOf(o), peer}
}

// requestedRules gives one rule for each peer of each permission.
func (c *call) requestedRules(egress bool) (rules []Rule) {
	for _, permission := range items(c.Request.get("ipPermissions")) {
		p := open(permission)
		traffic := trafficOf(p)
		for _, kind := range [...]string{"ipRanges", "ipv6Ranges", "groups", "prefixListIds"} {
			for _, peer := range items(p.get(kind)) {
				name := get(peer, "cidrIp", "cidrIpv6", "groupId", "prefixListId").Str
				if name == "" {
					name = get(peer, "groupName").Str
				}
				rules = append(rules, Rule{egress, traffic, name})
			}
		}
	}
	if peer := c.param("cidrIp", "sourceSecurityGroupName"); peer != "" {
		rules = append(rules, Rule{egress, trafficOf(c.Request.object), peer})
	}
	return rules
}

// heldRule gives the rule that state holds under an id.
func (c *call) heldRule(id string) (Rule, bool) {
	h := c.Holder
	if h == nil || id == "" {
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
		Traffic: traffic(cmp.Or(value("ip_protocol"), value("protocol")), value("from_port"), value("to_port")),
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
			rules, ids[rule] = append(rules, rule), id
			continue
		}
		c.note(Edit{Setting: part(direction(egress), id), Op: op, Alias: part("rule", id)}, "removed", direction(egress)+" rule "+id)
	}
	for _, rule := range rules {
		e := Edit{Setting: rule.setting(), Op: op}
		if id := ids[rule]; id != "" {
			e.Alias = part("rule", id)
		}
		c.note(e, verb, rule.words()).first = World(rule.Peer)
	}
	if op == Add {
		c.rules = rules
	}
	if len(c.notes) == 0 {
		c.note(Edit{Setting: Unlisted, Op: op}, c.did(), direction(egress)+" rules")
	}
}

// modifyGroupRules describes rules rewritten in place. Only state knows their direction.
func modifyGroupRules(c *call) {
	for _, update := range items(c.Request.get("securityGroupRule", "securityGroupRules", "securityGroupRuleSet")) {
		id := get(update, "securityGroupRuleId").Str
		was, held := c.heldRule(id)
		rule := flatRule(open(get(update, "securityGroupRule")), was.Egress)
		e := Edit{Setting: part("rule", id), Op: Set, Value: rule.Traffic + " " + rule.Peer}
		object := id + ": now open on " + rule.words()
		switch {
		case held && was == rule:
			e.Value, object = "", id+": description of "+rule.words()
		case held:
			e.Old, object = was.Traffic+" "+was.Peer, was.words()+" → "+rule.words()
			fallthrough
		default:
			c.rules = append(c.rules, rule)
		}
		c.note(e, "changed rule", object).first = World(rule.Peer)
	}
}

func describeGroupRules(c *call) {
	for _, rule := range c.requestedRules(strings.HasSuffix(c.noun, "egress")) {
		c.note(Edit{Setting: rule.setting() + ".description", Op: Set}, "changed the description of", rule.words())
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

func route(c *call) {
	destination := c.param("destinationCidrBlock", "destinationIpv6CidrBlock", "destinationPrefixListId")
	if destination == "" {
		return
	}
	op, verb := c.opOf()
	hop := c.param("gatewayId", "natGatewayId", "transitGatewayId", "vpcPeeringConnectionId", "networkInterfaceId", "instanceId",
		"vpcEndpointId", "egressOnlyInternetGatewayId", "carrierGatewayId", "localGatewayId", "coreNetworkArn", "transitGatewayAttachmentId")
	if c.param("blackhole") == "true" {
		hop = "a blackhole"
	}
	object := "route " + destination
	if hop != "" {
		object += " via " + brief(hop)
	}
	c.note(Edit{Setting: part("route", destination), Op: op, Value: hop}, verb, object)
}

func aclEntry(c *call) {
	number := c.param("ruleNumber")
	if number == "" {
		return
	}
	op, verb := c.opOf()
	side := direction(c.param("egress") == "true")
	e, object := Edit{Setting: part(side, number), Op: op}, side+" rule "+number
	if op != Remove {
		ports := c.Request.get("portRange")
		e.Value = join(c.param("ruleAction"), traffic(c.param("aclProtocol", "protocol"), get(ports, "from").String(), get(ports, "to").String()),
			c.param("cidrBlock", "ipv6CidrBlock"))
		object += ": " + e.Value
	}
	c.note(e, verb, object)
}
