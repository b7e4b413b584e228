package forecast_test

import (
	"strings"
	"testing"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/edit"
	"github.com/driftledger/driftledger/internal/change/forecast"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/terraform/setting"
	"github.com/driftledger/driftledger/internal/terraform/state"
)

// foresee joins "service:Call request", or "service:Call request => response", to a state of "type attributes" instances,
// and forecasts its first edit. The code of each instance sets what sets lists, to the values in state, and is
// unknown if that is "?".
func foresee(t *testing.T, call, sets string, instances []string) forecast.Forecast {
	t.Helper()
	var resources []string
	for _, instance := range instances {
		typ, attributes, _ := strings.Cut(instance, " ")
		resources = append(resources, `{"mode":"managed","type":"`+typ+`","name":"x","provider":"provider[\"registry.terraform.io/hashicorp/aws\"]","instances":[{"attributes":`+attributes+`}]}`)
	}
	state, err := state.Read(strings.NewReader(`{"version":4,"serial":1,"lineage":"l","resources":[` + strings.Join(resources, ",") + `]}`))
	if err != nil {
		t.Fatal(err)
	}
	var candidates []ownership.Candidate
	for _, claim := range ownership.Claims(state, ownership.Scope{Account: "111111111111", Region: "eu-west-1"}) {
		if sets != "?" {
			claim.Code = &setting.Code{Sets: strings.Fields(sets), Values: claim.Values}
		}
		candidates = append(candidates, ownership.Candidate{State: "s", Claim: &claim})
	}
	name, request, _ := strings.Cut(call, " ")
	request, response, _ := strings.Cut(request, " => ")
	service, name, _ := strings.Cut(name, ":")
	record := &cloudtrail.Record{Source: service + ".amazonaws.com", Name: name, Region: "eu-west-1", Recipient: "111111111111", Request: []byte(request), Response: []byte(response)}
	q := ownership.Question{Record: record, Call: catalog.Lookup(record.Source, name)}
	naming := target.Of(record, q.Call)
	q.Action, q.Target = naming.Action, naming.Targets[0]
	answer := ownership.Join(q, candidates)
	in := forecast.Input{
		Input: edit.Input{Record: record, Call: q.Call, Action: q.Action, Target: q.Target},
		Match: answer.Match, Family: ownership.Family{Whole: answer.Whole, Others: candidates},
	}
	if len(answer.Holders) > 0 {
		in.Holder, in.Family.Holder = answer.Holders[0].Claim, answer.Holders[0]
	}
	return forecast.Of(in, edit.Describe(in.Input).Edits[0])
}

func TestOf(t *testing.T) {
	const (
		role     = `aws_iam_role {"id":"app","name":"app","arn":"arn:aws:iam::111111111111:role/app"}`
		attach   = `iam:AttachRolePolicy {"roleName":"app","policyArn":"arn:aws:iam::aws:policy/Admin"}`
		group    = `aws_security_group {"id":"sg-0123456789abcdef0","ingress":[{"protocol":"tcp","from_port":443,"to_port":443,"cidr_blocks":["10.0.0.0/8"]}]}`
		rule     = `aws_vpc_security_group_ingress_rule {"id":"sgr-0123456789abcdef0","security_group_id":"sg-0123456789abcdef0","ip_protocol":"tcp","from_port":443,"to_port":443,"cidr_ipv4":"10.0.0.0/8"}`
		ssh      = ` {"groupId":"sg-0123456789abcdef0","ipPermissions":{"items":[{"ipProtocol":"tcp","fromPort":22,"toPort":22,"ipRanges":{"items":[{"cidrIp":"0.0.0.0/0"}]}}]}}`
		instance = `aws_instance {"id":"i-0123456789abcdef0","disable_api_termination":true}`
		protect  = `ec2:ModifyInstanceAttribute {"instanceId":"i-0123456789abcdef0","disableApiTermination":{"value":false}}`
		function = `aws_lambda_function {"id":"f","function_name":"f","arn":"arn:aws:lambda:eu-west-1:111111111111:function:f"}`
		bucket   = `aws_s3_bucket {"id":"b","bucket":"b","arn":"arn:aws:s3:::b"}`
		suspend  = `s3:PutBucketVersioning {"bucketName":"b","VersioningConfiguration":{"Status":"Suspended"}}`
		balancer = `arn:aws:elasticloadbalancing:eu-west-1:111111111111:loadbalancer/app/web/0123456789abcdef`
		database = `aws_db_instance {"id":"db-A","identifier":"d","arn":"arn:aws:rds:eu-west-1:111111111111:db:d","deletion_protection":true,"allocated_storage":20}`
		grow     = `rds:ModifyDBInstance {"dBInstanceIdentifier":"d","allocatedStorage":50`
	)
	type state = []string
	for _, tc := range []struct {
		call, sets string
		state      state
		want       forecast.NextApply
		step       string
	}{
		{attach, "", state{role}, forecast.Blind, "to = aws_iam_role_policy_attachment.app_policy_admin\n  id = \"app/arn:aws:iam::aws:policy/Admin\""},
		{attach, "managed_policy_arns", state{role}, forecast.Reverts, "managed_policy_arns"},
		{attach, "", state{role, `aws_iam_role_policy_attachments_exclusive {"role_name":"app"}`}, forecast.Reverts, ""},
		{attach, "", state{role, `aws_iam_role_policies_exclusive {"role_name":"app"}`}, forecast.Blind, ""},
		{attach, "", state{role, `aws_iam_user_policy_attachments_exclusive {"user_name":"app"}`}, forecast.Blind, ""},
		{`iam:DeleteRole {"roleName":"app"}`, "?", state{role}, forecast.Recreates, "remove aws_iam_role.x"},
		{`iam:TagRole {"roleName":"app","tags":[{"key":"a\"","value":"${file(\"x\")}"}]}`, "?", state{role}, forecast.Reverts, `"a\"" = "$${file(\"x\")}"`},
		{`iam:PutRolePermissionsBoundary {"roleName":"app","permissionsBoundary":"arn:aws:iam::aws:policy/B"}`, "", state{role}, forecast.Reverts, "permissions_boundary"},
		{"ec2:AuthorizeSecurityGroupIngress" + ssh, "ingress", state{group}, forecast.Reverts, ""},
		{"ec2:AuthorizeSecurityGroupIngress" + ssh, "?", state{group}, forecast.Reverts, ""},
		{"ec2:AuthorizeSecurityGroupIngress" + ssh, "?", state{group, rule}, forecast.Blind, "import id is not known"},
		{"ec2:AuthorizeSecurityGroupIngress" + ssh, "ingress", state{group, rule}, forecast.Reverts, ""},
		{`ec2:RevokeSecurityGroupIngress {"groupId":"sg-0123456789abcdef0","securityGroupRuleIds":{"items":[{"securityGroupRuleId":"sgr-0123456789abcdef0"}]}}`, "", state{group, rule}, forecast.Recreates, ""},
		{protect, "disable_api_termination", state{instance}, forecast.Reverts, "disable_api_termination = false"},
		{grow + `} => {"pendingModifiedValues":{"allocatedStorage":50}}`, "allocated_storage", state{database}, forecast.Unknown, "maintenance window"},
		{grow + `} => {"dBInstance":{"pendingModifiedValues":{"allocatedStorage":50}}}`, "allocated_storage", state{database}, forecast.Unknown, "maintenance window"},
		{grow + `,"ApplyImmediately":true} => {"pendingModifiedValues":{"allocatedStorage":50}}`, "allocated_storage", state{database}, forecast.Fails, ""},
		{protect, "", state{instance}, forecast.Blind, "leaves disable_api_termination to AWS"},
		{protect, "?", state{instance}, forecast.Unknown, "Run a plan"},
		{`ec2:ModifyInstanceMetadataOptions {"instanceId":"i-0123456789abcdef0","httpTokens":"optional"}`, "", state{instance}, forecast.Blind, "metadata_options"},
		{`ec2:ModifyInstanceMetadataOptions {"instanceId":"i-0123456789abcdef0","httpTokens":"optional"}`, "metadata_options metadata_options.http_tokens", state{instance}, forecast.Reverts, ""},
		{`ec2:StopInstances {"instancesSet":{"items":[{"instanceId":"i-0123456789abcdef0"}]}}`, "", state{instance}, forecast.Blind, "No plan will see"},
		{`lambda:UpdateFunctionConfiguration {"functionName":"f","timeout":900}`, "?", state{function}, forecast.Reverts, "timeout = 900"},
		{`lambda:UpdateFunctionCode {"functionName":"f"}`, "source_code_hash", state{function}, forecast.Blind, ""},
		{`lambda:PutFunctionConcurrency {"functionName":"f","reservedConcurrentExecutions":0}`, "", state{function}, forecast.Reverts, "reserved_concurrent_executions = 0"},
		{`lambda:AddPermission {"functionName":"f","statementId":"s","principal":"*"}`, "", state{function}, forecast.Blind, `id = "f/s"`},
		{suspend, "", state{bucket}, forecast.Blind, ""},
		{suspend, "?", state{bucket, `aws_s3_bucket_versioning {"id":"b","bucket":"b"}`}, forecast.Reverts, ""},
		{`s3:PutBucketPolicy {"bucketName":"b","bucketPolicy":{"Statement":[]}}`, "", state{bucket}, forecast.Blind, "to = aws_s3_bucket_policy.b\n  id = \"b\""},
		{`rds:ModifyDBInstance {"dBInstanceIdentifier":"d","masterUserPassword":"****"}`, "password", state{database}, forecast.Blind, ""},
		{`rds:ModifyDBInstance {"dBInstanceIdentifier":"d","allocatedStorage":50}`, "allocated_storage", state{database}, forecast.Fails, "cannot undo this, so change allocated_storage in aws_db_instance.x:\n\nallocated_storage = 50"},
		{`rds:ModifyDBInstance {"dBInstanceIdentifier":"d","allocatedStorage":50}`, "allocated_storage", state{strings.Replace(database, "}", `,"max_allocated_storage":50}`, 1)}, forecast.Blind, ""},
		{`iam:UpdateGroup {"groupName":"g","newPath":"/new/"}`, "path", state{`aws_iam_group {"id":"g","name":"g","path":"/old/","arn":"arn:aws:iam::111111111111:group/g"}`}, forecast.Reverts, `path = "/new/"`},
		{`ec2:ModifyInstanceAttribute {"instanceId":"i-0123456789abcdef0","ebsOptimized":{"value":true}}`, "ebs_optimized", state{instance}, forecast.Replaces, "Do not apply yet"},
		{`rds:ModifyDBInstance {"dBInstanceIdentifier":"d","deletionProtection":false}`, "deletion_protection", state{database}, forecast.Reverts, "deletion_protection = false"},
		{`elasticloadbalancing:ModifyLoadBalancerAttributes {"loadBalancerArn":"` + balancer + `","attributes":[{"key":"deletion_protection.enabled","value":"false"}]}`,
			"enable_deletion_protection", state{`aws_lb {"id":"` + balancer + `","arn":"` + balancer + `","enable_deletion_protection":true}`}, forecast.Reverts, "enable_deletion_protection = false"},
		{`ecr:PutLifecyclePolicy {"repositoryName":"r","lifecyclePolicyText":"{\"rules\":[]}"}`, "policy",
			state{`aws_ecr_lifecycle_policy {"id":"r","repository":"r","policy":"{\"rules\":[{\"rulePriority\":1}]}"}`}, forecast.Replaces, ""},
		{`sqs:CreateQueue {"queueName":"q"}`, "", nil, forecast.Blind, `id = "https://sqs.eu-west-1.amazonaws.com/111111111111/q"`},
		{`monitoring:PutMetricAlarm {"alarmName":"5xx rate"}`, "", nil, forecast.Blind, "to = aws_cloudwatch_metric_alarm.imported_5xx_rate\n  id = \"5xx rate\""},
		{`iam:CreatePolicy {"policyName":"p"}`, "", nil, forecast.Blind, "import id is not known"},
	} {
		got := foresee(t, tc.call, tc.sets, tc.state)
		if got.Next != tc.want || !strings.Contains(got.Step.String(), tc.step) {
			t.Errorf("%s\nwith code that sets %q: got %s, %q; want %s, with %q", tc.call, tc.sets, got.Next, got.Step, tc.want, tc.step)
		}
	}
}

func TestAnEditToAChildIsForecastByItsMaker(t *testing.T) {
	const (
		server = `aws_instance {"id":"i-0123456789abcdef0","root_block_device":[{"volume_id":"vol-0123456789abcdef0","volume_type":"gp3"}]}`
		nodes  = `aws_eks_node_group {"id":"a:b","scaling_config":[{"max_size":5}],"resources":[{"autoscaling_groups":[{"name":"eks-b"}]}]}`
	)
	for _, test := range []struct {
		call, sets, instance string
		want                 forecast.NextApply
	}{
		{`ec2:ModifyVolume {"ModifyVolumeRequest":{"VolumeId":"vol-0123456789abcdef0","VolumeType":"io2"}}`, "root_block_device root_block_device.volume_type", server, forecast.Reverts},
		{`autoscaling:UpdateAutoScalingGroup {"autoScalingGroupName":"eks-b","maxSize":9}`, "scaling_config scaling_config.max_size", nodes, forecast.Reverts},
		{`ec2:CreateTags {"resourcesSet":{"items":[{"resourceId":"vol-0123456789abcdef0"}]},"tagSet":{"items":[{"key":"a","value":"b"}]}}`, "tags", server, forecast.Unknown},
	} {
		if got := foresee(t, test.call, test.sets, []string{test.instance}); got.Next != test.want || got.Step.Action == forecast.ImportIt {
			t.Errorf("%s: got %+v, want %s and no import", test.call, got, test.want)
		}
	}
}
