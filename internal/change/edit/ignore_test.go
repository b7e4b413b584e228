package edit_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/driftledger/driftledger/internal/change/edit"
	"github.com/driftledger/driftledger/internal/change/target"
)

func TestUnder(t *testing.T) {
	instances := map[string]string{
		"autoscaling":          `aws_autoscaling_group {"min_size":1}`,
		"dynamodb":             `aws_dynamodb_table {"write_capacity":5}`,
		"ecs":                  `aws_ecs_service {}`,
		"eks":                  `aws_eks_node_group {"scaling_config":[{"min_size":1}]}`,
		"elasticloadbalancing": `aws_lb_target_group {"health_check":[{"matcher":"200"}]}`,
		"lambda":               `aws_lambda_function {}`,
		"s3":                   `aws_s3_bucket {"tags":{"team":"web"}}`,
		"ssm":                  `aws_ssm_parameter {"type":"String"}`,
	}
	const (
		code  = `lambda:UpdateFunctionCode function {"functionName":"it","s3Bucket":"b","s3Key":"k"}`
		nodes = `eks:UpdateNodegroupConfig nodegroup {"nodegroupName":"it","clientRequestToken":"t","scalingConfig":{"minSize":1,"desiredSize":4}}`
		tags  = `s3:PutBucketTagging bucket {"bucketName":"it","Tagging":{"TagSet":{"Tag":[{"Key":"x","Value":"1"}%s]}}}`
	)
	long := strings.Repeat("k", 128)
	for _, tc := range []struct {
		call, ignores string
		want          bool
	}{
		{code, "filename", true},
		{code, "s3_key", true},
		{code, "source_code_hash", true},
		{code, "memory_size", false},
		{code, "", false},
		{`lambda:UpdateFunctionCode function {"functionName":"it","imageUri":"r/app:2"}`, "image_uri", true},
		{`lambda:UpdateFunctionConfiguration function {"functionName":"it","environment":{"variables":{"A":"1"}}}`, "environment.variables", true},
		{`ecs:UpdateService service {"service":"it","taskDefinition":"app:2","forceNewDeployment":true}`, "task_definition", true},
		{`ecs:UpdateService service {"service":"it","desiredCount":3,"forceNewDeployment":false}`, "desired_count", true},
		{`ecs:UpdateService service {"service":"it","taskDefinition":"app:2","desiredCount":3}`, "task_definition", false},
		{`autoscaling:SetDesiredCapacity autoScalingGroup {"autoScalingGroupName":"it","desiredCapacity":3,"honorCooldown":false}`, "desired_capacity", true},
		{`autoscaling:UpdateAutoScalingGroup autoScalingGroup {"autoScalingGroupName":"it","desiredCapacity":3,"minSize":1}`, "desired_capacity", true},
		{`autoscaling:UpdateAutoScalingGroup autoScalingGroup {"autoScalingGroupName":"it","desiredCapacity":3,"minSize":2}`, "desired_capacity", false},
		{`autoscaling:UpdateAutoScalingGroup autoScalingGroup {"autoScalingGroupName":"it","minSize":1}`, "*", true},
		{nodes, "scaling_config.desired_size", true},
		{nodes, "scaling_config", true},
		{nodes, "scaling", false},
		{`elasticloadbalancing:ModifyTargetGroup targetgroup {"healthCheckIntervalSeconds":60,"matcher":{"httpCode":"200"}}`, "health_check.interval", true},
		{`elasticloadbalancing:ModifyTargetGroup targetgroup {"healthCheckIntervalSeconds":60,"matcher":{"httpCode":"204"}}`, "health_check.interval", false},
		{`dynamodb:UpdateTable table {"tableName":"it","provisionedThroughput":{"readCapacityUnits":9,"writeCapacityUnits":5}}`, "read_capacity", true},
		{`dynamodb:UpdateTable table {"tableName":"it","globalSecondaryIndexUpdates":[{"update":{"indexName":"i","provisionedThroughput":{"readCapacityUnits":9}}}]}`, "global_secondary_index", true},
		{`ssm:PutParameter parameter {"name":"it","value":"HIDDEN_DUE_TO_SECURITY_REASONS","type":"String","overwrite":true}`, "value", true},
		{strings.Replace(tags, "%s", `,{"Key":"team","Value":"web"}`, 1), "tags[x]", true},
		{strings.Replace(tags, "%s", "", 1), "tags[x]", false},
		{`lambda:TagResource function {"resource":"it","tags":{"x":"1"}}`, "tags_all", true},
		{`lambda:TagResource function {"resource":"it","tags":{"` + long + `":"1"}}`, "tags[" + long + "]", true},
		{`lambda:DeleteFunction function {"functionName":"it"}`, "*", false},
		{`lambda:UpdateFunctionConfiguration function null`, "*", false},
	} {
		in := on(instances[input(tc.call).Call.Prefix], tc.call)
		in.Holder.Tags = map[string]string{"team": "web"}
		edits := edit.Describe(in).Edits
		matters := func(e edit.Edit) bool {
			return !e.Under(strings.Fields(tc.ignores)) && !e.AsInState() && !e.Incidental()
		}
		if slices.ContainsFunc(edits, matters) == tc.want {
			t.Errorf("%s under %q: want %t of %+v", tc.call, tc.ignores, tc.want, edits)
		}
	}
}

func TestCreateWithTagsCreates(t *testing.T) {
	in := input(`cloudfront:CreateDistributionWithTags distribution {"distributionConfigWithTags":{"distributionConfig":{"enabled":true},"tags":{"items":[{"key":"team","value":"web"}]}}}`)
	in.Action = target.Create
	d := edit.Describe(in)
	if len(d.Edits) != 1 || d.Edits[0].Setting != edit.Whole || d.Summary != "created distribution it" || edit.Tags(in)["team"] != "web" {
		t.Errorf("got %+v, with the tags %v", d, edit.Tags(in))
	}
}
