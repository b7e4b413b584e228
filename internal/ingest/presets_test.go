package ingest_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/config/preset"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

// In these stories, Terraform holds the ids that end in 1, and no state holds those that end in 2.
const (
	heldBalancer = "arn:aws:elasticloadbalancing:eu-west-1:111111111111:loadbalancer/app/web/50dc6c495c0c9181"
	ownBalancer  = "arn:aws:elasticloadbalancing:eu-west-1:111111111111:loadbalancer/app/k8s-shop/50dc6c495c0c9182"
	heldTargets  = "arn:aws:elasticloadbalancing:eu-west-1:111111111111:targetgroup/web/73e2d6bc24d8a061"
	heldService  = "arn:aws:ecs:eu-west-1:111111111111:service/main/web"
	formation    = "cloudformation.amazonaws.com"
)

var besideControllers = []story.Instance{
	story.Group("nodes", "sg-00000000000000001"),
	story.Resource("aws_instance", "node", `{"id":"i-00000000000000001","primary_network_interface_id":"eni-00000000000000011"}`),
	story.Resource("aws_network_interface", "fixed", `{"id":"eni-00000000000000001"}`),
	story.Resource("aws_ebs_volume", "data", `{"id":"vol-00000000000000001","size":10}`),
	story.Resource("aws_ebs_volume", "logs", `{"id":"vol-00000000000000011","size":10}`),
	story.Resource("aws_volume_attachment", "logs", `{"id":"vai-1","volume_id":"vol-00000000000000011","instance_id":"i-00000000000000001"}`),
	story.Resource("aws_iam_role", "node", `{"id":"node","name":"node","arn":"arn:aws:iam::111111111111:role/node"}`),
	story.Resource("aws_iam_instance_profile", "bastion", `{"id":"bastion","name":"bastion","arn":"arn:aws:iam::111111111111:instance-profile/bastion"}`),
	story.Resource("aws_autoscaling_group", "nodes", `{"id":"nodes","name":"nodes","desired_capacity":2,"max_size":5}`),
	story.Resource("aws_eks_node_group", "pool", `{"id":"main:pool","cluster_name":"main","node_group_name":"pool","resources":[{"autoscaling_groups":[{"name":"eks-pool-1"}]}]}`),
	story.Resource("aws_lb", "web", fmt.Sprintf(`{"id":%q,"arn":%[1]q}`, heldBalancer)),
	story.Resource("aws_lb_target_group", "web", fmt.Sprintf(`{"id":%q,"arn":%[1]q}`, heldTargets)),
	story.Resource("aws_efs_file_system", "shared", `{"id":"fs-00000000000000001"}`),
	story.Resource("aws_efs_access_point", "shared", `{"id":"fsap-00000000000000001","file_system_id":"fs-00000000000000001"}`),
	story.Resource("aws_fsx_lustre_file_system", "scratch", `{"id":"fs-00000000000000011"}`),
	story.Resource("aws_route53_zone", "main", `{"id":"Z0000000000001","zone_id":"Z0000000000001","name":"example.com"}`),
	story.Resource("aws_route53_record", "www", `{"id":"Z0000000000001_www.example.com_A","zone_id":"Z0000000000001","name":"www.example.com","fqdn":"www.example.com","type":"A"}`),
	story.Resource("aws_ecs_task_definition", "web", `{"id":"web","family":"web","revision":7,"arn":"arn:aws:ecs:eu-west-1:111111111111:task-definition/web:7"}`),
	story.Resource("aws_ecs_service", "web", fmt.Sprintf(`{"id":%q,"name":"web","cluster":"main","desired_count":2,"task_definition":"web:7"}`, heldService)),
}

// act is one call by a controller's role.
type act struct{ call, request, response, sender string }

func (a act) record(by story.Caller, minute int) *cloudtrail.Record {
	service, name, _ := strings.Cut(a.call, ":")
	r := by.Call(at(float64(minute)), service, name, a.request, a.response)
	r.Identity.InvokedBy = a.sender
	return r
}

func tagging(id, key string) act {
	return act{call: "ec2:CreateTags", request: fmt.Sprintf(`{"resourcesSet":{"items":[{"resourceId":%q}]},"tagSet":{"items":[{"key":%q,"value":"x"}]}}`, id, key)}
}

func terminating(ids ...string) act {
	return act{call: "ec2:TerminateInstances", request: `{"instancesSet":{"items":[{"instanceId":"` + strings.Join(ids, `"},{"instanceId":"`) + `"}]}}`}
}

func admitting(verb, group, source string) act {
	return act{call: "ec2:" + verb + "SecurityGroupIngress", request: fmt.Sprintf(
		`{"groupId":%q,"ipPermissions":{"items":[{"ipProtocol":"tcp","fromPort":443,"toPort":443,%s}]}}`, group, source)}
}

func upserting(name, kind string) act {
	return act{call: "route53:ChangeResourceRecordSets", request: fmt.Sprintf(`{"hostedZoneId":"Z0000000000001","changeBatch":{"changes":[`+
		`{"action":"UPSERT","resourceRecordSet":{"name":%q,"type":%q,"tTL":60,"resourceRecords":[{"value":"x"}]}}]}}`, name, kind)}
}

func listening(balancer string) act {
	listener := strings.Replace(balancer, ":loadbalancer/", ":listener/", 1) + "/f2f7dc8efc522ab2"
	return act{call: "elasticloadbalancing:CreateListener", request: `{"loadBalancerArn":"` + balancer + `","port":80}`, response: `{"listeners":[{"listenerArn":"` + listener + `"}]}`}
}

func unrouting(balancer string) act {
	rule := strings.Replace(balancer, ":loadbalancer/", ":listener-rule/", 1) + "/f2f7dc8efc522ab2/9683b2d02a6cabe2"
	return act{call: "elasticloadbalancing:DeleteRule", request: `{"ruleArn":"` + rule + `"}`}
}

const fromBalancer = `"groups":{"items":[{"groupId":"sg-00000000000000002","description":"elbv2.k8s.aws/targetGroupBinding=shared"}]}`

var controllerActs = map[string]struct{ quiet, reported []act }{
	"vpc-cni": {
		quiet: []act{
			{call: "ec2:CreateNetworkInterface", request: `{"subnetId":"subnet-00000000000000001"}`, response: `{"networkInterface":{"networkInterfaceId":"eni-00000000000000002"}}`},
			{call: "ec2:AttachNetworkInterface", request: `{"networkInterfaceId":"eni-00000000000000002","instanceId":"i-00000000000000001","deviceIndex":1}`},
			{call: "ec2:AssignPrivateIpAddresses", request: `{"networkInterfaceId":"eni-00000000000000011","secondaryPrivateIpAddressCount":5}`},
			{call: "ec2:DetachNetworkInterface", request: `{"attachmentId":"eni-attach-00000000000000002"}`},
			tagging("eni-00000000000000011", "node.k8s.amazonaws.com/instance_id"),
		},
		reported: []act{
			{call: "ec2:DeleteNetworkInterface", request: `{"networkInterfaceId":"eni-00000000000000001"}`},
			{call: "ec2:ModifyNetworkInterfaceAttribute", request: `{"networkInterfaceId":"eni-00000000000000011","groupSet":{"items":[{"groupId":"sg-00000000000000002"}]}}`},
			tagging("i-00000000000000002", "team"),
		},
	},
	"karpenter": {
		quiet: []act{
			{call: "ec2:CreateFleet", request: `{"CreateFleetRequest":{"Type":"instant"}}`, response: `{"CreateFleetResponse":{"fleetId":"fleet-01234567-89ab-cdef-0123-456789abcde2"}}`},
			{call: "iam:AddRoleToInstanceProfile", request: `{"instanceProfileName":"main_2","roleName":"node"}`},
			tagging("i-00000000000000002", "karpenter.sh/nodeclaim"),
			terminating("i-00000000000000002"),
		},
		reported: []act{
			terminating("i-00000000000000002", "i-00000000000000001"),
			{call: "iam:RemoveRoleFromInstanceProfile", request: `{"instanceProfileName":"bastion","roleName":"node"}`},
			tagging("sg-00000000000000002", "karpenter.sh/discovery"),
		},
	},
	"cluster-autoscaler": {
		quiet: []act{
			{call: "autoscaling:SetDesiredCapacity", request: `{"autoScalingGroupName":"nodes","desiredCapacity":4,"honorCooldown":false}`},
			{call: "autoscaling:SetDesiredCapacity", request: `{"autoScalingGroupName":"eks-pool-1","desiredCapacity":4,"honorCooldown":false}`},
			{call: "autoscaling:TerminateInstanceInAutoScalingGroup", request: `{"instanceId":"i-00000000000000002","shouldDecrementDesiredCapacity":true}`},
		},
		reported: []act{{call: "autoscaling:UpdateAutoScalingGroup", request: `{"autoScalingGroupName":"nodes","maxSize":50}`}},
	},
	"load-balancer-controller": {
		quiet: []act{
			{call: "elasticloadbalancing:DeleteLoadBalancer", request: `{"loadBalancerArn":"` + ownBalancer + `"}`},
			{call: "elasticloadbalancing:RegisterTargets", request: `{"targetGroupArn":"` + heldTargets + `","targets":[{"id":"10.0.0.7","port":80}]}`},
			{call: "iam:CreateServiceLinkedRole", request: `{"aWSServiceName":"elasticloadbalancing.amazonaws.com"}`, response: `{"role":{"roleName":"AWSServiceRoleForElasticLoadBalancing",` +
				`"arn":"arn:aws:iam::111111111111:role/aws-service-role/elasticloadbalancing.amazonaws.com/AWSServiceRoleForElasticLoadBalancing"}}`},
			admitting("Authorize", "sg-00000000000000002", `"ipRanges":{"items":[{"cidrIp":"0.0.0.0/0"}]}`),
			admitting("Authorize", "sg-00000000000000001", fromBalancer),
			admitting("Revoke", "sg-00000000000000001", fromBalancer),
			listening(ownBalancer), unrouting(ownBalancer),
		},
		reported: []act{
			admitting("Authorize", "sg-00000000000000001", `"ipRanges":{"items":[{"cidrIp":"0.0.0.0/0","description":"elbv2.k8s.aws/targetGroupBinding=shared"}]}`),
			admitting("Authorize", "sg-00000000000000001", fromBalancer+`,"ipRanges":{"items":[{"cidrIp":"192.0.2.0/24"}]}`),
			admitting("Revoke", "sg-00000000000000001", `"ipRanges":{"items":[{"cidrIp":"10.0.0.0/8"}]}`),
			{call: "elasticloadbalancing:DeleteLoadBalancer", request: `{"loadBalancerArn":"` + heldBalancer + `"}`},
			listening(heldBalancer), unrouting(heldBalancer),
			{call: "ec2:DeleteSecurityGroup", request: `{"groupId":"sg-00000000000000001"}`},
		},
	},
	"ebs-csi": {
		quiet: []act{
			{call: "ec2:CreateVolume", request: `{"size":"10"}`, response: `{"volumeId":"vol-00000000000000002"}`},
			{call: "ec2:AttachVolume", request: `{"volumeId":"vol-00000000000000001","instanceId":"i-00000000000000002","device":"/dev/xvdaa"}`},
			{call: "ec2:CreateSnapshot", request: `{"volumeId":"vol-00000000000000001"}`, response: `{"snapshotId":"snap-00000000000000002"}`},
		},
		reported: []act{
			{call: "ec2:ModifyVolume", request: `{"ModifyVolumeRequest":{"VolumeId":"vol-00000000000000001","Size":20}}`},
			{call: "ec2:DetachVolume", request: `{"volumeId":"vol-00000000000000011","instanceId":"i-00000000000000001"}`},
			{call: "ec2:DeleteVolume", request: `{"volumeId":"vol-00000000000000001"}`},
		},
	},
	"efs-csi": {
		quiet:    []act{{call: "elasticfilesystem:CreateAccessPoint", request: `{"fileSystemId":"fs-00000000000000001"}`, response: `{"accessPointId":"fsap-00000000000000002"}`}},
		reported: []act{{call: "elasticfilesystem:DeleteAccessPoint", request: `{"accessPointId":"fsap-00000000000000001"}`}},
	},
	"fsx-csi": {
		quiet:    []act{{call: "fsx:DeleteFileSystem", request: `{"fileSystemId":"fs-00000000000000012"}`}},
		reported: []act{{call: "fsx:DeleteFileSystem", request: `{"fileSystemId":"fs-00000000000000011"}`}},
	},
	"external-dns": {
		quiet:    []act{upserting("shop.example.com.", "A"), upserting("a-shop.example.com.", "TXT")},
		reported: []act{upserting("www.example.com.", "A"), upserting("shop.example.com.", "NS")},
	},
	"cert-manager": {
		quiet:    []act{upserting("_acme-challenge.shop.example.com.", "TXT")},
		reported: []act{upserting("shop.example.com.", "TXT"), upserting("_acme-challenge.shop.example.com.", "CNAME")},
	},
	"control-tower": {
		quiet: []act{
			{call: "iam:CreateRole", request: `{"roleName":"aws-controltower-ForwardSnsNotificationRole"}`, sender: formation},
			{call: "iam:AttachRolePolicy", request: `{"roleName":"aws-controltower-AdministratorExecutionRole","policyArn":"arn:aws:iam::aws:policy/AdministratorAccess"}`, sender: formation},
			{call: "cloudformation:CreateStack", request: `{"stackName":"StackSet-AWSControlTowerBP-BASELINE-ROLES-1"}`, sender: formation},
			{call: "sns:Subscribe", request: `{"topicArn":"arn:aws:sns:eu-west-1:111111111111:aws-controltower-SecurityNotifications","protocol":"lambda"}`,
				response: `{"subscriptionArn":"arn:aws:sns:eu-west-1:111111111111:aws-controltower-SecurityNotifications:8a21d249-4329-4871-acc6-7be709c6ea72"}`, sender: formation},
			{call: "config:PutDeliveryChannel", request: `{"deliveryChannel":{"name":"default"}}`, sender: formation},
		},
		reported: []act{
			{call: "iam:CreateRole", request: `{"roleName":"aws-controltower-Lookalike"}`},
			{call: "iam:CreateRole", request: `{"roleName":"other"}`, sender: formation},
		},
	},
	"stacksets": {
		quiet: []act{{call: "events:PutRule", request: `{"name":"forward"}`, sender: formation}},
		reported: []act{
			{call: "events:PutRule", request: `{"name":"other"}`},
			{call: "iam:DeleteRole", request: `{"roleName":"node"}`, sender: formation},
		},
	},
	"ecs-deploy": {
		quiet: []act{
			{call: "ecs:RegisterTaskDefinition", request: `{"family":"web"}`, response: `{"taskDefinition":{"taskDefinitionArn":"arn:aws:ecs:eu-west-1:111111111111:task-definition/web:8"}}`},
			{call: "ecs:UpdateService", request: `{"cluster":"main","service":"web","taskDefinition":"web:8","desiredCount":2,"forceNewDeployment":true}`},
		},
		reported: []act{
			{call: "ecs:UpdateService", request: `{"cluster":"main","service":"web","taskDefinition":"web:9","desiredCount":0}`},
			{call: "ecs:DeleteService", request: `{"cluster":"main","service":"web"}`},
		},
	},
}

func trustPreset(s *story.Stage, name string) {
	s.Configure(story.Configuration + fmt.Sprintf("automation: [{preset: %s, roles: ['arn:aws:iam::*:role/%s']}]", name, controller.Role))
}

func TestAPresetTrustsWhatItsControllerDoesAndNothingElse(t *testing.T) {
	for _, name := range preset.Names() {
		t.Run(name, func(t *testing.T) {
			acts := controllerActs[name]
			if len(acts.quiet) == 0 || len(acts.reported) == 0 {
				t.Fatal("the preset needs calls of both kinds")
			}
			onEachStore(t, func(t *testing.T, s *story.Stage) {
				trustPreset(s, name)
				s.Save("network", at(0), besideControllers...)
				byID := map[string]act{}
				all := slices.Concat(acts.quiet, acts.reported, []act{{call: "iam:CreateUser", request: `{"userName":"stray"}`}})
				for i, a := range all {
					r := a.record(controller, 1+i)
					byID[r.ID] = a
					s.Play(r)
				}
				changes := s.Changes(ledger.Filter{})
				if len(changes) != len(all) {
					t.Errorf("%d changes of %d calls", len(changes), len(all))
				}
				for _, c := range changes {
					a := byID[c.EventID]
					quiet := slices.Contains(acts.quiet, a)
					if (c.Origin == origin.Automation) != quiet || c.OutOfBand == quiet || !strings.Contains(strings.Join(c.Reasons, " "), "preset "+name) {
						t.Errorf("%v is %s, on %+v, because %q", a, c.Origin, c.Resources, c.Reasons)
					}
				}
			})
		})
	}
}

func TestAPersonInAControllersRoleIsReported(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		trustPreset(s, "control-tower")
		inConsole, byCLI := controller, controller
		inConsole.Console, byCLI.Key, byCLI.Session = true, "ASIABORROWED", "i-0123456789abcdef0"
		creating := func(role string) act {
			return act{call: "iam:CreateRole", request: `{"roleName":"aws-controltower-` + role + `"}`, sender: formation}
		}
		s.Play(creating("a").record(controller, 2), creating("b").record(inConsole, 2), creating("c").record(byCLI, 3))
		wantFindings(t, s, "open unmanaged aws-controltower-b ops x1")
		s.Play(dana.Assume(at(1), byCLI))
		wantFindings(t, s, "open unmanaged aws-controltower-b ops x1", "open unmanaged aws-controltower-c ops x1")
	})
}

func TestAPresetYieldsToALateState(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *story.Stage) {
		trustPreset(s, "karpenter")
		s.Play(terminating("i-00000000000000001").record(controller, 1))
		wantFindings(t, s)
		s.Save("network", at(0), besideControllers...)
		wantFindings(t, s, "open drift i-00000000000000001 platform x1")
	})
}
