package importid

import (
	"strings"
	"sync"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/change/target"
)

// listed holds more kinds, whose ids only an ARN gives.
var listed = map[string]kind{
	"apigateway:restapi":         {"aws_api_gateway_rest_api", "{id}"},
	"apigateway:api":             {"aws_apigatewayv2_api", "{id}"},
	"athena:workgroup":           {"aws_athena_workgroup", "{id}"},
	"backup:backupvault":         {"aws_backup_vault", "{id}"},
	"cognito-idp:userpool":       {"aws_cognito_user_pool", "{id}"},
	"ec2:customer-gateway":       {"aws_customer_gateway", "{generated}"},
	"ec2:dhcp-options":           {"aws_vpc_dhcp_options", "{generated}"},
	"ec2:transit-gateway":        {"aws_ec2_transit_gateway", "{generated}"},
	"ec2:vpc-peering-connection": {"aws_vpc_peering_connection", "{generated}"},
	"ec2:vpn-gateway":            {"aws_vpn_gateway", "{generated}"},
	"elasticache:subnetgroup":    {"aws_elasticache_subnet_group", "{id}"},
	"es:domain":                  {"aws_opensearch_domain", "{id}"},
	"firehose:deliverystream":    {"aws_kinesis_firehose_delivery_stream", "{arn}"},
	"iam:saml-provider":          {"aws_iam_saml_provider", "{arn}"},
	"rds:cluster-pg":             {"aws_rds_cluster_parameter_group", "{id}"},
	"rds:og":                     {"aws_db_option_group", "{id}"},
	"redshift:cluster":           {"aws_redshift_cluster", "{id}"},
	"route53:healthcheck":        {"aws_route53_health_check", "{id}"},
	"states:statemachine":        {"aws_sfn_state_machine", "{arn}"},
}

// creators gives the call that creates each kind, by prefix and squashed noun.
var creators = sync.OnceValue(func() map[string]catalog.Call {
	calls := map[string]catalog.Call{}
	for call := range catalog.All() {
		if call.Verb == "Create" && len(call.TerraformTypes) > 0 {
			calls[call.Prefix+":"+squash(call.Noun)] = call
		}
	}
	return calls
})

// FromARN says how to import a resource of which only the ARN is known.
func FromARN(text string) Import {
	arn, ok := catalog.ParseARN(text)
	if !ok {
		return Import{}
	}
	if i, ok := irregular(arn); ok {
		return i
	}
	if arn.Kind == nil {
		return Import{Name: arn.Name}
	}
	ref := target.Ref{ID: arn.Name, ARN: arn.Text, Prefix: arn.Prefix, Kind: arn.Kind.Name, Within: arn.Within, Account: arn.Account, Region: arn.Region}
	k, ok := kinds[ref.Prefix+":"+ref.Kind]
	if !ok {
		k, ok = listed[ref.Prefix+":"+ref.Kind]
	}
	if !ok {
		k.typ = typeOf(ref, creators()[ref.Prefix+":"+squash(ref.Kind)])
		k.id = idPattern(k.typ, ref)
		// A part's own name does not say whose part it is, and some ARNs hold an id where the import wants a name.
		part := arn.Kind.Within != nil || arn.Kind.Whole != nil
		if k.id != "{arn}" && part || k.id == "{name}" && !strings.HasSuffix(arn.Kind.Variable, "Name") {
			k.id = ""
		}
	}
	return Import{Type: k.typ, ID: expand(k.id, ref), Name: arn.Name}
}

// irregular covers the ARNs whose kind and name do not settle the import.
func irregular(arn catalog.ARN) (Import, bool) {
	resource := strings.SplitN(arn.Text, ":", 6)[5]
	head, rest := resource, ""
	if at := strings.IndexAny(resource, "/:"); at >= 0 {
		head, rest = resource[:at], resource[at+1:]
	}
	nested := strings.Contains(rest, "/")
	switch arn.Prefix + ":" + head {
	case "ssm:parameter":
		if nested { // a name in a hierarchy starts with a slash, which its ARN drops
			rest = "/" + strings.TrimPrefix(rest, "/")
		}
		return Import{"aws_ssm_parameter", rest, rest}, true
	case "kms:alias":
		return Import{"aws_kms_alias", resource, rest}, true
	case "ecs:task-definition":
		return Import{"aws_ecs_task_definition", arn.Text, rest}, true
	case "ecs:service": // an ARN of the old form leaves out the cluster
		return Import{Type: "aws_ecs_service", Name: rest}, !nested
	case "cloudwatch:alarm": // a metric alarm's ARN is like a composite one's, and the first is far commoner
		return Import{"aws_cloudwatch_metric_alarm", rest, rest}, true
	case "elasticloadbalancing:loadbalancer":
		if !nested {
			return Import{"aws_elb", rest, rest}, true
		}
		return Import{"aws_lb", arn.Text, strings.Split(rest, "/")[1]}, true
	}
	if arn.Prefix == "sns" && strings.Contains(resource, ":") {
		return Import{"aws_sns_topic_subscription", arn.Text, head}, true
	}
	return Import{}, false
}
