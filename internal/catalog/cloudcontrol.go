package catalog

import (
	"cmp"
	"strings"
)

// CloudControlType describes a type of the awscc provider, whose name is that of a CloudFormation type:
// awscc_logs_log_group is AWS::Logs::LogGroup. It gives the AWS provider's type for the same resource,
// or if there is none, a type with only a name in that provider's style and a prefix.
func CloudControlType(name string) Type {
	service, resource, _ := strings.Cut(strings.TrimPrefix(name, "awscc_"), "_")
	if t, ok := TerraformType(cloudControlTypes[service+"_"+resource]); ok {
		return t
	}
	found := Type{Name: "aws_" + service + "_" + resource}
	if t, ok := TerraformType(found.Name); ok {
		return t
	}
	found.Prefix = cmp.Or(cloudControlServices[service], builtin().prefixes(service)[0])

	// The providers agree on how a name ends, but not on how it starts or where its words break.
	ending, shortest := strings.ReplaceAll(resource, "_", ""), ""
	for line := range strings.Lines(string(types)) {
		typ, rest, _ := strings.Cut(line, "\t")
		prefix, _, _ := strings.Cut(rest, "\t")
		if strings.ReplaceAll(prefix, "-", "") != strings.ReplaceAll(found.Prefix, "-", "") {
			continue
		}
		found.Prefix = prefix
		if strings.HasSuffix(strings.ReplaceAll(typ, "_", ""), ending) && (shortest == "" || len(typ) < len(shortest)) {
			shortest = typ
		}
	}
	if t, ok := TerraformType(shortest); ok {
		return t
	}
	return found
}

// cloudControlServices gives the IAM prefix of the services that CloudFormation calls by another name.
var cloudControlServices = map[string]string{
	"amazonmq": "mq", "apigatewayv2": "apigateway", "certificatemanager": "acm", "cognito": "cognito-idp",
	"directoryservice": "ds", "docdb": "rds", "efs": "elasticfilesystem", "elasticloadbalancingv2": "elasticloadbalancing",
	"elasticsearch": "es", "emr": "elasticmapreduce", "eventschemas": "schemas", "inspectorv2": "inspector2",
	"kinesisanalyticsv2": "kinesisanalytics", "kinesisfirehose": "firehose", "macie": "macie2", "msk": "kafka", "mwaa": "airflow",
	"neptune": "rds", "opensearchserverless": "aoss", "opensearchservice": "es", "s3outposts": "s3-outposts", "stepfunctions": "states",
}

// cloudControlTypes pairs the types whose names end differently in the two providers.
var cloudControlTypes = map[string]string{
	"cloudwatch_alarm":                     "aws_cloudwatch_metric_alarm",
	"ec2_security_group_egress":            "aws_vpc_security_group_egress_rule",
	"ec2_security_group_ingress":           "aws_vpc_security_group_ingress_rule",
	"ec2_subnet_network_acl_association":   "aws_network_acl_association",
	"ec2_subnet_route_table_association":   "aws_route_table_association",
	"ec2_vpc_gateway_attachment":           "aws_internet_gateway_attachment",
	"elasticloadbalancing_load_balancer":   "aws_elb",
	"elasticloadbalancingv2_load_balancer": "aws_lb",
	"iam_managed_policy":                   "aws_iam_policy",
	"lambda_url":                           "aws_lambda_function_url",
	"rds_db_cluster":                       "aws_rds_cluster",
	"rds_db_cluster_parameter_group":       "aws_rds_cluster_parameter_group",
	"route53_hosted_zone":                  "aws_route53_zone",
}
