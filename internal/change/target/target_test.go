package target_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/cloudtrail"
)

// example is a call, as "service Name", and what it changed, as summary spells it. In its JSON,
// ' stands for a quote and @ for the region and account of an ARN.
type example struct{ call, request, response, want string }

func (e example) record() (*cloudtrail.Record, catalog.Call) {
	service, name, _ := strings.Cut(e.call, " ")
	expand := strings.NewReplacer("'", `"`, ":@:", ":eu-west-1:111111111111:").Replace
	r := &cloudtrail.Record{
		Source: service + ".amazonaws.com", Name: name, Region: "eu-west-1", Recipient: "111111111111",
		Request: jsontext.Value(expand(cmp.Or(e.request, "null"))), Response: jsontext.Value(expand(cmp.Or(e.response, "null"))),
	}
	return r, catalog.Lookup(r.Source, r.Name)
}

func summary(n target.Naming) string {
	text := string(n.Action)
	for _, t := range n.Targets {
		text += " " + t.Kind + ":" + t.Name
		if t.Part != "" {
			text += "[" + t.Part + "]"
		}
		if t.Parent != nil {
			text += "<" + t.Parent.Name
		}
		if t.Guess {
			text += "?"
		}
	}
	return text
}

func TestOf(t *testing.T) {
	for _, e := range []example{
		{"iam AttachRolePolicy", `{'policyArn':'arn:aws:iam::aws:policy/AdministratorAccess','roleName':'app'}`, ``, "update role:app"},
		{"iam CreatePolicyVersion", `{'policyArn':'arn:aws:iam::111111111111:policy/a/read'}`, `{'policyVersion':{'versionId':'v2'}}`, "update policy:read"},
		{"iam AddUserToGroup", `{'userName':'u','groupName':'g'}`, ``, "update group:g"},
		{"lambda DeleteLayerVersion", `{'layerName':'l','versionNumber':3}`, ``, "update layer:l"},
		{"events PutTargets", `{'eventBusName':'b','rule':'r','targets':[{'id':'t'}]}`, ``, "update rule:r"},
		{"iam DeleteOpenIDConnectProvider", `{'openIDConnectProviderArn':'arn:aws:iam::111111111111:oidc-provider/a.example'}`, ``, "delete oidc-provider:a.example"},
		{"ec2 DeleteRoute", `{'routeTableId':'rtb-0a1b2c3d','destinationCidrBlock':'0.0.0.0/0'}`, ``, "update route-table:rtb-0a1b2c3d"},
		{
			"ec2 AuthorizeSecurityGroupIngress", `{'ipPermissions':{'items':[{'groups':{'items':[{'groupId':'sg-22222222'}]}}]},'groupId':'sg-11111111'}`,
			``, "update security-group:sg-11111111",
		},
		{
			"ec2 TerminateInstances", `{'instancesSet':{'items':[{'instanceId':'i-11111111'},{'instanceId':'i-22222222'},{'instanceId':'i-11111111'}]}}`,
			``, "delete instance:i-11111111 instance:i-22222222",
		},
		{"ec2 CopySnapshot", `{'sourceSnapshotId':'snap-11111111'}`, `{'snapshotId':'snap-22222222'}`, "create snapshot:snap-22222222"},
		{"ec2 CreateSubnet", `{'vpcId':'vpc-11111111'}`, ``, "create"},
		{"ec2 RunInstances", `{'instancesSet':{'items':[{'imageId':'ami-11111111'}]},'subnetId':'subnet-11111111'}`, ``, "create"},
		{
			"ec2 CreateTags", `{'resourcesSet':{'items':[{'resourceId':'vol-11111111'},{'resourceId':'subnet-11111111'}]}}`,
			``, "update volume:vol-11111111 subnet:subnet-11111111",
		},
		{
			"tagging TagResources", `{'resourceARNList':['arn:aws-cn:s3:::logs','arn:aws:sqs:@:jobs','arn:aws:sns:@:gone'],'tags':{'resourceId':'x'}}`,
			`{'failedResourcesMap':{'arn:aws:sns:@:gone':{'statusCode':404}}}`, "update bucket:logs queue:jobs",
		},
		{"autoscaling CreateOrUpdateTags", `{'tags':[{'resourceId':'web','resourceType':'auto-scaling-group','key':'a'}]}`, ``, "update autoscalinggroup:web"},
		{"elasticfilesystem CreateMountTarget", `{'fileSystemId':'fs-11111111'}`, `{'mountTargetId':'fsmt-11111111'}`, "create :fsmt-11111111<fs-11111111"},
		{"workmail CreateAlias", `{'alias':'a@example.com','organizationId':'m-1','entityId':'u1'}`, ``, "create :a@example.com<m-1"},
		{"workmail DeleteAlias", `{'alias':'a@example.com','organizationId':'m-1','entityId':'u1'}`, ``, "delete :a@example.com<m-1"},
		{"ds CreateAlias", `{'alias':'corp','directoryId':'d-1'}`, ``, "update directory:d-1"},
		{"logs DeleteMetricFilter", `{'logGroupName':'/a/b','filterName':'errors'}`, ``, "update log-group:/a/b"},
		{"elasticloadbalancing RegisterInstancesWithLoadBalancer", `{'instances':[{'instanceId':'i-11111111'}],'loadBalancerName':'web'}`, ``, "update loadbalancer:web"},
		{"apigateway UpdateStage", `{'restApiId':'a1b2','stageName':'prod'}`, ``, "update stage:prod<a1b2"},
		{"secretsmanager RestoreSecret", `{'secretId':'db'}`, ``, "update secret:db"},
		{"rds RestoreDBInstanceFromDBSnapshot", `{'dBSnapshotIdentifier':'old','dBInstanceIdentifier':'new'}`, ``, "create db:new"},
		{
			"route53 ChangeResourceRecordSets", `{'hostedZoneId':'Z1','changeBatch':{'changes':[{'resourceRecordSet':{'name':'API.example.com.','type':'A'}},
			{'resourceRecordSet':{'name':'api.example.com','type':'A'}},{'resourceRecordSet':{'name':'\\052.example.com.','type':'TXT'}}]}}`,
			``, "update hostedzone:Z1[api.example.com A] hostedzone:Z1[*.example.com TXT]",
		},
		{"iam UpdateAccountPasswordPolicy", `{'minimumPasswordLength':6}`, ``, "update account:111111111111"},
		{"securityhub DisableSecurityHub", ``, ``, "update account:111111111111"},
		{"ec2 DeleteFlowLogs", `{'DeleteFlowLogsRequest':{'FlowLogId':[{'tag':1,'content':'fl-1'},{'tag':2,'content':'fl-2'}]}}`, ``, "delete vpc-flow-log:fl-1 vpc-flow-log:fl-2"},
		{"iam AddRoleToInstanceProfile", `{'roleName':'r','instanceProfileName':'p'}`, ``, "update instance-profile:p"},
		{"autoscaling RegisterScalableTarget", `{'serviceNamespace':'dynamodb','resourceId':'table/t'}`, ``, "create :table/t"},
		{"acm ImportCertificate", `{'certificateArn':'arn:aws:acm:@:certificate/c'}`, `{'certificateArn':'arn:aws:acm:@:certificate/c'}`, "update certificate:c"},
		{"acm ImportCertificate", `{}`, `{'certificateArn':'arn:aws:acm:@:certificate/c'}`, "create certificate:c"},
		{"rds ModifyDBInstance", `{'dBInstanceIdentifier':'Orders'}`, ``, "update db:orders"},
		{"glue PutResourcePolicy", `{'policyInJson':'{}'}`, ``, "update account:111111111111"},
		{"apigateway DeleteApiKey", `{'apiKey':'[redacted]'}`, ``, "delete"},
		{
			"kinesis RegisterStreamConsumer", `{'streamARN':'arn:aws:kinesis:@:stream/s','consumerName':'c'}`,
			`{'consumer':{'consumerARN':'arn:aws:kinesis:@:stream/s/consumer/c:15'}}`, "create consumer:c",
		},
		{"codecommit UpdateRepositoryName", `{'newName':'b','oldName':'a'}`, ``, "update :a?"},
		{"codedeploy UpdateDeploymentGroup", `{'newDeploymentGroupName':'b','currentDeploymentGroupName':'a'}`, ``, "update deploymentgroup:a"},
		{
			"ec2 CreateCapacityReservationBySplitting", `{'sourceCapacityReservationId':'cr-11111111'}`,
			`{'sourceCapacityReservation':{'capacityReservationId':'cr-11111111'},'destinationCapacityReservation':{'capacityReservationId':'cr-22222222'}}`,
			"create capacity-reservation:cr-22222222",
		},
		{"new Frob", `{'keyArn':'arn:aws:kms:@:key/k','typeName':'t'}`, ``, "update :t?"},
		{"new DeleteWidget", `{'widgetName':'w'}`, ``, "delete :w"},
		{"new Frob", `{'thingId':'t'}`, ``, "update :t?"},
		{"new Frob", ``, ``, "update"},
		{"iam DeleteUser", `{'userName':'HIDDEN_DUE_TO_SECURITY_REASONS'}`, ``, "delete"},
	} {
		if got := summary(target.Of(e.record())); got != e.want {
			t.Errorf("%s: got %q, want %q", e.call, got, e.want)
		}
	}
}

func TestASwapNamesBothSides(t *testing.T) {
	for _, e := range []example{
		{"elasticbeanstalk SwapEnvironmentCNAMEs", `{'destinationEnvironmentName':'b','sourceEnvironmentName':'a'}`, ``, "update environment:a environment:b"},
		{
			"elasticbeanstalk SwapEnvironmentCNAMEs", `{'sourceEnvironmentId':'e-1','sourceEnvironmentName':'a','destinationEnvironmentId':'e-2','destinationEnvironmentName':'b'}`,
			``, "update environment:a environment:b",
		},
		{"elasticbeanstalk SwapEnvironmentCNAMEs", `{'sourceEnvironmentId':'e-1','destinationEnvironmentId':'e-2'}`, ``, "update environment:e-1 environment:e-2"},
		{
			"rds SwitchoverReadReplica", `{'dBInstanceIdentifier':'copy'}`,
			`{'dBInstanceIdentifier':'copy','readReplicaSourceDBInstanceIdentifier':'main','dBSubnetGroup':{'dBSubnetGroupName':'g'}}`, "update db:copy db:main",
		},
		{
			"rds SwitchoverBlueGreenDeployment", `{'blueGreenDeploymentIdentifier':'bgd-1'}`,
			`{'target':'arn:aws:rds:@:db:green','source':'arn:aws:rds:@:db:blue','switchoverDetails':[{'sourceMember':'arn:aws:rds:@:db:blue','targetMember':'arn:aws:rds:@:db:green'}]}`,
			"update deployment:bgd-1 db:blue",
		},
		{
			"rds FailoverGlobalCluster", `{'globalClusterIdentifier':'g','targetDbClusterIdentifier':'arn:aws:rds:us-east-1:111111111111:cluster:a'}`,
			`{'failoverState':{'fromDbClusterArn':'arn:aws:rds:@:cluster:a','toDbClusterArn':'arn:aws:rds:us-east-1:111111111111:cluster:a'}}`,
			"update global-cluster:g cluster:a cluster:a",
		},
		{
			"ec2 MoveCapacityReservationInstances", `{'sourceCapacityReservationId':'cr-11111111','destinationCapacityReservationId':'cr-22222222'}`,
			``, "update capacity-reservation:cr-11111111 capacity-reservation:cr-22222222",
		},
		{"organizations MoveAccount", `{'accountId':'222222222222','sourceParentId':'r-1','destinationParentId':'ou-1-2'}`, ``, "update account:222222222222"},
		{"dms MoveReplicationTask", `{'replicationTaskArn':'arn:aws:dms:@:task:T','targetReplicationInstanceArn':'arn:aws:dms:@:rep:R'}`, ``, "update replicationtask:T"},
	} {
		if got := summary(target.Of(e.record())); got != e.want {
			t.Errorf("%s: got %q, want %q", e.call, got, e.want)
		}
	}
}

func identity(t *testing.T, e example) target.Ref {
	t.Helper()
	n := target.Of(e.record())
	if len(n.Targets) != 1 {
		t.Fatalf("%s names %+v", e.call, n)
	}
	ref := n.Targets[0].Ref
	ref.ID, ref.ARN = "", ""
	return ref
}

func TestIdentityIsTheSameInEverySpelling(t *testing.T) {
	for arn, calls := range map[string][]example{
		"iam::111111111111:role/ci/app": {{call: "iam CreateRole", request: `{'roleName':'app'}`, response: `{'role':{'roleId':'AROA1','roleName':'app'}}`}},
		"s3:::logs":                     {{call: "s3 PutBucketCors", request: `{'bucketName':'logs'}`}},
		"sqs:@:jobs": {
			{call: "sqs CreateQueue", request: `{'queueName':'jobs'}`},
			{call: "sqs TagQueue", request: `{'queueUrl':'https://sqs.eu-west-1.amazonaws.com/111111111111/jobs'}`},
		},
		"ec2:@:security-group/sg-0123456789abcdef0": {
			{call: "ec2 CreateSecurityGroup", request: `{'groupName':'web','vpcId':'vpc-11111111'}`, response: `{'groupId':'sg-0123456789abcdef0'}`},
			{call: "ec2 DeleteTags", request: `{'resourcesSet':{'items':[{'resourceId':'sg-0123456789abcdef0'}]}}`},
		},
		"ec2:eu-west-1::image/ami-11111111":   {{call: "ec2 DeregisterImage", request: `{'imageId':'ami-11111111'}`}},
		"logs:@:log-group:/shop/api:*":        {{call: "logs DeleteLogGroup", request: `{'logGroupName':'/shop/api'}`}},
		"secretsmanager:@:secret:a/db-Ab3dEf": {{call: "secretsmanager TagResource", request: `{'secretId':'a/db'}`}},
		"ssm:@:parameter/flag": {
			{call: "ssm PutParameter", request: `{'name':'/flag'}`},
			{call: "ssm AddTagsToResource", request: `{'resourceType':'Parameter','resourceId':'/flag'}`},
		},
		"route53:::hostedzone/Z1": {{call: "route53 CreateHostedZone", request: `{'name':'example.com'}`, response: `{'hostedZone':{'id':'/hostedzone/Z1','name':'example.com.'}}`}},
		"events:@:rule/nightly": {
			{call: "events DisableRule", request: `{'name':'nightly'}`},
			{call: "events PutTargets", request: `{'rule':'nightly','eventBusName':'default'}`},
		},
		"ecs:@:service/blue/api":                      {{call: "ecs UpdateService", request: `{'cluster':'arn:aws:ecs:@:cluster/blue','service':'api'}`}},
		"eks:@:nodegroup/blue/spot/5ec4":              {{call: "eks DeleteNodegroup", request: `{'name':'blue','nodegroupName':'spot'}`}},
		"batch:@:job-definition/etl:4":                {{call: "batch RegisterJobDefinition", request: `{'jobDefinitionName':'etl'}`}},
		"dms:@:endpoint:RAAR3":                        {{call: "dms DeleteEndpoint", request: `{'endpointArn':'arn:aws:dms:@:endpoint:RAAR3'}`}},
		"organizations::111111111111:ou/o-1/ou-ab-cd": {{call: "organizations DeleteOrganizationalUnit", request: `{'organizationalUnitId':'ou-ab-cd'}`}},
		"rds:@:db:orders":                             {{call: "rds DeleteDBInstance", request: `{'dBInstanceIdentifier':'orders'}`}},
		"rds:@:cluster:orders":                        {{call: "rds ModifyDBCluster", request: `{'dBClusterIdentifier':'orders'}`}},
		"rds:@:pg:tuned":                              {{call: "rds ModifyDBParameterGroup", request: `{'dBParameterGroupName':'tuned'}`}},
		"cloudwatch:@:alarm:cpu":                      {{call: "monitoring DeleteAlarms", request: `{'alarmNames':['cpu']}`}},
		"lambda:@:function:resize":                    {{call: "lambda PublishVersion20150331", request: `{'functionName':'resize'}`, response: `{'version':'7'}`}},
		"wafv2:@:regional/webacl/edge/1a2b":           {{call: "wafv2 DeleteWebACL", request: `{'id':'1a2b','name':'edge','scope':'REGIONAL'}`}},
		"cloudfront::111111111111:distribution/E1":    {{call: "cloudfront UpdateDistribution", request: `{'id':'E1'}`}},
	} {
		want := identity(t, example{call: "tagging TagResources", request: `{'resourceARNList':['arn:aws:` + arn + `']}`})
		for _, e := range calls {
			if got := identity(t, e); got != want {
				t.Errorf("%s: got %+v, but its ARN gives %+v", e.call, got, want)
			}
		}
	}
}

func TestNamesakesDiffer(t *testing.T) {
	seen := map[target.Ref]bool{}
	for _, e := range []example{
		{call: "ecs DeleteService", request: `{'cluster':'blue','service':'api'}`},
		{call: "ecs DeleteService", request: `{'cluster':'green','service':'api'}`},
		{call: "ecs DeleteCluster", request: `{'cluster':'api'}`},
		{call: "sqs DeleteQueue", request: `{'queueUrl':'https://sqs.eu-west-1.amazonaws.com/111111111111/api'}`},
		{call: "sqs DeleteQueue", request: `{'queueUrl':'https://sqs.eu-west-1.amazonaws.com/222222222222/api'}`},
	} {
		ref := identity(t, e)
		if seen[ref] {
			t.Errorf("%s repeats %+v", e.request, ref)
		}
		seen[ref] = true
	}
}

func TestGenerated(t *testing.T) {
	for id, want := range map[string]bool{
		"sg-0123456789abcdef0": true, "tgw-attach-0123456789abcdef0": true, "i-1a2b3c4d": true, "Z1PA6795UKMFR9": true,
		"95b2ebf5-662d-46bf-8565-47ae8ec9bfec": true, "backup-20261201": false, "sg-web": false, "ENVIRONMENTNAME": false, "": false,
	} {
		if target.Generated(id) != want {
			t.Errorf("Generated(%q) is not %v", id, want)
		}
	}
}

func FuzzOf(f *testing.F) {
	for _, e := range overridden {
		f.Add(e.call, e.request, e.response)
	}
	f.Fuzz(func(t *testing.T, call, request, response string) {
		for _, got := range target.Of(example{call: call, request: request, response: response}.record()).Targets {
			if got.ID == "" || got.Name == "" {
				t.Errorf("a target has no name: %+v", got)
			}
		}
	})
}

func BenchmarkOf(b *testing.B) {
	for _, n := range []int{1, 100, 1000} {
		items := make([]string, n)
		for i := range items {
			items[i] = fmt.Sprintf(`{'instanceId':'i-%017x'}`, i)
		}
		r, call := example{call: "ec2 TerminateInstances", request: `{'instancesSet':{'items':[` + strings.Join(items, ",") + `]}}`}.record()
		b.Run(fmt.Sprint(n, " instances"), func(b *testing.B) {
			for b.Loop() {
				target.Of(r, call)
			}
		})
	}
}
