package undo

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// permission is a security group rule, as EC2 takes it.
type permission struct {
	Protocol    string `json:"IpProtocol"`
	FromPort    *int   `json:"FromPort,omitzero"`
	ToPort      *int   `json:"ToPort,omitzero"`
	Ranges      []peer `json:"IpRanges,omitempty"`
	IPv6Ranges  []peer `json:"Ipv6Ranges,omitempty"`
	Groups      []peer `json:"UserIdGroupPairs,omitempty"`
	PrefixLists []peer `json:"PrefixListIds,omitempty"`
}

type peer struct {
	Range       string `json:"CidrIp,omitempty"`
	IPv6Range   string `json:"CidrIpv6,omitempty"`
	Group       string `json:"GroupId,omitempty"`
	PrefixList  string `json:"PrefixListId,omitempty"`
	Description string `json:"Description,omitempty"`
}

// groupRule revokes a rule that was authorized, and authorizes one that was revoked.
func groupRule(d drift) *call {
	verb, direction, ok := strings.Cut(d.call.Name, "SecurityGroup")
	if !ok || d.call.Prefix != "ec2" || !d.reversible() {
		return nil
	}
	var description string
	switch verb {
	case "Authorize":
		verb = "Revoke"
	case "Revoke":
		verb = "Authorize"
		description, _ = d.Wanted.Value.Text()
	default:
		return nil
	}
	p, ok := parsePermission(d.key(), description)
	if !ok {
		return nil
	}
	return aws("ec2", verb+"SecurityGroup"+direction).withParams(d, "groupId").withJSON("ipPermissions", []permission{p})
}

// parsePermission reads a rule's key, such as "tcp/22 0.0.0.0/0".
func parsePermission(key, description string) (permission, bool) {
	traffic, name, _ := strings.Cut(key, " ")
	p, ok := parseTraffic(traffic)
	block, err := netip.ParsePrefix(name)
	switch {
	case err == nil && block.Addr().Is4():
		p.Ranges = []peer{{Range: name, Description: description}}
	case err == nil:
		p.IPv6Ranges = []peer{{IPv6Range: name, Description: description}}
	case strings.HasPrefix(name, "sg-"):
		p.Groups = []peer{{Group: name, Description: description}}
	case strings.HasPrefix(name, "pl-"):
		p.PrefixLists = []peer{{PrefixList: name, Description: description}}
	default:
		return p, false
	}
	return p, ok
}

// parseTraffic is the inverse of setting.Traffic.
func parseTraffic(traffic string) (permission, bool) {
	if traffic == "all" {
		return permission{Protocol: "-1"}, true
	}
	if number, ok := strings.CutPrefix(traffic, "protocol-"); ok {
		return permission{Protocol: number}, true
	}
	protocol, ports, _ := strings.Cut(traffic, "/")
	first, last, isRange := strings.Cut(ports, "-")
	switch {
	case strings.HasPrefix(protocol, "icmp"): // a type and a code, of which -1 is any
		first, last = cmp.Or(first, "-1"), cmp.Or(last, "-1")
	case !isRange:
		last = first
	}
	from, fromErr := strconv.Atoi(first)
	to, toErr := strconv.Atoi(last)
	return permission{Protocol: protocol, FromPort: &from, ToPort: &to}, fromErr == nil && toErr == nil
}

// routeTargets gives the option for a route's target, by the start of its id.
var routeTargets = map[string]string{
	"igw": "gatewayId", "vgw": "gatewayId", "nat": "natGatewayId", "tgw": "transitGatewayId", "pcx": "vpcPeeringConnectionId",
	"eni": "networkInterfaceId", "eigw": "egressOnlyInternetGatewayId", "cagw": "carrierGatewayId", "lgw": "localGatewayId",
}

// route deletes a route that was added, or gives one its wanted target again.
func route(d drift) *call {
	if d.call.Prefix != "ec2" || d.call.Noun != "Route" {
		return nil
	}
	destinations := []string{"destinationCidrBlock", "destinationIpv6CidrBlock", "destinationPrefixListId"}
	i := slices.IndexFunc(destinations, func(name string) bool { return d.param(name) != "" })
	if i < 0 {
		return nil
	}
	if d.added() {
		return aws("ec2", "DeleteRoute").withParams(d, "routeTableId", destinations[i])
	}
	target, _ := d.Wanted.Value.Text()
	kind, _, _ := strings.Cut(target, "-")
	option, ok := routeTargets[kind]
	if !ok {
		return nil
	}
	operation := "ReplaceRoute"
	if d.Current == setting.Absent {
		operation = "CreateRoute"
	}
	return aws("ec2", operation).withParams(d, "routeTableId", destinations[i]).with(option, target)
}
