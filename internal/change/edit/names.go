package edit

import "strings"

// redeploy restarts a service's tasks, and alters no setting. It is an edit only of a call that makes no other.
const redeploy = "force_new_deployment"

// noise reports whether a request key steers the call, or is a tag, instead of being a setting.
func noise(name string, depth int) bool {
	switch name {
	case "xmlns", "xmlns_xsi", "xsi_type", "caller_reference", "tags", "tag_set", "tag_list",
		"tag_specification", "tag_specifications", "tag_specification_set":
		return true
	case "host", "dry_run", "dryrun", "health_check_version", "honor_cooldown", "skip_final_snapshot", "force", "overwrite", "apply_immediately", "registry_id", "catalog_id", "max_items",
		"max_results", "if_match", "revision_id", "creator_request_id", "request_id", "accept_language", "publish",
		"event_bus_name", "content_md5", "content_type", "checksum_algorithm", "expected_bucket_owner", "x_id",
		"bypass_policy_lockout_safety_check", "allow_major_version_upgrade", "fully_qualified_arn", "attribute_type",
		"return_subscription_arn", "use_previous_template", "allow_reassignment", "operation_type":
		return depth == 0
	}
	if strings.HasPrefix(name, "x_amz_") {
		return name != "x_amz_acl"
	}
	return depth == 0 && (strings.HasSuffix(name, "_token") && name != "auth_token" || strings.HasPrefix(name, "force_") && name != redeploy ||
		strings.HasPrefix(name, "current_") && strings.Contains(name, "version"))
}

// opaque reports whether a setting is named but never shown, whatever redaction has left of it.
func opaque(name string) bool {
	switch name[strings.LastIndexByte(name, '.')+1:] {
	case "environment", "environment_variables", "user_data", "secret_string", "secret_binary", "private_key", "zip_file":
		return true
	}
	return strings.HasSuffix(name, "password") && !strings.Contains(name, "manage_") && !strings.Contains(name, "allow_") ||
		strings.HasSuffix(name, "_secret") || strings.HasSuffix(name, "token")
}

// freeText reports whether a setting may equal the target's name without naming the target.
func freeText(name string) bool {
	return strings.HasSuffix(name, "description") || strings.HasSuffix(name, "value") || name == "comment"
}

// stem gives what an identifier identifies: "db_instance" for db_instance_identifier.
func stem(name string) string {
	i := strings.LastIndexByte(name, '_')
	switch name[i+1:] {
	case "id", "ids", "arn", "arns", "name", "names", "identifier", "identifiers", "url":
		return name[:max(i, 0)]
	}
	return name
}

func identifier(name string) bool { return len(stem(name)) < len(name) }

// partKeys holds the request keys that tell parts apart, where their names do not show it.
// With none, the resource has only one such part.
var partKeys = map[string][]string{
	"iam:login_profile":        {},
	"iam:permissions_boundary": {},
	"iam:mfa_device":           {"serial_number"},
	"kms:policy":               {},
	"logs:kms_key":             {},
}
