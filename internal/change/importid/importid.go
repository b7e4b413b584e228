// Package importid gives the Terraform type and the import id of something that no state holds.
package importid

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/driftledger/driftledger/internal/base/text/hcltext"
	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/target"
)

// Import is what an import block needs. Type and ID are each empty where they are not known.
type Import struct {
	Type string `json:"type,omitempty"`
	ID   string `json:"id,omitempty"`
	Name string `json:"name,omitempty"` // any text, from which the name in code is made
}

// Block gives the import block, or "" unless both the type and the id are known.
func (i Import) Block() string {
	if i.Type == "" || i.ID == "" {
		return ""
	}
	return fmt.Sprintf("import {\n  to = %s.%s\n  id = %s\n}", i.Type, hcltext.Label(i.Name), hcltext.Quote(i.ID))
}

// kind is how one kind of resource is imported. Its id is a pattern: see expand.
type kind struct{ typ, id string }

// kinds holds those whose type the names do not give, or whose id the provider does not declare.
var kinds = map[string]kind{
	"acm:certificate":                    {"aws_acm_certificate", "{arn}"},
	"autoscaling:autoscalinggroup":       {"aws_autoscaling_group", "{id}"},
	"cloudfront:distribution":            {"aws_cloudfront_distribution", "{id}"},
	"cloudtrail:trail":                   {"aws_cloudtrail", "{arn}"},
	"cloudwatch:dashboard":               {"aws_cloudwatch_dashboard", "{id}"},
	"dynamodb:table":                     {"aws_dynamodb_table", "{id}"},
	"ec2:elastic-ip":                     {"aws_eip", "{generated}"},
	"ec2:image":                          {"aws_ami", "{generated}"},
	"ec2:instance":                       {"aws_instance", "{generated}"},
	"ec2:internet-gateway":               {"aws_internet_gateway", "{generated}"},
	"ec2:key-pair":                       {"aws_key_pair", "{name}"},
	"ec2:launch-template":                {"aws_launch_template", "{generated}"},
	"ec2:natgateway":                     {"aws_nat_gateway", "{generated}"},
	"ec2:network-acl":                    {"aws_network_acl", "{generated}"},
	"ec2:network-interface":              {"aws_network_interface", "{generated}"},
	"ec2:route-table":                    {"aws_route_table", "{generated}"},
	"ec2:security-group":                 {"aws_security_group", "{generated}"},
	"ec2:snapshot":                       {"aws_ebs_snapshot", "{generated}"},
	"ec2:subnet":                         {"aws_subnet", "{generated}"},
	"ec2:volume":                         {"aws_ebs_volume", "{generated}"},
	"ec2:vpc":                            {"aws_vpc", "{generated}"},
	"ec2:vpc-endpoint":                   {"aws_vpc_endpoint", "{generated}"},
	"ec2:vpc-flow-log":                   {"aws_flow_log", "{generated}"},
	"ecr:repository":                     {"aws_ecr_repository", "{id}"},
	"ecs:cluster":                        {"aws_ecs_cluster", "{id}"},
	"ecs:service":                        {"aws_ecs_service", "{within}/{id}"},
	"eks:cluster":                        {"aws_eks_cluster", "{id}"},
	"eks:nodegroup":                      {"aws_eks_node_group", "{within}:{id}"},
	"elasticache:cluster":                {"aws_elasticache_cluster", "{id}"},
	"elasticache:replicationgroup":       {"aws_elasticache_replication_group", "{id}"},
	"elasticfilesystem:file-system":      {"aws_efs_file_system", "{generated}"},
	"elasticloadbalancing:listener":      {"aws_lb_listener", "{arn}"},
	"elasticloadbalancing:listener-rule": {"aws_lb_listener_rule", "{arn}"},
	"elasticloadbalancing:targetgroup":   {"aws_lb_target_group", "{arn}"},
	"events:event-bus":                   {"aws_cloudwatch_event_bus", "{id}"},
	"events:rule":                        {"aws_cloudwatch_event_rule", "{within}/{id}"},
	"iam:group":                          {"aws_iam_group", "{id}"},
	"iam:instance-profile":               {"aws_iam_instance_profile", "{id}"},
	"iam:oidc-provider":                  {"aws_iam_openid_connect_provider", "{arn}"},
	"iam:policy":                         {"aws_iam_policy", "{arn}"},
	"iam:role":                           {"aws_iam_role", "{id}"},
	"iam:user":                           {"aws_iam_user", "{id}"},
	"kinesis:stream":                     {"aws_kinesis_stream", "{id}"},
	"kms:key":                            {"aws_kms_key", "{generated}"},
	"lambda:eventsourcemapping":          {"aws_lambda_event_source_mapping", "{generated}"},
	"lambda:function":                    {"aws_lambda_function", "{id}"},
	"logs:log-group":                     {"aws_cloudwatch_log_group", "{id}"},
	"rds:cluster":                        {"aws_rds_cluster", "{id}"},
	"rds:db":                             {"aws_db_instance", "{id}"},
	"rds:pg":                             {"aws_db_parameter_group", "{id}"},
	"rds:snapshot":                       {"aws_db_snapshot", "{id}"},
	"rds:subgrp":                         {"aws_db_subnet_group", "{id}"},
	"route53:hostedzone":                 {"aws_route53_zone", "{generated}"},
	"s3:bucket":                          {"aws_s3_bucket", "{id}"},
	"secretsmanager:secret":              {"aws_secretsmanager_secret", "{arn}"},
	"sns:topic":                          {"aws_sns_topic", "{topic}"},
	"sqs:queue":                          {"aws_sqs_queue", "{queue}"},
	"ssm:parameter":                      {"aws_ssm_parameter", "{id}"},
}

// Resource says how to import a resource, given any call that was made on it.
func Resource(ref target.Ref, call catalog.Call) Import {
	k, ok := kinds[ref.Prefix+":"+ref.Kind]
	if !ok {
		k.typ = typeOf(ref, call)
		k.id = idPattern(k.typ, ref)
	}
	return Import{Type: k.typ, ID: expand(k.id, ref), Name: ref.ID}
}

// typeOf picks, among the types that make a call, the only one that is named for its noun or the resource's kind.
func typeOf(ref target.Ref, call catalog.Call) string {
	if ref.Kind == "loadbalancer" && ref.ARN != "" {
		return "aws_lb"
	}
	for _, noun := range [...]string{squash(call.Noun), squash(ref.Kind)} {
		var found []string
		for _, caller := range call.TerraformTypes {
			name := squash(caller.Type)
			if noun != "" && strings.HasSuffix(name, noun) && strings.HasSuffix(name, squash(ref.Kind)) && !strings.HasPrefix(caller.Type, "aws_default_") {
				found = append(found, caller.Type)
			}
		}
		if len(found) == 1 {
			return found[0]
		}
	}
	return ""
}

func squash(s string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(s, "_", ""), "-", ""))
}

func idPattern(typ string, ref target.Ref) string {
	t, _ := catalog.TerraformType(typ)
	switch key := t.ImportKey; {
	case key == "arn" && !t.BorrowedARN:
		return "{arn}"
	case key == "name" || strings.HasSuffix(key, "_name") && strings.HasSuffix(typ, strings.TrimSuffix(key, "_name")):
		return "{name}"
	case key == "id" || key == "" && ref.Prefix == "ec2" && len(t.Keys) == 1 && t.Keys[0] == "id":
		return "{generated}"
	}
	return ""
}

// expand fills in a pattern, or gives "" if the reference lacks something that it needs.
func expand(pattern string, ref target.Ref) string {
	var id strings.Builder
	for {
		before, rest, ok := strings.Cut(pattern, "{")
		id.WriteString(before)
		if !ok {
			return id.String()
		}
		var name string
		name, pattern, _ = strings.Cut(rest, "}")
		value := field(name, ref)
		if value == "" {
			return ""
		}
		id.WriteString(value)
	}
}

func field(name string, ref target.Ref) string {
	// Other partitions have other domains and ARNs, which only the record can give.
	commercial := ref.Account != "" && ref.Region != "" && !strings.HasPrefix(ref.Region, "cn-") &&
		!strings.HasPrefix(ref.Region, "eusc-") && strings.Count(ref.Region, "-") == 2
	switch {
	case name == "id", name == "generated" && target.Generated(ref.ID), name == "name" && !target.Generated(ref.ID):
		return ref.ID
	case name == "within":
		return cmp.Or(ref.Within, "default")
	case name == "queue" && commercial:
		return "https://sqs." + ref.Region + ".amazonaws.com/" + ref.Account + "/" + ref.ID
	case name == "topic" && commercial && ref.ARN == "":
		return "arn:aws:sns:" + ref.Region + ":" + ref.Account + ":" + ref.ID
	case name == "arn", name == "topic":
		return ref.ARN
	}
	return ""
}
