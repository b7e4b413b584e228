package undo_test

import (
	"strings"
	"testing"

	"github.com/driftledger/driftledger/internal/change/undo"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/terraform/setting"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

func TestCommands(t *testing.T) {
	const (
		absent, present, unknown = setting.Absent, setting.Present, setting.Unknown
		attach                   = `{"roleName":"app","policyArn":"arn:p"}`
		group                    = `{"groupId":"sg-1"}`
		route                    = `{"routeTableId":"rtb-1","destinationCidrBlock":"0.0.0.0/0"}`
	)
	for _, c := range []struct {
		call, request, path string
		wanted, current     setting.Value
		want                string // empty if there must be no command
	}{
		{"iam:AttachRolePolicy", attach, "managed_policy_arns[arn:p]", unknown, present, "iam detach-role-policy --role-name app --policy-arn arn:p"},
		{"iam:DetachRolePolicy", attach, "managed_policy_arns[arn:p]", present, absent, "iam attach-role-policy --role-name app --policy-arn arn:p"},
		{"iam:AddUserToGroup", `{"groupName":"admins","userName":"dana"}`, "users[dana]", absent, present, "iam remove-user-from-group --group-name admins --user-name dana"},
		{"iam:PutRolePolicy", `{"roleName":"app","policyName":"x"}`, "inline_policy[x]", absent, "#1", "iam delete-role-policy --role-name app --policy-name x"},
		{"iam:PutRolePolicy", `{"roleName":"app","policyName":"x"}`, "inline_policy[x]", unknown, "#1", ""},
		{"iam:PutRolePolicy", `{"roleName":"app","policyName":"x"}`, "inline_policy[x]", "#2", "#1", ""},
		{"iam:PutRolePolicy", `{"roleName":"app","policyName":"HIDDEN_DUE_TO_SECURITY_REASONS"}`, "inline_policy[x]", absent, "#1", ""},
		{"iam:PutRolePolicy", `{"roleName":"app","policyName":"file://notes"}`, "inline_policy[x]", absent, "#1", ""},
		{"iam:PutRolePolicy", `{"roleName":"app","policyName":"--debug"}`, "inline_policy[x]", absent, "#1", ""},
		{"iam:PutRolePolicy", `{"roleName":"app","policyName":"long…"}`, "inline_policy[x]", absent, "#1", ""},
		{"iam:PutRolePolicy", `{"policyName":"x"}`, "inline_policy[x]", absent, "#1", ""},
		{
			"lambda:AddPermission20150331v2", `{"functionName":"app","statementId":"s","qualifier":"live"}`, "policy[live s]", absent, "#1",
			"lambda remove-permission --function-name app --statement-id s --qualifier live",
		},
		{
			"ec2:AuthorizeSecurityGroupIngress", group, "ingress[tcp/22 0.0.0.0/0]", absent, present,
			`ec2 revoke-security-group-ingress --group-id sg-1 --ip-permissions [{"IpProtocol":"tcp","FromPort":22,"ToPort":22,"IpRanges":[{"CidrIp":"0.0.0.0/0"}]}]`,
		},
		{
			"ec2:RevokeSecurityGroupEgress", group, "egress[all ::/0]", "=out", absent,
			`ec2 authorize-security-group-egress --group-id sg-1 --ip-permissions [{"IpProtocol":"-1","Ipv6Ranges":[{"CidrIpv6":"::/0","Description":"out"}]}]`,
		},
		{
			"ec2:AuthorizeSecurityGroupIngress", group, "ingress[icmp/0 sg-2]", absent, present,
			`ec2 revoke-security-group-ingress --group-id sg-1 --ip-permissions [{"IpProtocol":"icmp","FromPort":0,"ToPort":-1,"UserIdGroupPairs":[{"GroupId":"sg-2"}]}]`,
		},
		{"ec2:RevokeSecurityGroupIngress", group, "ingress[sgr-1]", present, absent, ""},
		{
			"ec2:CreateNetworkAclEntry", `{"networkAclId":"acl-1","ruleNumber":90,"egress":false}`, "ingress[90]", absent, "=allow",
			"ec2 delete-network-acl-entry --network-acl-id acl-1 --rule-number 90 --ingress",
		},
		{"ec2:CreateRoute", route, "route[0.0.0.0/0]", absent, "=igw-1", "ec2 delete-route --route-table-id rtb-1 --destination-cidr-block 0.0.0.0/0"},
		{"ec2:ReplaceRoute", route, "route[0.0.0.0/0]", "=nat-1", "=igw-1", "ec2 replace-route --route-table-id rtb-1 --destination-cidr-block 0.0.0.0/0 --nat-gateway-id nat-1"},
		{"ec2:DeleteRoute", route, "route[0.0.0.0/0]", unknown, absent, ""},
		{"ec2:CreateTags", `{}`, "tags[a,b]", absent, "=x", `ec2 delete-tags --resources app --tags [{"Key":"a,b"}]`},
		{"ec2:CreateTags", `{}`, setting.Key("tags", "a\nb"), absent, "=x", ""},
		{"iam:TagRole", `{"roleName":"app"}`, "tags[team]", "=web", "=x", `iam tag-role --role-name app --tags [{"Key":"team","Value":"web"}]`},
		{"sqs:UntagQueue", `{}`, "tags[team]", "=web", absent, `resourcegroupstaggingapi tag-resources --resource-arn-list arn:app --tags {"team":"web"}`},
		{"sqs:TagQueue", `{}`, "tags[team]", "#1", "=x", ""},
		{
			"rds:ModifyDBInstance", `{"dBInstanceIdentifier":"app","multiAZ":false,"applyImmediately":true,"allowMajorVersionUpgrade":false}`, "multi_az", "=true", "=false",
			"rds modify-db-instance --apply-immediately --db-instance-identifier app --multi-az",
		},
		{"logs:PutRetentionPolicy", `{"logGroupName":"app","retentionInDays":1}`, "retention_in_days", "=30", "=1", "logs put-retention-policy --log-group-name app --retention-in-days 30"},
		{"logs:PutRetentionPolicy", `{"logGroupName":"app","retentionInDays":1}`, "retention_in_days", "=0", "=1", "logs delete-retention-policy --log-group-name app"},
		{"logs:CreateLogGroup", `{"logGroupName":"app"}`, "*", absent, present, ""},
	} {
		service, name, _ := strings.Cut(c.call, ":")
		s := finding.Setting{Path: c.path, Current: c.current}
		s.Wanted.Value = c.wanted
		var advice undo.Advice
		advice.Add(finding.Resource{ID: "app", ARN: "arn:app", Service: service, Type: "role"}, s, story.Console("dana").Call(story.At(0), service, name, c.request, ""))
		switch {
		case c.want == "" && len(advice.Manual) == 1 && len(advice.Commands) == 0:
		case len(advice.Commands) == 1 && strings.Join(advice.Commands[0].Words, " ") == "aws "+c.want+" --region "+story.Region:
		default:
			t.Errorf("%s %s: got %+v, want %q", c.call, c.request, advice, c.want)
		}
	}
}

func TestNoCommandRestsOnAGuess(t *testing.T) {
	record := story.Console("dana").Call(story.At(0), "iam", "DetachRolePolicy", `{"roleName":"app","policyArn":"arn:p"}`, "")
	s := finding.Setting{Path: "managed_policy_arns[arn:p]", Current: setting.Absent}
	cut, rewritten := *record, s
	cut.Cut, rewritten.Rewritten = true, true

	var advice undo.Advice
	advice.Add(finding.Resource{}, s, nil)
	advice.Add(finding.Resource{}, s, &cut)
	advice.Add(finding.Resource{}, rewritten, record)
	if len(advice.Commands) != 0 || len(advice.Manual) != 3 {
		t.Errorf("got %+v", advice)
	}
}
