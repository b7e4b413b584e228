package fix

import (
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// rule is what a security group rule's key says: "tcp/22 10.0.0.0/8".
type rule struct {
	protocol, peer string
	from, to       int64
	ports          bool
}

func readRule(key string) rule {
	traffic, peer, _ := strings.Cut(key, " ")
	protocol, ports, _ := strings.Cut(traffic, "/")
	r := rule{protocol: strings.TrimPrefix(protocol, "protocol-"), peer: peer, ports: ports != ""}
	from, to, ranged := strings.Cut(ports, "-")
	r.from, _ = strconv.ParseInt(from, 10, 64) // with no ports, both are 0
	r.to, _ = strconv.ParseInt(to, 10, 64)
	switch icmp := setting.ICMP(protocol); {
	case protocol == "all":
		r.protocol = "-1"
	case icmp && !r.ports:
		r.from, r.to, r.ports = -1, -1, true
	case icmp && !ranged:
		r.to = -1
	case !ranged:
		r.to = r.from
	}
	return r
}

// peerArgument picks the name that goes with the rule's kind of peer.
func (r rule) peerArgument(ipv4, ipv6, prefixList, group string) string {
	switch {
	case strings.HasPrefix(r.peer, "sg-"):
		return group
	case strings.HasPrefix(r.peer, "pl-"):
		return prefixList
	case strings.Contains(r.peer, ":"):
		return ipv6
	}
	return ipv4
}

func (r rule) inlineArgument() string {
	return r.peerArgument("cidr_blocks", "ipv6_cidr_blocks", "prefix_list_ids", "security_groups")
}

// aclEntry reads an entry of a network ACL: "allow tcp/22 10.0.0.0/8".
func aclEntry(number, text string) (identity, content fields, err error) {
	action, rest, _ := strings.Cut(text, " ")
	r := readRule(rest)
	n, err := cty.ParseNumberVal(number)
	if err != nil || setting.ICMP(r.protocol) {
		return nil, nil, errNoArgument
	}
	content = fields{"action": cty.StringVal(action), "protocol": cty.StringVal(r.protocol), "from_port": cty.NumberIntVal(r.from), "to_port": cty.NumberIntVal(r.to)}
	content[destinationArgument(r.peer, "")] = cty.StringVal(r.peer)
	return fields{"rule_no": n}, content, nil
}

func destinationArgument(destination, prefix string) string {
	return rule{peer: destination}.peerArgument(prefix+"cidr_block", prefix+"ipv6_cidr_block", "destination_prefix_list_id", "")
}

// routeTargets gives the argument for each kind of target, by how its id starts.
var routeTargets = map[string]string{
	"igw": "gateway_id", "vgw": "gateway_id", "local": "gateway_id", "nat": "nat_gateway_id", "tgw": "transit_gateway_id",
	"pcx": "vpc_peering_connection_id", "vpce": "vpc_endpoint_id", "eigw": "egress_only_gateway_id",
	"cagw": "carrier_gateway_id", "lgw": "local_gateway_id", "eni": "network_interface_id",
}

// routeTarget sets the argument for a target, and unsets the others. prefix is the path of their block.
func routeTarget(typ, prefix, target string) fields {
	f := fields{}
	for _, name := range routeTargets {
		if _, ok := catalog.TerraformArgument(typ, prefix+name); ok {
			f[name] = null
		}
	}
	kind, _, _ := strings.Cut(target, "-")
	if name, ok := routeTargets[kind]; ok {
		f[name] = cty.StringVal(target)
	}
	return f
}
