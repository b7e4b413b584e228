package edit_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/edit"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// on is input for a call on the instance that a type and its attributes describe: `aws_vpc {"cidr_block":…}`.
func on(instance, call string) edit.Input {
	in := input(call)
	in.Call = catalog.Lookup(in.Call.Prefix, in.Call.Name)
	if instance != "" {
		in.Holder = holder(instance)
		in.Holder.Names = []string{"it"}
	}
	return in
}

func results(in edit.Input) map[string]setting.Value {
	all := map[string]setting.Value{}
	for _, e := range edit.Describe(in).Edits {
		all[e.Setting] = e.Result
	}
	return all
}

// Each call sends just what the state holds, so each edit must have the state's name and the state's value.
func TestEditsAreInTheStatesTerms(t *testing.T) {
	for _, tc := range []struct{ instance, call, settings string }{
		{`aws_lb_target_group {"health_check":[{"matcher":"200","interval":30,"healthy_threshold":3}]}`,
			`elasticloadbalancing:ModifyTargetGroup targetgroup {"targetGroupArn":"it","matcher":{"httpCode":"200"},"healthCheckIntervalSeconds":30,"healthyThresholdCount":3}`,
			"health_check.healthy_threshold health_check.interval health_check.matcher"},
		{`aws_alb_target_group {"deregistration_delay":"15","stickiness":[{"enabled":true}]}`,
			`elasticloadbalancing:ModifyTargetGroupAttributes targetgroup {"targetGroupArn":"it","attributes":[{"key":"deregistration_delay.timeout_seconds","value":"15"},{"key":"stickiness.enabled","value":"true"}]}`,
			"deregistration_delay stickiness.enabled"},
		{`aws_lb {"security_groups":["sg-1","sg-2"]}`, `elasticloadbalancing:SetSecurityGroups loadbalancer {"loadBalancerArn":"it","securityGroups":["sg-2","sg-1"]}`, "security_groups"},
		{`aws_kinesis_stream {"retention_period":72}`, `kinesis:IncreaseStreamRetentionPeriod stream {"streamName":"it","retentionPeriodHours":72}`, "retention_period"},
		{`aws_kinesis_stream {"shard_count":2}`, `kinesis:UpdateShardCount stream {"streamName":"it","targetShardCount":2,"scalingType":"UNIFORM_SCALING"}`, "shard_count"},
		{`aws_lambda_alias {"function_version":"9"}`, `lambda:UpdateAlias function {"functionName":"it","name":"live","functionVersion":"9"}`, "function_version"},
		{`aws_lambda_function {"reserved_concurrent_executions":5}`, `lambda:PutFunctionConcurrency function {"functionName":"it","reservedConcurrentExecutions":5}`, "reserved_concurrent_executions"},
		{`aws_s3_bucket_versioning {"versioning_configuration":[{"status":"Enabled","mfa_delete":"Disabled"}]}`,
			`s3:PutBucketVersioning bucket {"bucketName":"it","versioning":"","VersioningConfiguration":{"Status":"Enabled"}}`, "versioning_configuration.status"},
		{`aws_s3_bucket {"versioning":[{"enabled":false}]}`, `s3:PutBucketVersioning bucket {"bucketName":"it","VersioningConfiguration":{"Status":"Suspended"}}`, "versioning.enabled"},
		{`aws_s3_bucket_public_access_block {"block_public_acls":true,"block_public_policy":false}`,
			`s3:PutBucketPublicAccessBlock bucket {"bucketName":"it","PublicAccessBlockConfiguration":{"BlockPublicAcls":true,"BlockPublicPolicy":false}}`, "block_public_acls block_public_policy"},
		{`aws_s3_bucket_policy {"policy":"{\"Statement\":[{\"Effect\":\"Deny\",\"Action\":[\"s3:*\"]}]}"}`,
			`s3:PutBucketPolicy bucket {"bucketName":"it","policy":"","bucketPolicy":{"Statement":{"Action":"s3:*","Effect":"Deny"}}}`, "policy"},
		{`aws_dynamodb_table {"point_in_time_recovery":[{"enabled":true}]}`,
			`dynamodb:UpdateContinuousBackups table {"tableName":"it","pointInTimeRecoverySpecification":{"pointInTimeRecoveryEnabled":true}}`, "point_in_time_recovery.enabled"},
		{`aws_dynamodb_table {"ttl":[{"enabled":true,"attribute_name":"end"}]}`,
			`dynamodb:UpdateTimeToLive table {"tableName":"it","timeToLiveSpecification":{"enabled":true,"attributeName":"end"}}`, "ttl.attribute_name ttl.enabled"},
		{`aws_ecr_repository {"image_tag_mutability":"MUTABLE"}`, `ecr:PutImageTagMutability repository {"repositoryName":"it","imageTagMutability":"MUTABLE"}`, "image_tag_mutability"},
		{`aws_cloudwatch_event_rule {"state":"DISABLED"}`, `events:DisableRule rule {"name":"it"}`, "state"},
		{`aws_kms_key {"enable_key_rotation":true,"rotation_period_in_days":90}`, `kms:EnableKeyRotation key {"keyId":"it","rotationPeriodInDays":90}`, "enable_key_rotation rotation_period_in_days"},
		{`aws_kms_key {"is_enabled":false}`, `kms:DisableKey key {"keyId":"it"}`, "is_enabled"},
		{`aws_kms_key {"policy":"{\"Statement\":[]}"}`, `kms:PutKeyPolicy key {"keyId":"it","policyName":"default","policy":"{\"Statement\": []}"}`, "policy"},
		{`aws_cloudtrail {"enable_logging":false}`, `cloudtrail:StopLogging trail {"name":"it"}`, "enable_logging"},
		{`aws_cloudwatch_log_group {}`, `logs:DeleteRetentionPolicy log-group {"logGroupName":"it"}`, "retention_in_days"},
		{`aws_sqs_queue {"visibility_timeout_seconds":45,"redrive_policy":""}`,
			`sqs:SetQueueAttributes queue {"queueUrl":"it","attributes":{"VisibilityTimeout":"45","RedrivePolicy":""}}`, "redrive_policy visibility_timeout_seconds"},
		{`aws_sns_topic {"display_name":"it"}`, `sns:SetTopicAttributes topic {"topicArn":"it","attributeName":"DisplayName","attributeValue":"it"}`, "display_name"},
		{`aws_db_instance {"instance_class":"db.t3.small","parameter_group_name":"it","multi_az":true,"vpc_security_group_ids":["sg-1"]}`,
			`rds:ModifyDBInstance db {"dBInstanceIdentifier":"it","dBInstanceClass":"db.t3.small","dBParameterGroupName":"it","multiAZ":true,"vpcSecurityGroupIds":["sg-1"],"applyImmediately":true}`,
			"instance_class multi_az parameter_group_name vpc_security_group_ids"},
		{`aws_db_parameter_group {"parameter":[{"name":"work_mem","value":"8"}]}`,
			`rds:ModifyDBParameterGroup pg {"dBParameterGroupName":"it","parameters":[{"parameterName":"work_mem","parameterValue":"8"}]}`, "parameter[work_mem]"},
		{`aws_ecs_service {"task_definition":"arn:aws:ecs:eu-west-1:111111111111:task-definition/it:8","network_configuration":[{"assign_public_ip":true}]}`,
			`ecs:UpdateService service {"service":"it","taskDefinition":"arn:aws:ecs:eu-west-1:111111111111:task-definition/it:8","networkConfiguration":{"awsvpcConfiguration":{"assignPublicIp":"ENABLED"}},"forceNewDeployment":true,"dryrun":false}`,
			"network_configuration.assign_public_ip task_definition"},
		{`aws_eks_cluster {"vpc_config":[{"endpoint_public_access":true}]}`,
			`eks:UpdateClusterConfig cluster {"name":"it","resourcesVpcConfig":{"endpointPublicAccess":true},"clientRequestToken":"t"}`, "vpc_config.endpoint_public_access"},
		{`aws_eks_node_group {"scaling_config":[{"desired_size":4}]}`, `eks:UpdateNodegroupConfig nodegroup {"name":"main","nodegroupName":"it","scalingConfig":{"desiredSize":4}}`, "scaling_config.desired_size"},
		{`aws_autoscaling_group {"desired_capacity":3}`, `autoscaling:SetDesiredCapacity autoScalingGroup {"autoScalingGroupName":"it","desiredCapacity":3,"honorCooldown":false}`, "desired_capacity"},
		{`aws_autoscaling_group {"vpc_zone_identifier":["a","b"]}`, `autoscaling:UpdateAutoScalingGroup autoScalingGroup {"autoScalingGroupName":"it","vPCZoneIdentifier":"b,a"}`, "vpc_zone_identifier"},
		{`aws_autoscaling_group {"suspended_processes":["Launch"]}`, `autoscaling:SuspendProcesses autoScalingGroup {"autoScalingGroupName":"it","scalingProcesses":["Launch"]}`, "suspended_processes[Launch]"},
		{`aws_autoscaling_group {"target_group_arns":["a"]}`, `autoscaling:AttachLoadBalancerTargetGroups autoScalingGroup {"autoScalingGroupName":"it","targetGroupARNs":["a"]}`, "target_group_arns[a]"},
		{`aws_instance {"instance_type":"t3.large"}`, `ec2:ModifyInstanceAttribute instance {"instanceId":"it","instanceType":{"value":"t3.large"}}`, "instance_type"},
		{`aws_instance {"vpc_security_group_ids":["sg-1"]}`, `ec2:ModifyInstanceAttribute instance {"instanceId":"it","groupSet":{"items":[{"groupId":"sg-1"}]}}`, "vpc_security_group_ids"},
		{`aws_instance {"metadata_options":[{"http_tokens":"optional"}]}`,
			`ec2:ModifyInstanceMetadataOptions instance {"ModifyInstanceMetadataOptionsRequest":{"InstanceId":"it","HttpTokens":"optional"}}`, "metadata_options.http_tokens"},
		{`aws_instance {"monitoring":true}`, `ec2:MonitorInstances instance {"instancesSet":{"items":[{"instanceId":"it"}]}}`, "monitoring"},
		{`aws_instance {"disable_api_termination":true}`, `ec2:ModifyInstanceAttribute instance {"instanceId":"it","attribute":"disableApiTermination","value":"true"}`, "disable_api_termination"},
		{`aws_s3_bucket_ownership_controls {"rule":[{"object_ownership":"ObjectWriter"}]}`,
			`s3:PutBucketOwnershipControls bucket {"bucketName":"it","OwnershipControls":{"Rule":{"ObjectOwnership":"ObjectWriter"}}}`, "rule.object_ownership"},
		{`aws_cloudwatch_event_rule {"state":"ENABLED","description":"d"}`, `events:PutRule rule {"name":"it","description":"d"}`, "description state"},
		{`aws_vpc {"enable_dns_hostnames":false}`, `ec2:ModifyVpcAttribute vpc {"vpcId":"it","enableDnsHostnames":{"value":false}}`, "enable_dns_hostnames"},
		{`aws_subnet {"map_public_ip_on_launch":true}`, `ec2:ModifySubnetAttribute subnet {"subnetId":"it","mapPublicIpOnLaunch":{"value":true}}`, "map_public_ip_on_launch"},
		{`aws_elasticache_replication_group {"node_type":"cache.t4g.small"}`,
			`elasticache:ModifyReplicationGroup replicationgroup {"replicationGroupId":"it","cacheNodeType":"cache.t4g.small","applyImmediately":true}`, "node_type"},
		{`aws_cloudwatch_metric_alarm {"threshold":80,"dimensions":{"QueueName":"q"},"treat_missing_data":""}`,
			`cloudwatch:PutMetricAlarm alarm {"alarmName":"it","threshold":80.0,"dimensions":[{"name":"QueueName","value":"q"}]}`, "dimensions threshold"},
		{`aws_cloudwatch_metric_alarm {"actions_enabled":false}`, `cloudwatch:DisableAlarmActions alarm {"alarmNames":["it"]}`, "actions_enabled"},
		{`aws_sfn_state_machine {"tracing_configuration":[{"enabled":true}]}`, `states:UpdateStateMachine stateMachine {"stateMachineArn":"it","tracingConfiguration":{"enabled":true},"publish":false}`, "tracing_configuration.enabled"},
		{`aws_api_gateway_stage {"xray_tracing_enabled":true}`,
			`apigateway:UpdateStage stage {"stageName":"it","patchOperations":[{"op":"replace","path":"/tracingEnabled","value":"true"}]}`, "xray_tracing_enabled"},
		{`aws_efs_backup_policy {"backup_policy":[{"status":"DISABLED"}]}`, `elasticfilesystem:PutBackupPolicy file-system {"fileSystemId":"it","backupPolicy":{"status":"DISABLED"}}`, "backup_policy.status"},
		{`aws_route53_zone {"comment":"ours"}`, `route53:UpdateHostedZoneComment hostedzone {"id":"it","comment":"ours"}`, "comment"},
		{`aws_cognito_user_pool {"password_policy":[{"minimum_length":8}]}`, `cognito-idp:UpdateUserPool userpool {"userPoolId":"it","policies":{"passwordPolicy":{"minimumLength":8}}}`, "password_policy.minimum_length"},
		{`aws_glue_job {"role_arn":"r","timeout":5}`,
			`glue:UpdateJob job {"jobName":"it","jobUpdate":{"role":"r","timeout":5}}`, "role_arn timeout"},
		{`aws_iam_role {"permissions_boundary":"p"}`, `iam:PutRolePermissionsBoundary role {"roleName":"it","permissionsBoundary":"p"}`, "permissions_boundary"},
		{`aws_wafv2_ip_set {"addresses":["192.0.2.0/24"]}`, `wafv2:UpdateIPSet ipset {"name":"it","scope":"REGIONAL","id":"1","addresses":["192.0.2.0/24"],"lockToken":"t"}`, "addresses"},
	} {
		var got []string
		for _, e := range edit.Describe(on(tc.instance, tc.call)).Edits {
			got = append(got, e.Setting)
			if !e.AsInState() {
				t.Errorf("%s: %s is %q, and in state %q", tc.call, e.Setting, e.Result, e.Before)
			}
		}
		if strings.Join(got, " ") != tc.settings {
			t.Errorf("%s\n got %q\nwant %s", tc.call, got, tc.settings)
		}
	}
}

func TestResults(t *testing.T) {
	type want = map[string]setting.Value
	for name, tc := range map[string]struct {
		instance, call, response string
		want                     want
	}{
		"a list of blocks": {instance: `aws_lb_listener {}`,
			call: `elasticloadbalancing:ModifyListener listener {"listenerArn":"it","defaultActions":[{"type":"forward","targetGroupArn":"a"}]}`,
			want: want{"default_action": setting.Unknown}},
		"a piece of a list of blocks": {instance: `aws_s3_bucket_server_side_encryption_configuration {}`,
			call: `s3:PutBucketEncryption bucket {"bucketName":"it","ServerSideEncryptionConfiguration":{"Rule":{"BucketKeyEnabled":true}}}`,
			want: want{"rule": setting.Unknown}},
		"a secret": {instance: `aws_ssm_parameter {}`, call: `ssm:PutParameter parameter {"name":"it","value":"v","overwrite":true}`,
			want: want{"value": setting.Unknown}},
		"a hidden element": {instance: `aws_lambda_function {}`, call: `lambda:UpdateFunctionConfiguration function {"functionName":"it","layers":["a","[redacted]"]}`,
			want: want{"layers": setting.Unknown}},
		"a deferred change": {instance: `aws_db_instance {}`, call: `rds:ModifyDBInstance db {"dBInstanceIdentifier":"it","allocatedStorage":50}`,
			response: `{"pendingModifiedValues":{"allocatedStorage":50}}`, want: want{"allocated_storage": setting.Unknown}},
		"what a Put leaves out": {instance: `aws_cloudwatch_metric_alarm {"alarm_actions":["a"],"alarm_description":"d","ok_actions":[]}`,
			call: `cloudwatch:PutMetricAlarm alarm {"alarmName":"it","period":60}`,
			want: want{"period": setting.Of("60"), "alarm_actions": setting.Absent, "alarm_description": setting.Unknown}},
		"a deleted facet": {instance: `aws_s3_bucket_public_access_block {}`, call: `s3:DeleteBucketPublicAccessBlock bucket {"bucketName":"it"}`,
			want: want{"block_public_acls": "=false", "block_public_policy": "=false", "ignore_public_acls": "=false", "restrict_public_buckets": "=false"}},
		"a part that no state holds": {instance: `aws_lambda_function {"description":"d"}`, call: `lambda:UpdateAlias function {"functionName":"it","name":"live","description":"d"}`,
			want: want{"alias[live].description": setting.Of("d")}},
		"an old version": {instance: `aws_lambda_function {}`, call: `lambda:DeleteFunction function {"functionName":"it","qualifier":"3"}`,
			want: want{"version[3]": setting.Absent}},
		"old versions": {instance: `aws_launch_template {}`,
			call: `ec2:DeleteLaunchTemplateVersions launch-template {"DeleteLaunchTemplateVersionsRequest":{"LaunchTemplateId":"it","LaunchTemplateVersion":[{"tag":1,"content":"4"},{"tag":2,"content":"5"}]}}`,
			want: want{"version[4]": setting.Absent, "version[5]": setting.Absent}},
	} {
		in := on(tc.instance, tc.call)
		in.Record.Response = []byte(tc.response)
		if diff := cmp.Diff(tc.want, results(in)); diff != "" {
			t.Errorf("%s\n%s", name, diff)
		}
	}
}

func TestALaterStateShowsNoOldValue(t *testing.T) {
	in := on(`aws_lambda_function {"timeout":60}`, `lambda:UpdateFunctionConfiguration function {"functionName":"it","timeout":60}`)
	in.Later = true
	if e := edit.Describe(in).Edits[0]; e.Old != "" || e.AsInState() || e.Result != setting.Of("60") {
		t.Errorf("got %+v", e)
	}
}

func TestACutRequestGivesNoResult(t *testing.T) {
	in := on(`aws_wafv2_ip_set {}`, `wafv2:UpdateIPSet ipset {"name":"it","addresses":["192.0.2.0/24"]}`)
	in.Record.Cut = true
	if got, listed := results(in)["addresses"]; !listed || got != setting.Unknown {
		t.Errorf("got %v", results(in))
	}
}

func TestACallResetsWhatTheCodeSetsAndItLeavesOut(t *testing.T) {
	in := on(`aws_iam_account_password_policy {"require_symbols":false,"require_numbers":true}`, `iam:UpdateAccountPasswordPolicy account {"minimumPasswordLength":14}`)
	in.Holder.Code = &setting.Code{Sets: []string{"require_symbols"}, Values: setting.Values{"require_symbols": setting.Of("true")}}
	var got []string
	for _, e := range edit.Describe(in).Edits {
		got = append(got, e.Setting)
	}
	if diff := cmp.Diff([]string{"minimum_password_length", "require_symbols"}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestRegisteringAManagedResourceAgainEditsIt(t *testing.T) {
	in := on(`aws_appautoscaling_target {"max_capacity":10}`,
		`application-autoscaling:RegisterScalableTarget scalable-target {"resourceId":"it","maxCapacity":50}`)
	in.Action = target.Create
	if diff := cmp.Diff(map[string]setting.Value{"max_capacity": setting.Of("50")}, results(in)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
