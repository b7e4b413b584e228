package importid_test

import (
	"testing"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/importid"
)

func TestFromARN(t *testing.T) {
	const here, itself = ":eu-west-1:111111111111:", "the ARN"
	for _, c := range []struct{ arn, typ, id string }{
		{"iam::111111111111:role/team/ci", "aws_iam_role", "ci"},
		{"iam::111111111111:policy/team/read", "aws_iam_policy", itself},
		{"s3:::logs.example", "aws_s3_bucket", "logs.example"},
		{"route53:::hostedzone/Z0123456789ABCDEFGHIJ", "aws_route53_zone", "Z0123456789ABCDEFGHIJ"},
		{"logs" + here + "log-group:/aws/lambda/f:*", "aws_cloudwatch_log_group", "/aws/lambda/f"},
		{"sqs" + here + "jobs", "aws_sqs_queue", "https://sqs.eu-west-1.amazonaws.com/111111111111/jobs"},
		{"sns" + here + "news", "aws_sns_topic", itself},
		{"sns" + here + "news:0f0e0d0c-1111-2222-3333-444455556666", "aws_sns_topic_subscription", itself},
		{"ssm" + here + "parameter/app/db", "aws_ssm_parameter", "/app/db"},
		{"ssm" + here + "parameter/flag", "aws_ssm_parameter", "flag"},
		{"kms" + here + "alias/app/data", "aws_kms_alias", "alias/app/data"},
		{"ecr" + here + "repository/team/api", "aws_ecr_repository", "team/api"},
		{"events" + here + "rule/nightly", "aws_cloudwatch_event_rule", "default/nightly"},
		{"events" + here + "rule/orders/paid", "aws_cloudwatch_event_rule", "orders/paid"},
		{"ecs" + here + "service/main/api", "aws_ecs_service", "main/api"},
		{"ecs" + here + "service/api", "aws_ecs_service", ""},
		{"eks" + here + "nodegroup/main/spot/0f0e0d0c-1111-2222-3333-444455556666", "aws_eks_node_group", "main:spot"},
		{"elasticloadbalancing" + here + "loadbalancer/app/web/50dc6c495c0c9188", "aws_lb", itself},
		{"elasticloadbalancing" + here + "loadbalancer/web", "aws_elb", "web"},
		{"elasticloadbalancing" + here + "listener/app/web/50dc6c495c0c9188/f2f7dc8efc522ab2", "aws_lb_listener", itself},
		{"apigateway:eu-west-1::/restapis/a1b2c3", "aws_api_gateway_rest_api", "a1b2c3"},
		{"apigateway:eu-west-1::/apis/a1b2c3", "aws_apigatewayv2_api", "a1b2c3"},
		{"states" + here + "stateMachine:orders", "aws_sfn_state_machine", itself},
		{"backup" + here + "backup-vault:main", "aws_backup_vault", "main"},
		{"autoscaling" + here + "autoScalingGroup:0f0e0d0c-1111-2222-3333-444455556666:autoScalingGroupName/web", "aws_autoscaling_group", "web"},
		{"ec2" + here + "key-pair/key-0123456789abcdef0", "aws_key_pair", ""},
		{"codebuild" + here + "project/site", "aws_codebuild_project", itself},
		{"novel" + here + "thing/one", "", ""},
	} {
		arn := "arn:aws:" + c.arn
		if c.id == itself {
			c.id = arn
		}
		got := importid.FromARN(arn)
		if got.Type != c.typ || got.ID != c.id {
			t.Errorf("%s: got %s %q, want %s %q", arn, got.Type, got.ID, c.typ, c.id)
		}
		if _, ok := catalog.TerraformType(got.Type); !ok && got.Type != "" {
			t.Errorf("%s: the provider has no %s", arn, got.Type)
		}
	}
}
