package setting

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/redact"
)

// Traffic gives one spelling to a protocol and its ports, which clients write in several ways.
// For ICMP the two numbers are a type and a code.
func Traffic(protocol, from, to string) string {
	protocol = strings.ToLower(protocol)
	switch protocol {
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

// Peer spells a CIDR block as EC2 stores it, and a security group without its account.
func Peer(peer string) string {
	if block, err := netip.ParsePrefix(peer); err == nil {
		return block.Masked().String()
	}
	if i := strings.Index(peer, "/sg-"); i >= 0 {
		return peer[i+1:]
	}
	return peer
}

// OfRule gives the value of a security group rule, whose key says all but its description.
func OfRule(description string) Value {
	if description == "" {
		return Present
	}
	return kept(redact.Prose, description)
}

// byContent reports whether a rule's key says what it allows, to a peer that has only one spelling.
// A group's name has another, which is its id.
func byContent(key string) bool {
	_, peer, _ := strings.Cut(key, " ")
	_, err := netip.ParsePrefix(peer)
	return err == nil || strings.HasPrefix(peer, "sg-") || strings.HasPrefix(peer, "pl-")
}

// putRules lists one rule for each peer that some members name.
func putRules(o object, m members, self string, peerNames ...string) {
	var peers []string
	for _, name := range peerNames {
		peers = append(peers, o.texts(name)...)
	}
	if o.text("self") == "true" {
		peers = append(peers, self)
	}
	protocol := o.text("ip_protocol", "protocol")
	if protocol == "" || o.hides("from_port", "to_port") {
		m.incomplete()
		return
	}
	if o.hides(peerNames...) || o.hides("self") {
		m.incomplete()
	}
	traffic := Traffic(protocol, o.text("from_port"), o.text("to_port"))
	for _, peer := range peers {
		key := traffic + " " + Peer(peer)
		if !byContent(key) {
			m.incomplete()
		}
		if peer != "" {
			m.put(key, o.unless(OfRule(o.text("description")), "description"))
		}
	}
}

func inlineRules(direction string) part {
	p := inline(direction, direction, nil).listing(byContent)
	p.read = func(group object, m members) {
		inline(direction, direction, func(o object, m members) {
			putRules(o, m, group.text("id"), "cidr_blocks", "ipv6_cidr_blocks", "prefix_list_ids", "security_groups")
		}).read(group, m)
	}
	return p
}

func readDirectedRule(o object, m members) {
	if o.text("type") == m.attribute {
		putRules(o, m, o.text("security_group_id"), "cidr_blocks", "ipv6_cidr_blocks", "prefix_list_ids", "source_security_group_id")
	}
}

func readSingleRule(o object, m members) {
	putRules(o, m, "", "cidr_ipv4", "cidr_ipv6", "prefix_list_id", "referenced_security_group_id")
}

func readRuleID(o object, m members) {
	if id := o.text("security_group_rule_id", "id"); strings.HasPrefix(id, "sgr-") {
		m.put(id, Present)
	}
}

// exclusiveRules describes a list of rules' ids, which governs every rule but does not say what any allows.
func exclusiveRules() []part {
	unlisted := func(_ object, m members) { m.incomplete() }
	return []part{
		{attribute: "ingress", Holding: Holding{"ingress_rule_ids", true}, read: unlisted},
		{attribute: "egress", Holding: Holding{"egress_rule_ids", true}, read: unlisted},
		{attribute: "rule", Holding: Holding{"ingress_rule_ids", true}, read: keysIn(Present, "ingress_rule_ids", "egress_rule_ids")},
	}
}

// Blackhole is the target of a route that drops its traffic.
const Blackhole = "a blackhole"

func readRoute(o object, m members) {
	destination := o.text("destination_cidr_block", "destination_ipv6_cidr_block", "cidr_block", "ipv6_cidr_block", "destination_prefix_list_id")
	target := o.text("gateway_id", "nat_gateway_id", "transit_gateway_id", "vpc_peering_connection_id", "vpc_endpoint_id", "egress_only_gateway_id",
		"carrier_gateway_id", "local_gateway_id", "core_network_arn", "transit_gateway_attachment_id", "network_interface_id")
	if o.text("blackhole") == "true" {
		target = Blackhole
	}
	m.put(Peer(destination), Of(target))
}

// OfACLEntry gives the value of an entry of a network ACL, whose key is its number.
func OfACLEntry(action, traffic, block string) Value {
	if action == "" || block == "" {
		return Unknown
	}
	return Of(strings.ToLower(action) + " " + traffic + " " + Peer(block))
}

// ICMP reports whether a protocol has types and codes in the place of ports.
func ICMP(protocol string) bool {
	return slices.Contains([]string{"icmp", "icmpv6"}, Traffic(protocol, "", ""))
}

func readACLEntry(o object, m members) {
	protocol, from, to := o.text("protocol"), "from_port", "to_port"
	if ICMP(protocol) {
		from, to = "icmp_type", "icmp_code"
	}
	traffic := Traffic(protocol, cmp.Or(o.text(from), "0"), cmp.Or(o.text(to), "0"))
	value := OfACLEntry(o.text("action", "rule_action"), traffic, o.text("cidr_block", "ipv6_cidr_block"))
	m.put(o.text("rule_no", "rule_number"), o.unless(value, "protocol", from, to))
}

func readACLRule(o object, m members) {
	if !o.hides("egress") && (o.text("egress") == "true") == (m.attribute == "egress") {
		readACLEntry(o, m)
	}
}

// World reports whether a CIDR block is the whole internet, or a slice of it too large to be anyone's own.
func World(cidr string) bool {
	if !strings.Contains(cidr, "/") {
		return false
	}
	p, err := netip.ParsePrefix(cidr)
	return err == nil && p.Bits() < 8 && !p.Addr().IsPrivate()
}
