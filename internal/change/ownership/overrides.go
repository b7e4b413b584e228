package ownership

// override replaces the catalog's keys for a type whose keys do not say which instance a call is about.
type override struct {
	own      []string // name the instance itself
	wholes   []string // name what it is a part of
	marks    []string // a call about this part has each of these that is set
	optional []string // a call may leave these out, but may not contradict them
	// borrowedARN adds to the types that the catalog marks so.
	borrowedARN bool
}

type attributes = []string

var (
	groupRule = override{
		wholes: attributes{"security_group_id"},
		marks:  attributes{"ip_protocol", "from_port", "to_port", "cidr_ipv4", "cidr_ipv6", "prefix_list_id", "referenced_security_group_id"},
	}
	// Thousands can share a bucket or a table, and no change to that is about them.
	content = override{own: attributes{"id"}}
)

func credential(user, id string) override {
	return override{own: attributes{id}, wholes: attributes{user}, marks: attributes{id}}
}

var overrides = map[string]override{
	// Their key is an id, but a call names the group and may give the rule only by its content.
	"aws_vpc_security_group_ingress_rule": groupRule,
	"aws_vpc_security_group_egress_rule":  groupRule,
	"aws_security_group_rule": {
		own:    attributes{"security_group_rule_id"},
		wholes: attributes{"security_group_id"},
		marks: attributes{
			"type", "protocol", "from_port", "to_port",
			"cidr_blocks", "ipv6_cidr_blocks", "prefix_list_ids", "source_security_group_id", "self",
		},
	},
	// The call that deletes it gives no protocol.
	"aws_network_acl_rule": {wholes: attributes{"network_acl_id"}, marks: attributes{"rule_number"}, optional: attributes{"egress"}},

	// Their name may be relative to the zone; see recordSet.
	recordSetType: {wholes: attributes{"zone_id"}, marks: attributes{"type", "set_identifier"}, optional: attributes{"fqdn", "name"}},

	// Their key is their own name or ARN, but the call that creates them is aimed at the whole.
	"aws_kms_alias":              {own: attributes{"name"}, wholes: attributes{"target_key_id"}, marks: attributes{"name"}},
	"aws_sns_topic_subscription": {wholes: attributes{"topic_arn"}, marks: attributes{"arn"}},
	"aws_lb_listener":            {wholes: attributes{"load_balancer_arn"}, marks: attributes{"arn"}},
	"aws_lb_listener_rule":       {wholes: attributes{"listener_arn"}, marks: attributes{"arn"}},
	"aws_iam_instance_profile":   {own: attributes{"name"}, wholes: attributes{"role"}, marks: attributes{"name"}},
	"aws_iam_access_key":         credential("user", "id"),

	// A call names their user, or else only the credential.
	"aws_iam_user_ssh_key":                credential("username", "ssh_public_key_id"),
	"aws_iam_signing_certificate":         credential("user_name", "certificate_id"),
	"aws_iam_service_specific_credential": credential("user_name", "service_specific_credential_id"),

	// A function has one for itself, and one for each alias.
	"aws_lambda_function_url":                 {wholes: attributes{"function_name"}, marks: attributes{"qualifier"}},
	"aws_lambda_function_event_invoke_config": {wholes: attributes{"function_name"}, marks: attributes{"qualifier"}},

	// Its name is unique, and a call may give that for its id.
	"aws_launch_template": {own: attributes{"name"}},

	// A call may give only its public address, or the id of an association that it makes itself.
	"aws_eip": {own: attributes{"id", "public_ip", "association_id"}},

	// A rule's name is unique only on its bus, and every rule's targets would be filed under the bus.
	"aws_cloudwatch_event_rule":   {own: attributes{"name"}, optional: attributes{"event_bus_name"}},
	"aws_cloudwatch_event_target": {wholes: attributes{"rule"}, marks: attributes{"target_id", "event_bus_name"}},

	// Its arn is the secret's, and its version_id is a token that redaction removes from the call.
	"aws_secretsmanager_secret_version": {wholes: attributes{"secret_id"}, borrowedARN: true},

	// The catalog's keys hold a setting, which is the very thing that a call changes.
	"aws_kms_key_policy":                   {wholes: attributes{"key_id"}},
	"aws_ecs_cluster_capacity_providers":   {wholes: attributes{"cluster_name"}},
	"aws_lambda_function_recursion_config": {wholes: attributes{"function_name"}},
	"aws_lambda_runtime_management_config": {wholes: attributes{"function_name"}, optional: attributes{"qualifier"}},

	// The catalog's keys are too few, so one instance would stand for its siblings.
	"aws_lb_listener_certificate":                     {wholes: attributes{"listener_arn"}, marks: attributes{"certificate_arn"}},
	"aws_vpc_endpoint_service_allowed_principal":      {wholes: attributes{"vpc_endpoint_service_id"}, marks: attributes{"principal_arn"}},
	"aws_cloudwatch_event_permission":                 {wholes: attributes{"event_bus_name"}, marks: attributes{"statement_id"}},
	"aws_db_proxy_target":                             {wholes: attributes{"db_proxy_name"}, marks: attributes{"db_instance_identifier", "db_cluster_identifier"}},
	"aws_ssoadmin_customer_managed_policy_attachment": {wholes: attributes{"permission_set_arn"}, marks: attributes{"customer_managed_policy_reference.name"}},
	"aws_autoscaling_group_tag":                       {wholes: attributes{"autoscaling_group_name"}, marks: attributes{"tag.key"}},
	"aws_ec2_tag":                                     {wholes: attributes{"resource_id"}, marks: attributes{"key"}},

	// A target's port defaults to its group's.
	"aws_lb_target_group_attachment": {wholes: attributes{"target_group_arn"}, marks: attributes{"target_id"}, optional: attributes{"port"}},

	// Their name is a label that AWS never sees, and their wholes come in lists.
	"aws_iam_policy_attachment":     {wholes: attributes{"roles", "users", "groups"}, marks: attributes{"policy_arn"}},
	"aws_iam_group_membership":      {wholes: attributes{"group"}, marks: attributes{"users"}},
	"aws_iam_user_group_membership": {wholes: attributes{"user", "groups"}},

	// Their id is made of the key itself.
	"aws_appsync_api_key": {wholes: attributes{"api_id"}},
	"aws_wafv2_api_key":   {},

	"aws_s3_object":           content,
	"aws_s3_object_copy":      content,
	"aws_s3_bucket_object":    content,
	"aws_dynamodb_table_item": content,
}

// widelyShared attributes tell parts apart, but thousands of instances can have one value of them.
var widelyShared = map[string]bool{
	"policy_arn": true, "managed_policy_arn": true, "role_arn": true, "principal_arn": true, "principal_id": true,
	"instance_arn": true, "identity_store_id": true, "catalog_id": true, "account_id": true, "aws_account_id": true,
	"statement_id": true, "feature_name": true, "device_name": true, "destination_prefix_list_id": true,
}

// linkWords end the names of types that join two resources.
var linkWords = []string{"attachment", "association", "membership", "assignment"}
