package setting_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/terraform/setting"
	"github.com/driftledger/driftledger/internal/terraform/state"
)

const (
	unknown = setting.Unknown
	absent  = setting.Absent
	present = setting.Present
)

// read reads "aws_route {…}": a type and its attributes.
func read(spec string, hidden ...string) (string, setting.Values) {
	typ, attributes, _ := strings.Cut(spec, " ")
	return typ, setting.Read(setting.Source{Type: typ, JSON: attributes, Hidden: hidden})
}

func TestGet(t *testing.T) {
	const function = `aws_lambda_function {"arn":"arn:f","memory_size":1.28e2,"publish":false,"description":"","layers":["b","a"],
		"vpc_config":[{"subnet_ids":["s2","s1"],"vpc_id":"v"}],"tags":{"team":"web","empty":""}}`
	type want map[string]setting.Value
	for _, tc := range []struct {
		instance string
		hidden   []string
		want     want
	}{
		{function, nil, want{
			"memory_size": setting.Of("128"), "publish": setting.Of("false"), "description": absent, "arn": unknown, "no_such": unknown,
			"layers": setting.OfList([]string{"b", "a"}), "layers[a]": unknown, "tracing_config": absent, "tracing_config.mode": absent,
			"vpc_config.subnet_ids": setting.OfSet([]string{"s1", "s2"}), "vpc_config.subnet_ids[s1]": present, "vpc_config.subnet_ids[s3]": absent,
			"vpc_config.vpc_id": unknown, "vpc_config[key]": unknown, "tags[empty]": present, "tags[other]": absent, "policy[sid]": unknown,
		}},
		{function, []string{"memory_size", "timeout", "vpc_config.subnet_ids", "tags.team"}, want{
			"memory_size": unknown, "timeout": unknown, "vpc_config": unknown, "vpc_config.subnet_ids[s1]": unknown,
			"tags": unknown, "tags[team]": unknown, "tags[empty]": present, "tags[other]": absent,
		}},
		{function, []string{"tags_all", "vpc_config.vpc_id"}, want{"tags[team]": setting.Of("web"), "tags[other]": unknown, "vpc_config.subnet_ids[s1]": present}},
		{function, []string{""}, want{"memory_size": unknown, "description": unknown, "tags[other]": unknown}},
		{function, []string{"tags"}, want{"tags[other]": unknown}},
		{`aws_db_instance {"password":null}`, nil, want{"password": unknown, "password_wo": unknown}},
		{`aws_dynamodb_table {"attribute":[{"name":"id","type":"S"}]}`, nil, want{"attribute.name": unknown, "replica.region_name": absent}},
		{`aws_dynamodb_table {"attribute":[{"name":"id"}]}`, []string{"attribute.type"}, want{"attribute": unknown}},
		{`aws_security_group {"ingress":[{"protocol":"-1","cidr_blocks":["10.0.0.0/8"],"self":true}],"egress":[]}`, nil, want{
			"ingress[all 10.0.0.0/8]": present, "ingress[all sg-1]": unknown, "egress[all sg-1]": absent, "egress[all default]": unknown, "rule[sgr-1]": unknown,
		}},
		{`aws_security_group {"ingress":[{"protocol":"-1"}]}`, []string{"ingress.security_groups", "egress"}, want{"ingress[all sg-1]": unknown, "egress[all sg-1]": unknown}},
		{`aws_vpc_security_group_rules_exclusive {"egress_rule_ids":["sgr-1"]}`, nil, want{"rule[sgr-1]": present, "rule[sgr-2]": absent, "ingress[all sg-1]": unknown}},
		{`aws_route {"destination_cidr_block":"0.0.0.0/0"}`, []string{"gateway_id"}, want{"route[0.0.0.0/0]": unknown, "route[::/0]": unknown}},
		{`aws_iam_role {"inline_policy":[{"name":"","policy":""}]}`, nil, want{"inline_policy": absent, "inline_policy.name": unknown}},
		{`aws_iam_role_policies_exclusive {"policy_names":["p"]}`, nil, want{"inline_policy[p]": unknown, "inline_policy[q]": absent}},
		{`aws_route53_records_exclusive {"resource_record_set":[{"name":"a.example.","type":"A"}]}`, nil, want{
			"records[a.example A]": unknown, "records[b.example A]": absent, "records[example NS]": unknown,
		}},
		{`aws_db_parameter_group {"parameter":[{"name":"rds.force_ssl","value":"1"}]}`, nil, want{"parameter[rds.force_ssl]": setting.Of("1"), "parameter[other]": absent}},
	} {
		typ, values := read(tc.instance, tc.hidden...)
		for path, want := range tc.want {
			if got := values.Get(typ, path); got != want {
				t.Errorf("%s hiding %q: %s is %q, want %q", tc.instance, tc.hidden, path, got, want)
			}
		}
	}
}

func TestBlocksThatDifferHaveDifferentValues(t *testing.T) {
	for _, tc := range [][4]string{
		{"aws_wafv2_web_acl", "default_action", `[{"allow":[{}],"block":[]}]`, `[{"allow":[],"block":[{}]}]`},
		{"aws_lb_target_group", "health_check", `[{"matcher":"200"}]`, `[{"path":"200"}]`},
		{"aws_dynamodb_table", "attribute", `[{"name":"a","type":"S"},{"name":"b","type":"N"}]`, `[{"name":"a","type":"N"},{"name":"b","type":"S"}]`},
	} {
		get := func(blocks string) setting.Value {
			typ, values := read(fmt.Sprintf(`%s {%q:%s}`, tc[0], tc[1], blocks))
			return values.Get(typ, tc[1])
		}
		if a, b := get(tc[2]), get(tc[3]); !a.Differs(b) || !a.Equals(get(tc[2])) {
			t.Errorf("%q gives %q and %q", tc, a, b)
		}
	}
}

func TestHolder(t *testing.T) {
	const route = `aws_route {"destination_cidr_block":"0.0.0.0/0","gateway_id":"igw-1"}`
	for _, tc := range []struct {
		instance, path string
		want           setting.Holding
		held, shared   bool
	}{
		{route, "route[0.0.0.0/0]", setting.Holding{}, true, true},
		{route, "route[::/0]", setting.Holding{}, false, true},
		{`aws_s3_bucket_lifecycle_configuration {}`, "rule[expire]", setting.Holding{Argument: "rule"}, true, false},
		{route, "gateway_id", setting.Holding{Argument: "gateway_id"}, true, false},
		{`aws_route_table {}`, "route[::/0]", setting.Holding{Argument: "route"}, true, true},
		{`aws_autoscaling_group {}`, "tags[team]", setting.Holding{Argument: "tag"}, true, false},
		{`aws_iam_group_membership {}`, "users[ann]", setting.Holding{Argument: "users", Exclusive: true}, true, true},
		{`aws_iam_role_policy_attachments_exclusive {}`, "managed_policy_arns[p]", setting.Holding{Argument: "policy_arns", Exclusive: true}, true, true},
		{`aws_iam_role_policy_attachments_exclusive {}`, "inline_policy[p]", setting.Holding{}, false, true},
	} {
		typ, values := read(tc.instance)
		if got, held := values.Holder(typ, tc.path); got != tc.want || held != tc.held || setting.Shared(tc.path) != tc.shared {
			t.Errorf("%+v: got %+v, held %t, shared %t", tc, got, held, setting.Shared(tc.path))
		}
	}
}

// Even a digest would differ between two secrets.
func TestNothingKeptDependsOnASecret(t *testing.T) {
	for _, instance := range []string{
		`aws_db_instance {"password":"HUSH","username":"marked HUSH","tags":{"db_password":"HUSH","dsn":"postgres://app:HUSH@db/app"}}`,
		`aws_lambda_function {"environment":[{"variables":{"MODE":"HUSH"}}],"description":"token=HUSH","image_config":[{"command":["HUSH"],"entry_point":["HUSH"]}]}`,
		`aws_instance {"user_data":"HUSH","user_data_base64":"HUSH"}`,
		`aws_ecs_task_definition {"container_definitions":"[{\"name\":\"HUSH\"}]"}`,
		`aws_ssm_parameter {"value":"HUSH","insecure_value":"HUSH","description":"HUSH` + strings.Repeat(" and so on", 9) + `"}`,
		`aws_cloudformation_stack {"parameters":{"Size":"HUSH"},"template_body":"HUSH"}`,
		`aws_cloudfront_distribution {"origin":[{"origin_id":"o","custom_header":[{"name":"X-Origin","value":"HUSH"}]}]}`,
		`aws_cloudwatch_event_target {"target_id":"t","arn":"arn:f","input":"{\"a\":\"HUSH\"}"}`,
		`aws_codebuild_project {"source":[{"buildspec":"HUSH"}],"environment":[{"environment_variable":[{"name":"A","value":"HUSH"}]}]}`,
		`aws_glue_job {"default_arguments":{"--db":"HUSH"}}`,
		`aws_sns_topic_subscription {"endpoint":"https://hooks.slack.com/services/HUSH"}`,
		`aws_sqs_queue {"policy":"{\"Statement\":{\"Condition\":{\"StringEquals\":{\"x:token\":\"HUSH\"}}}}"}`,
		`aws_route53_record {"name":"a","type":"TXT","ttl":1,"records":["secret=HUSH"]}`,
		`aws_security_group {"ingress":[{"protocol":"-1","cidr_blocks":["::/0"],"description":"password: HUSH"}]}`,
		`aws_db_parameter_group {"parameter":[{"name":"ldap_password","value":"HUSH"}]}`,
		`aws_lambda_permission {"statement_id":"s","action":"a","principal":"p","event_source_token":"HUSH"}`,
	} {
		_, one := read(instance, "username")
		_, other := read(strings.ReplaceAll(instance, "HUSH", "MUTE"), "username")
		if fmt.Sprint(one) != fmt.Sprint(other) {
			t.Errorf("%s\ngives %v", instance, one)
		}
	}
}

func TestAnAttributeThatDoesNotFitIsUnknown(t *testing.T) {
	var arns []string
	for i := range 300 {
		arns = append(arns, fmt.Sprintf(`"arn:%d"`, i))
	}
	typ, values := read(`aws_iam_role {"name":"app","managed_policy_arns":[` + strings.Join(arns, ",") + `]}`)
	if len(values) != 2 || values.Get(typ, "managed_policy_arns[arn:1]") != unknown || values.Get(typ, "name") != setting.Of("app") {
		t.Errorf("got %v", values)
	}
}

func TestFlatAttributesTellOnlyWhatTheyList(t *testing.T) {
	const typ = "aws_dynamodb_table"
	values := setting.ReadFlat(typ, []state.Attribute{{Path: "read_capacity", Value: "5"}, {Path: "tags.team", Value: "web"}, {Path: "attribute.name", Value: "id"}})
	for path, want := range map[string]setting.Value{
		"read_capacity": setting.Of("5"), "tags[team]": setting.Of("web"), "attribute.name": unknown, "write_capacity": unknown, "tags[other]": unknown,
	} {
		if got := values.Get(typ, path); got != want {
			t.Errorf("%s is %q, want %q", path, got, want)
		}
	}
}

func TestAbsentIsZeroOnlyWithNoOtherDefault(t *testing.T) {
	for _, tc := range []struct {
		typ, path, text string
		want            bool
	}{
		{"aws_cloudwatch_log_group", "retention_in_days", "0", true},
		{"aws_cloudwatch_log_group", "retention_in_days", "1", false},
		{"aws_cloudwatch_log_group", "kms_key_id", "0", false},
		{"aws_cloudtrail", "enable_logging", "false", false},
	} {
		if got := setting.Same(tc.typ, tc.path, absent, setting.Of(tc.text)); got != tc.want {
			t.Errorf("%+v: got %t", tc, got)
		}
	}
	if setting.Same("aws_vpc", "cidr_block", unknown, unknown) || setting.Unset(catalog.Argument{}) != absent {
		t.Error("two unknowns are the same, or an argument with no default is not absent")
	}
}
