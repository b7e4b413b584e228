package preset

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// All holds the presets. Their calls are the writes of each controller's published IAM policy, which
// docs/organisation.md names. Where a policy keeps a controller to its own resources by their tags, which
// a record seldom shows, the preset keeps it to resources that no state holds.
var All = []*Preset{
	{
		Name:  "vpc-cni",
		marks: []string{"vpccni", "awsk8si", "awsnode", "k8samazonawscom"},
		grants: []grant{
			{calls: calls("ec2", "CreateNetworkInterface", "DeleteNetworkInterface", "AttachNetworkInterface", "DetachNetworkInterface")},
			// A node that Terraform manages has a first interface, which the plugin uses like its own.
			{calls: calls("ec2", "AssignPrivateIpAddresses", "UnassignPrivateIpAddresses", "AssignIpv6Addresses"), parts: patterns{"*"}},
			{calls: calls("ec2", "ModifyNetworkInterfaceAttribute"), parts: patterns{"attachment"}},
			{calls: calls("ec2", "CreateTags"), kinds: patterns{"network-interface"}, parts: patterns{"tags[*.k8s.amazonaws.com/*]"}},
		},
	},
	{
		Name:  "karpenter",
		marks: []string{"karpenter"},
		grants: []grant{
			{calls: calls("ec2", "CreateFleet", "RunInstances", "TerminateInstances", "CreateLaunchTemplate", "DeleteLaunchTemplate")},
			{calls: calls("ec2", "CreateTags"), kinds: patterns{"instance"}},
			{calls: calls("iam", "CreateInstanceProfile", "TagInstanceProfile", "DeleteInstanceProfile",
				"AddRoleToInstanceProfile", "RemoveRoleFromInstanceProfile")},
		},
	},
	{
		Name:  "cluster-autoscaler",
		marks: []string{"clusterautoscaler"},
		grants: []grant{
			{calls: calls("autoscaling", "SetDesiredCapacity"), settings: patterns{"desired_capacity", "scaling_config.desired_size"}},
			{calls: calls("autoscaling", "TerminateInstanceInAutoScalingGroup")},
		},
	},
	{
		Name:  "load-balancer-controller",
		marks: []string{"elbv2k8saws", "loadbalancercontroller", "lbcontroller", "albingress"},
		grants: []grant{
			{calls: calls("elasticloadbalancing",
				"CreateLoadBalancer", "DeleteLoadBalancer", "ModifyLoadBalancerAttributes", "SetIpAddressType", "SetSecurityGroups",
				"SetSubnets", "ModifyCapacityReservation", "ModifyIpPools", "SetWebAcl", "AddTags", "RemoveTags",
				"CreateTargetGroup", "DeleteTargetGroup", "ModifyTargetGroup", "ModifyTargetGroupAttributes",
				"CreateListener", "DeleteListener", "ModifyListener", "ModifyListenerAttributes",
				"AddListenerCertificates", "RemoveListenerCertificates", "CreateRule", "DeleteRule", "ModifyRule", "SetRulePriorities")},
			// A TargetGroupBinding fills a target group that Terraform made.
			{calls: calls("elasticloadbalancing", "RegisterTargets", "DeregisterTargets"), parts: patterns{"targets[*"}},
			{calls: calls("ec2", "CreateSecurityGroup", "DeleteSecurityGroup")},
			{calls: calls("ec2", "CreateTags", "DeleteTags"), kinds: patterns{"security-group"}},
			{calls: calls("ec2", "AuthorizeSecurityGroupIngress", "RevokeSecurityGroupIngress"), parts: patterns{"ingress[*"}, request: admitsLoadBalancer},
			{
				calls: slices.Concat(calls("wafv2", "AssociateWebACL", "DisassociateWebACL"), calls("waf-regional", "AssociateWebACL", "DisassociateWebACL")),
				parts: patterns{"attachment[*:loadbalancer/*"},
			},
			{calls: calls("shield", "CreateProtection", "DeleteProtection")},
			linkedRole("ElasticLoadBalancing"),
		},
	},
	{
		Name:  "ebs-csi",
		marks: []string{"ebscsi"},
		grants: []grant{
			{calls: calls("ec2", "CreateVolume", "CopyVolumes", "ModifyVolume", "DeleteVolume", "CreateSnapshot", "DeleteSnapshot", "EnableFastSnapshotRestores")},
			// A pod may claim a volume that Terraform made.
			{calls: calls("ec2", "AttachVolume", "DetachVolume"), parts: patterns{"attachment[*"}},
			{calls: calls("ec2", "CreateTags", "DeleteTags"), kinds: patterns{"volume", "snapshot"}},
		},
	},
	{
		Name:   "efs-csi",
		marks:  []string{"efscsi"},
		grants: []grant{{calls: calls("elasticfilesystem", "CreateAccessPoint", "DeleteAccessPoint")}},
	},
	{
		Name:  "fsx-csi",
		marks: []string{"fsxcsi"},
		grants: []grant{
			{calls: calls("fsx", "CreateFileSystem", "UpdateFileSystem", "DeleteFileSystem")},
			{calls: calls("fsx", "TagResource"), kinds: patterns{"file-system"}},
			linkedRole("*FSx"),
		},
	},
	{
		Name:   "external-dns",
		marks:  []string{"externaldns"},
		grants: []grant{records("* A", "* AAAA", "* CNAME", "* TXT")},
	},
	{
		Name:   "cert-manager",
		marks:  []string{"certmanager"},
		grants: []grant{records("_acme-challenge.* TXT")},
	},
	{
		Name:    "control-tower",
		Roles:   []string{"AWSControlTowerExecution", "AWSControlTowerAdmin"},
		senders: patterns{"controltower.amazonaws.com", "*cloudformation.amazonaws.com"},
		grants: []grant{
			// Its role in a member account may do anything, but it names what it makes after itself.
			{calls: patterns{"*"}, names: patterns{"*controltower*", "*control-tower*"}},
			{calls: calls("config", "*ConfigurationRecorder", "*DeliveryChannel", "*ConfigurationAggregator", "*AggregationAuthorization")},
			{calls: calls("organizations", "CreateAccount", "MoveAccount", "EnableAWSServiceAccess", "DisableAWSServiceAccess")},
			{calls: calls("account", "EnableRegion")},
			{calls: calls("servicecatalog", "AssociatePrincipalWithPortfolio")},
			linkedRole("*"),
		},
	},
	{
		Name:    "stacksets",
		Roles:   []string{"stacksets-exec-*", "AWSCloudFormationStackSetExecutionRole"},
		senders: patterns{"*cloudformation.amazonaws.com"},
		// A template may hold anything.
		grants: []grant{{calls: patterns{"*"}}},
	},
	{
		Name:  "ecs-deploy",
		marks: []string{"taskdefinition", "containerdefinitions", "forcenewdeploymenttrue"},
		grants: []grant{
			// A new revision alters none that a state holds.
			{calls: calls("ecs", "RegisterTaskDefinition"), settings: patterns{"*"}},
			{calls: calls("ecs", "UpdateService"), settings: patterns{"task_definition", "force_new_deployment"}},
		},
	},
}

// linkedRole lets a controller set up a service's own role, as it must on first use.
func linkedRole(service string) grant {
	return grant{calls: calls("iam", "CreateServiceLinkedRole"), names: patterns{"AWSServiceRoleFor" + service + "*"}}
}

// records lets a controller keep DNS records, also in a managed zone.
func records(names ...string) grant {
	return grant{calls: calls("route53", "ChangeResourceRecordSets"), names: names, parts: patterns{"records[*"}}
}

// admitsLoadBalancer reports whether a request holds only rules such as the load balancer controller puts on the nodes'
// security group: each has the description by which it knows its own, and none is open to the internet.
func admitsLoadBalancer(request []byte) bool {
	var sources []gjson.Result
	for _, rule := range gjson.GetBytes(request, "ipPermissions.items").Array() {
		for _, list := range []string{"groups", "ipRanges", "ipv6Ranges", "prefixListIds"} {
			sources = append(sources, rule.Get(list+".items").Array()...)
		}
	}
	return len(sources) > 0 && !slices.ContainsFunc(sources, func(source gjson.Result) bool {
		addresses := source.Get("cidrIp").Str + source.Get("cidrIpv6").Str
		return !strings.HasPrefix(source.Get("description").Str, "elbv2.k8s.aws/targetGroupBinding=") || setting.World(addresses)
	})
}
