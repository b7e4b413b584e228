package edit

import "github.com/driftledger/driftledger/internal/terraform/setting"

func route(c *call) {
	destination := c.param("destinationCidrBlock", "destinationIpv6CidrBlock", "destinationPrefixListId")
	if destination == "" {
		return
	}
	op, verb := c.opOf()
	hop := c.param("gatewayId", "natGatewayId", "transitGatewayId", "vpcPeeringConnectionId", "networkInterfaceId", "instanceId",
		"vpcEndpointId", "egressOnlyInternetGatewayId", "carrierGatewayId", "localGatewayId", "coreNetworkArn", "transitGatewayAttachmentId")
	if c.param("blackhole") == "true" {
		hop = setting.Blackhole
	}
	if c.param("localTarget") == "true" {
		hop = "local"
	}
	object := "route " + destination
	if hop != "" {
		object += " via " + brief(hop)
	}
	target := given("route", hop)
	if hop == c.param("instanceId") { // state has the instance's network interface in its place
		target = setting.Unknown
	}
	c.note(Edit{Setting: part("route", setting.Peer(destination)), Op: op, Value: hop, Result: after(op, target), Fresh: op == Add}, verb, object)
}

func aclEntry(c *call) {
	number := c.param("ruleNumber")
	if number == "" {
		return
	}
	op, verb := c.opOf()
	side := direction(c.param("egress") == "true")
	e, object := Edit{Setting: part(side, number), Op: op, Result: setting.Absent, Fresh: op == Add}, side+" rule "+number
	if op != Remove {
		action, block, protocol := c.param("ruleAction"), c.param("cidrBlock", "ipv6CidrBlock"), c.param("aclProtocol", "protocol")
		from, to := get(c.Request.get("portRange"), "from"), get(c.Request.get("portRange"), "to")
		if setting.ICMP(protocol) {
			from, to = get(c.Request.get("icmpTypeCode"), "type"), get(c.Request.get("icmpTypeCode"), "code")
		}
		traffic := setting.Traffic(protocol, from.String(), to.String())
		e.Value, e.Result = join(action, traffic, block), setting.OfACLEntry(action, traffic, block)
		if protocol == "" || setting.ICMP(protocol) && !from.Exists() {
			e.Result = setting.Unknown
		}
		object += ": " + e.Value
	}
	c.note(e, verb, object)
}
