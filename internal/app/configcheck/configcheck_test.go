package configcheck_test

import (
	"strings"
	"testing"

	"github.com/driftledger/driftledger/internal/app/configcheck"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/config"
)

func TestWarnings(t *testing.T) {
	const sound = `owners: [{name: a, slack: "#a"}]
default_owner: a
pipelines:
- {name: ci, roles: "arn:aws:iam::*:role/ci/apply", assumed_by: "repo:acme/infra:*"}
`
	seen := configcheck.Seen{Trail: true, States: true, Roles: []string{"arn:aws:iam::111111111111:role/ci/apply"}}
	seen.Claim(&ownership.Claim{Address: "aws_vpc.main", Account: "111111111111", Tags: map[string]string{"team": "web"}})
	seen.Record(&cloudtrail.Record{
		Source: "ec2.amazonaws.com", Name: "CreateTags", Recipient: "222222222222",
		Request: []byte(`{"resourcesSet":{"items":[{"resourceId":"vpc-0a1b2c3d"}]},"tagSet":{"items":[{"key":"env","value":"dev"}]}}`),
	})
	for text, want := range map[string]string{
		`ignore: [{name: a, calls: ["monitoring:PutMetricAlarm", "EC2:create*"], addresses: "aws_vpc.*"}]`: "",
		`ignore: [{name: a, calls: "iam:*", addresses: aws_vpc.main}, {name: b, calls: "iam:TagRole"}]`:    "",
		`ignore: [{name: a, calls: "ec2:CreateTag"}]`:                                                      `did you mean "ec2:CreateTags"`,
		`ignore: [{name: a, calls: "ec2:DescribeVpcs"}]`:                                                   "only reads",
		`ignore: [{name: a, addresses: aws_vpc.mian}]`:                                                     `did you mean "aws_vpc.main"`,
		`ignore: [{name: a, calls: "IAM:*"}]`:                                                              "all of IAM",
		`ignore: [{name: a, calls: "ec2:*"}, {name: b, calls: "ec2:CreateTags"}]`:                          "line 5 fits first",
		`automation: [{name: a, roles: "arn:aws:iam::*:role/*"}]`:                                          "every role",
		`automation: [{name: a, roles: "*role/*AWSReservedSSO_*"}]`:                                        "Identity Center",
		`automation: [{name: a, roles: "arn:aws:iam::*:role/apply"}]`:                                      "lacks the path",
		`automation: [{name: a, roles: "arn:aws:iam::*:role/ci/apply"}]`:                                   `belong to pipeline "ci"`,
		`- {name: b, roles: "*role/ci/apply", assumed_by: "repo:*"}`:                                       "any repository",
		`- {name: b, roles: "*role/ci/apply", assumed_by: "*"}`:                                            "any repository",

		`approvers: ["*"]`:                                            "anyone",
		`approvers: ["*@example.com"]`:                                "",
		`break_glass: [{name: a, roles: "arn:aws:iam::*:role/*"}]`:    "every role",
		`incidents: [{name: a, from: 2026-01-01, until: 2027-01-01}]`: "over a week",

		`ignore: [{name: a, tags: {team: web, env: dev}, accounts: ["111111111111", "222222222222"]}]`: "",
		`ignore: [{name: a, tags: {taem: web}}]`:                                                       `tag key "taem"`,
		`ignore: [{name: a, accounts: ["999999999999"], calls: "ec2:*"}]`:                              `account "999999999999"`,
		`ignore: [{name: a, addresses: "*"}]`:                                                          `every change to a managed resource, whoever calls; replace "*"`,
		`ignore: [{name: a, calls: "*:*"}]`:                                                            "ignores every change, whoever",
		`severity: [{level: low, calls: "*:*"}]`:                                                       "makes every change low",
		`severity: [{level: critical, calls: "*:*"}]`:                                                  "",
		`severity: [{level: low, calls: "*:*", accounts: ["222222222222"]}]`:                           "",
	} {
		file, err := config.ParseFile("f", []byte(sound+text))
		if err != nil {
			t.Fatal(err)
		}
		got := configcheck.Warnings(file, seen)
		if len(got) != min(1, len(want)) || want != "" && (got[0].Line != 5 || !strings.Contains(got[0].Message, want)) {
			t.Errorf("%s\ngot %v, want %q", text, got, want)
		}
	}
}
