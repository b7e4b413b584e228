package severity

import (
	"strings"

	"github.com/driftledger/driftledger/internal/change/edit"
)

func access(c *change) string {
	for _, g := range c.Grants {
		if account := c.outsider(g); account != "" {
			return "grants access to account " + account
		}
	}
	switch c.Call.Prefix {
	case "iam", "sso", "sso-directory", "identitystore", "organizations", "ram", "rolesanywhere", "lakeformation":
		return "changes identities or permissions"
	}
	found := c.states(func(e edit.Edit) bool {
		switch e.Attribute() {
		case "policy", "resource_policy", "access_policies", "acl", "role", "shared_accounts", "launch_permission",
			"create_volume_permission", "public_access_block", "iam_instance_profile":
			// Auto Scaling's policies scale, and every new function has a role.
			return !strings.HasSuffix(c.Call.Prefix, "autoscaling") && !c.whole(edit.Add)
		}
		return false
	})
	if found || len(c.Grants) > 0 {
		return "changes who has access"
	}
	return ""
}

func network(c *change) string {
	switch c.Call.Prefix {
	case "route53", "route53resolver", "route53domains", "elasticloadbalancing", "cloudfront", "directconnect", "globalaccelerator",
		"network-firewall", "networkmanager", "vpc-lattice", "waf", "waf-regional", "wafv2", "shield":
		return "changes the network"
	case "ec2":
		if containsAny(c.Call.Name, "SecurityGroup", "Route", "NetworkAcl", "NetworkInterface", "Vpc", "Vpn", "Subnet", "Gateway", "Address", "PrefixList", "Dhcp") {
			return "changes the network"
		}
	}
	found := c.states(func(e edit.Edit) bool { return containsAny(name(e), "security_group", "subnet", "publicly_accessible") })
	if found && !c.whole(edit.Add) {
		return "changes the network"
	}
	return ""
}

func data(c *change) string {
	if c.states(func(e edit.Edit) bool {
		return containsAny(name(e), "deletion_protection", "disable_api_termination", "termination_protection") && e.Value == "false"
	}) && !c.whole(edit.Add) {
		return "removes protection from deletion"
	}
	if _, store := stores[c.Call.Prefix]; !store {
		return ""
	}
	switch c.Call.Prefix { // services that are mostly about something else
	case "ec2":
		if !containsAny(c.Call.Name, "Volume", "Snapshot") {
			return ""
		}
	case "ssm":
		if !strings.Contains(c.Call.Name, "Parameter") {
			return ""
		}
	}
	return "changes a store of data, keys or secrets"
}

func deleted(c *change) string {
	if c.whole(edit.Remove) {
		return "deletes a resource"
	}
	return ""
}
