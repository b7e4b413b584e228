package setting

import (
	"strings"

	"github.com/driftledger/driftledger/internal/catalog"
)

// What follows depends on what the provider reads from AWS, which planning with made-up values cannot show.

// alternatives gives a second argument by which code can set the same thing.
var alternatives = map[string]string{
	"aws_cloudwatch_event_rule.state":     "is_enabled",
	"aws_instance.vpc_security_group_ids": "security_groups",
	"aws_ssm_parameter.value":             "insecure_value",
}

// unread reports whether the provider never compares a setting with what AWS has. The code may be nil.
func (c *Code) unread(typ, path string) bool {
	if key, ok := tagKey(path); ok {
		return strings.HasPrefix(key, "aws:") || c.IgnoringTag(path)
	}
	switch name := path[strings.LastIndexByte(path, '.')+1:]; name {
	case "source_code_hash":
		return !c.sets("code_sha256")
	case "acl": // a canned ACL is sent, and not read back
		return typ == "aws_s3_bucket_acl" && !c.sets("access_control_policy") || typ == "aws_s3_bucket" && !c.sets("grant")
	case "password", "master_password", "master_user_password", "auth_token", "secret_string", "secret_binary":
		return true
	}
	a, _ := catalog.TerraformArgument(typ, path)
	return a.WriteOnly
}

// Normal gives Absent for a value that means the same to a type, such as a retention of 0 days.
func Normal(typ, path string, v Value) Value {
	if Same(typ, path, v, Absent) {
		return Absent
	}
	return v
}
