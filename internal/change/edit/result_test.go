package edit_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/driftledger/driftledger/internal/change/edit"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

// holder reads "aws_route {…}": a type and its attributes.
func holder(spec string) *ownership.Claim {
	typ, attributes, _ := strings.Cut(spec, " ")
	return &ownership.Claim{ID: "sgr-1", Type: typ, Values: setting.Read(setting.Source{Type: typ, JSON: attributes})}
}

func TestACallAndAStateAgreeOnlyOnTheSameThing(t *testing.T) {
	const (
		allow     = `{"Version":"2012-10-17","Statement":[{"Sid":"","Effect":"Allow","Action":["s3:GetObject"],"Resource":"*"}]}`
		respelt   = `{"Statement":{"Resource":["*"],"Action":"s3:GetObject","Effect":"Allow"},"Version":"2012-10-17"}`
		wider     = `{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"s3:*","Resource":"*"}]}`
		authorize = `ec2:AuthorizeSecurityGroupIngress security-group {"ipPermissions":{"items":[{"ipProtocol":%s}]}}`
		change    = `route53:ChangeResourceRecordSets hostedzone {"changeBatch":{"changes":[{"action":"UPSERT","resourceRecordSet":{"name":"WWW.example.com.",%s}}]}}`
		record    = `aws_route53_record {"name":"www","fqdn":"www.example.com",`
	)
	f := fmt.Sprintf
	for _, tc := range []struct {
		call        string
		same, other []string
	}{
		{f(authorize, `"6","fromPort":22,"toPort":22,"ipRanges":{"items":[{"cidrIp":"10.0.0.5/8","description":"ssh"}]}`), []string{
			`aws_security_group {"ingress":[{"protocol":"tcp","from_port":22,"to_port":22,"cidr_blocks":["192.0.2.0/24","10.0.0.0/8"],"description":"ssh"}]}`,
			`aws_security_group_rule {"type":"ingress","protocol":"tcp","from_port":22,"to_port":22,"cidr_blocks":["10.0.0.0/8"],"description":"ssh"}`,
			`aws_vpc_security_group_ingress_rule {"ip_protocol":"tcp","from_port":22,"to_port":22,"cidr_ipv4":"10.0.0.0/8","description":"ssh"}`,
		}, []string{
			`aws_vpc_security_group_ingress_rule {"ip_protocol":"tcp","from_port":22,"to_port":22,"cidr_ipv4":"10.0.0.0/8"}`,
			`aws_security_group_rule {"type":"egress","protocol":"tcp","from_port":22,"to_port":22,"cidr_blocks":["10.0.0.0/8"],"description":"ssh"}`,
			`aws_vpc_security_group_rules_exclusive {"ingress_rule_ids":["sgr-1"]}`,
		}},
		{f(authorize, `"-1","groups":{"items":[{"groupId":"sg-1"}]}`), []string{
			`aws_default_security_group {"id":"sg-1","ingress":[{"protocol":"-1","from_port":0,"to_port":0,"self":true}]}`,
			`aws_security_group_rule {"type":"ingress","security_group_id":"sg-1","protocol":"all","self":true}`,
			`aws_vpc_security_group_ingress_rule {"ip_protocol":"-1","referenced_security_group_id":"111111111111/sg-1"}`,
		}, []string{`aws_security_group {"id":"sg-2","ingress":[{"protocol":"-1","self":true}]}`}},
		{`ec2:UpdateSecurityGroupRuleDescriptionsEgress security-group {"ipPermissions":{"items":[{"ipProtocol":"-1","ipRanges":{"items":[{"cidrIp":"0.0.0.0/0"}]}}]}}`,
			[]string{`aws_security_group {"egress":[{"protocol":"-1","cidr_blocks":["0.0.0.0/0"],"description":""}]}`},
			[]string{`aws_security_group {"egress":[{"protocol":"-1","cidr_blocks":["0.0.0.0/0"],"description":"out"}]}`}},
		{rule("RevokeSecurityGroupIngress", "tcp", 22, "0.0.0.0/0"), []string{`aws_security_group {"ingress":[]}`},
			[]string{`aws_vpc_security_group_ingress_rule {"ip_protocol":"-1","cidr_ipv4":"10.0.0.0/8"}`}},
		{`ec2:RevokeSecurityGroupIngress security-group {"securityGroupRuleIds":{"items":[{"securityGroupRuleId":"sgr-2"}]}}`, nil,
			[]string{`aws_security_group {"ingress":[{"protocol":"-1","cidr_blocks":["10.0.0.0/8"]}]}`}},
		{`ec2:ReplaceRoute route-table {"destinationCidrBlock":"0.0.0.0/0","natGatewayId":"nat-1"}`, []string{
			`aws_route {"destination_cidr_block":"0.0.0.0/0","gateway_id":"","nat_gateway_id":"nat-1"}`,
			`aws_route_table {"route":[{"cidr_block":"0.0.0.0/0","nat_gateway_id":"nat-1"}]}`,
		}, []string{`aws_route {"destination_cidr_block":"0.0.0.0/0","nat_gateway_id":"nat-2"}`}},
		{`ec2:CreateNetworkAclEntry network-acl {"ruleNumber":90,"egress":true,"ruleAction":"allow","aclProtocol":"1","icmpTypeCode":{"type":8,"code":0},"cidrBlock":"0.0.0.0/0"}`, []string{
			`aws_network_acl {"egress":[{"rule_no":90,"action":"allow","protocol":"1","from_port":0,"to_port":0,"icmp_type":8,"icmp_code":0,"cidr_block":"0.0.0.0/0"}]}`,
			`aws_network_acl_rule {"rule_number":90,"egress":true,"rule_action":"allow","protocol":"icmp","icmp_type":8,"cidr_block":"0.0.0.0/0"}`,
		}, []string{`aws_network_acl_rule {"rule_number":90,"egress":true,"rule_action":"allow","protocol":"icmp","icmp_type":-1,"cidr_block":"0.0.0.0/0"}`}},
		{`iam:AttachRolePolicy role {"policyArn":"arn:p"}`, []string{
			`aws_iam_role {"managed_policy_arns":["arn:p"]}`, `aws_iam_role_policy_attachment {"policy_arn":"arn:p"}`,
			`aws_iam_role_policy_attachments_exclusive {"policy_arns":["arn:p"]}`, `aws_iam_policy_attachment {"policy_arn":"arn:p","roles":["it"]}`,
		}, []string{`aws_iam_role {"managed_policy_arns":["arn:q"]}`, `aws_iam_policy_attachment {"policy_arn":"arn:p","roles":["a","b"]}`}},
		{`iam:DetachUserPolicy user {"policyArn":"arn:p"}`, []string{`aws_iam_user_policy_attachments_exclusive {"policy_arns":[]}`},
			[]string{`aws_iam_user {"name":"it"}`, `aws_iam_user_policy_attachment {"policy_arn":"arn:q"}`}},
		{f(`iam:PutRolePolicy role {"policyName":"p","policyDocument":%q}`, allow),
			[]string{f(`aws_iam_role_policy {"name":"p","policy":%q}`, respelt), f(`aws_iam_role {"inline_policy":[{"name":"p","policy":%q}]}`, respelt)},
			[]string{f(`aws_iam_role_policy {"name":"p","policy":%q}`, wider), `aws_iam_role_policies_exclusive {"policy_names":["p"]}`}},
		{f(`iam:UpdateAssumeRolePolicy role {"policyDocument":%s}`, allow),
			[]string{f(`aws_iam_role {"assume_role_policy":%q}`, respelt)}, []string{f(`aws_iam_role {"assume_role_policy":%q}`, wider)}},
		{f(`iam:CreatePolicyVersion policy {"setAsDefault":true,"policyDocument":%q}`, allow),
			[]string{f(`aws_iam_policy {"policy":%q}`, respelt)}, []string{f(`aws_iam_policy {"policy":%q}`, wider)}},
		{`iam:AddUserToGroup group {"userName":"ann","groupName":"it"}`,
			[]string{`aws_iam_group_membership {"users":["ann"]}`}, []string{`aws_iam_group_membership {"users":["bo"]}`}},
		{`lambda:AddPermission function {"statementId":"s","action":"lambda:InvokeFunction","principal":"s3.amazonaws.com","sourceArn":"arn:b"}`,
			[]string{`aws_lambda_permission {"statement_id":"s","action":"lambda:InvokeFunction","principal":"s3.amazonaws.com","source_arn":"arn:b"}`},
			[]string{`aws_lambda_permission {"statement_id":"s","action":"lambda:InvokeFunction","principal":"s3.amazonaws.com"}`}},
		{`events:PutTargets rule {"targets":[{"id":"t","arn":"arn:f"}]}`,
			[]string{`aws_cloudwatch_event_target {"rule":"it","target_id":"t","arn":"arn:f","input":"","retry_policy":[]}`},
			[]string{`aws_cloudwatch_event_target {"target_id":"t","arn":"arn:f","retry_policy":[{"maximum_retry_attempts":1}]}`}},
		{f(change, `"type":"TXT","tTL":60,"resourceRecords":[{"value":"\"b\""},{"value":"\"a\""}]`),
			[]string{record + `"type":"TXT","ttl":60,"records":["a","b"]}`},
			[]string{record + `"type":"TXT","ttl":61,"records":["a","b"]}`, record + `"type":"TXT","ttl":60,"records":["a"]}`}},
		{f(change, `"type":"A","setIdentifier":"blue","weight":0,"aliasTarget":{"dNSName":"LB.example.com.","hostedZoneId":"Z1","evaluateTargetHealth":true}`),
			[]string{record + `"type":"A","ttl":0,"set_identifier":"blue","weighted_routing_policy":[{"weight":0}],"alias":[{"name":"lb.example.com","zone_id":"Z1","evaluate_target_health":true}]}`},
			[]string{record + `"type":"A","set_identifier":"blue","weighted_routing_policy":[{"weight":9}],"alias":[{"name":"lb.example.com","zone_id":"Z1","evaluate_target_health":true}]}`}},
		{`ec2:CreateTags vpc {"tagSet":{"items":[{"key":"team","value":"web"}]}}`,
			[]string{`aws_vpc {"tags":null,"tags_all":{"team":"web"}}`, `aws_vpc {"tags":{"team":"web"}}`, `aws_ec2_tag {"key":"team","value":"web"}`},
			[]string{`aws_vpc {"tags_all":{"team":"Web"}}`}},
		{`ec2:DeleteTags vpc {"tagSet":{"items":[{"key":"team"}]}}`, []string{`aws_vpc {}`}, []string{`aws_vpc {"tags":{"team":""}}`}},
		{`ec2:DeleteTags vpc {"tagSet":{"items":[{"key":"team","value":"only if this"}]}}`, nil, []string{`aws_vpc {}`}},
		{`autoscaling:CreateOrUpdateTags group {"tags":[{"key":"team","value":"web","propagateAtLaunch":true}]}`,
			[]string{`aws_autoscaling_group {"tag":[{"key":"team","value":"web","propagate_at_launch":true}]}`, `aws_autoscaling_group_tag {"tag":[{"key":"team","value":"web","propagate_at_launch":true}]}`},
			[]string{`aws_autoscaling_group {"tag":[{"key":"team","value":"web","propagate_at_launch":false}]}`}},
		{`s3:PutBucketTagging bucket {"Tagging":{"TagSet":{"Tag":{"Key":"env","Value":"dev"}}}}`,
			[]string{`aws_s3_bucket {"tags":{"env":"dev"}}`}, []string{`aws_s3_bucket {"tags":{"env":"dev","team":"web"}}`}},
		{`sqs:TagQueue queue {"tags":{"note":"[redacted]"}}`, nil, []string{`aws_sqs_queue {"tags":{"note":"[redacted]"}}`}},
	} {
		in := input(tc.call)
		e := edit.Describe(in).Edits[0]
		for i, spec := range append(tc.same, tc.other...) {
			if got, want := holder(spec).Value(e.Setting), i < len(tc.same); got.Equals(e.Result) != want {
				t.Errorf("%s\nleaves %s at %q, and %s\nhas %q; want equal: %t", tc.call, e.Setting, e.Result, spec, got, want)
			}
		}
		in.Record.Cut = true
		for _, e := range edit.Describe(in).Edits {
			if e.Result != setting.Unknown {
				t.Errorf("%s\nleaves %s at %q, though the record is cut", tc.call, e.Setting, e.Result)
			}
		}
	}
}

func TestEditsThatDependOnState(t *testing.T) {
	const (
		modify    = `ec2:ModifySecurityGroupRules security-group {"SecurityGroupRule":{"SecurityGroupRuleId":"sgr-1","SecurityGroupRule":{"IpProtocol":"-1","CidrIpv4":"0.0.0.0/0"}}}`
		removeAll = `s3:DeleteBucketTagging bucket {}`
		recreate  = `route53:ChangeResourceRecordSets hostedzone {"changeBatch":{"changes":[
			{"action":"DELETE","resourceRecordSet":{"name":"a","type":"A"}},{"action":"CREATE","resourceRecordSet":{"name":"a","type":"A"}}]}}`
	)
	all := edit.Edit{Setting: "tags", Op: edit.Remove, All: true, Result: setting.Absent}
	for _, tc := range []struct {
		call  string
		later bool
		want  []edit.Edit
	}{
		{modify, false, []edit.Edit{
			{Setting: "ingress[all 0.0.0.0/0]", Op: edit.Add, Alias: "rule[sgr-1]", Result: setting.Present, Fresh: true},
			{Setting: "ingress[all 10.0.0.0/8]", Op: edit.Remove, Result: setting.Absent},
		}},
		{modify, true, []edit.Edit{{Setting: "rule[sgr-1]", Op: edit.Set, Value: "all 0.0.0.0/0"}}},
		{removeAll, false, []edit.Edit{all, {Setting: "tags[team]", Op: edit.Remove, Old: "web", Result: setting.Absent}}},
		{removeAll, true, []edit.Edit{all}},
		{`sqs:TagQueue queue {"tags":{"team":"data"}}`, true, []edit.Edit{{Setting: "tags[team]", Op: edit.Set, Value: "data", Result: setting.Of("data")}}},
		{recreate, false, []edit.Edit{{Setting: "records[a A]", Op: edit.Set}}},
	} {
		in := input(tc.call)
		in.Holder, in.Later = holder(`aws_vpc_security_group_ingress_rule {"ip_protocol":"-1","cidr_ipv4":"10.0.0.0/8","tags":{"team":"web"}}`), tc.later
		in.Holder.Tags = map[string]string{"team": "web"}
		if diff := cmp.Diff(tc.want, edit.Describe(in).Edits, cmpopts.IgnoreFields(edit.Edit{}, "Before")); diff != "" {
			t.Errorf("%s, later %t (-want +got):\n%s", tc.call, tc.later, diff)
		}
	}
}
