package finding

import (
	"slices"
	"strings"
)

// Class groups resources by what is at stake.
type Class string

// The classes.
const (
	IAM     Class = "iam"
	Network Class = "network"
	Data    Class = "data"
	Other   Class = "other"
)

var (
	serviceClasses = map[Class]string{
		IAM: "iam sso sso-directory identitystore organizations rolesanywhere ram cognito-identity cognito-idp",
		Network: "elasticloadbalancing route53 route53resolver cloudfront directconnect globalaccelerator " +
			"network-firewall networkmanager vpc-lattice waf waf-regional wafv2",
		Data: "s3 rds dynamodb redshift redshift-serverless elasticache memorydb es aoss elasticfilesystem fsx glacier " +
			"backup kms secretsmanager kinesis kafka sqs docdb-elastic neptune-graph timestream cassandra",
	}
	ec2NetworkWords = []string{"vpc", "subnet", "security-group", "route", "gateway", "network", "elastic-ip", "vpn", "prefix-list", "dhcp"}
)

// ClassOf classes a resource by its IAM namespace and resource type.
func ClassOf(service, kind string) Class {
	if service == "ec2" {
		switch {
		case slices.ContainsFunc(ec2NetworkWords, func(word string) bool { return strings.Contains(kind, word) }):
			return Network
		case kind == "volume" || kind == "snapshot":
			return Data
		}
	}
	for class, services := range serviceClasses {
		if slices.Contains(strings.Fields(services), service) {
			return class
		}
	}
	return Other
}
