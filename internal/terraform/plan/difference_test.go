package plan_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/terraform/plan"
)

func TestAnAnswersDifferences(t *testing.T) {
	const encryption = `{"rule":[{"bucket_key_enabled":%s,"apply_server_side_encryption_by_default":[{"sse_algorithm":%q}]}]}`
	for name, c := range map[string]struct {
		answer plan.Answer // Planned is Stored, unless it is set
		want   []string
	}{
		"zeros in the place of nulls": {answer: plan.Answer{
			Type: "aws_cloudwatch_log_group", Stored: `{"tags":null,"retention_in_days":null,"kms_key_id":null}`, Live: `{"tags":{},"retention_in_days":0,"kms_key_id":""}`,
		}},
		"a policy in another spelling": {answer: plan.Answer{
			Type: "aws_iam_policy", Stored: `{"policy":"{\"Version\":\"2012-10-17\",\"Statement\":[]}"}`, Live: `{"policy":"{ \"Statement\": [], \"Version\": \"2012-10-17\" }"}`,
		}},
		"a number": {
			plan.Answer{Type: "aws_cloudwatch_log_group", Stored: `{"retention_in_days":30}`, Live: `{"retention_in_days":1}`},
			[]string{"retention_in_days: =30 -> =1, undone"},
		},
		"what the apply leaves": {
			plan.Answer{Type: "aws_cloudwatch_log_group", Stored: `{"retention_in_days":30}`, Live: `{"retention_in_days":1}`, Planned: `{"retention_in_days":1}`},
			[]string{"retention_in_days: =30 -> =1"},
		},
		"what the state has too": {
			plan.Answer{Type: "aws_cloudwatch_log_group", Stored: `{"retention_in_days":1}`, Live: `{"retention_in_days":1}`, Planned: `{"retention_in_days":30}`},
			[]string{"retention_in_days: =30 -> =1, undone, in state"},
		},
		"a default tag": {
			plan.Answer{Type: "aws_vpc", Stored: `{"tags":{},"tags_all":{"team":"a"}}`, Live: `{"tags":{},"tags_all":{}}`},
			[]string{"tags[team]: =a -> -, undone"},
		},
		"a secret": {
			plan.Answer{Type: "aws_lambda_function", Stored: `{"environment":[{"variables":{"KEY":"one"}}]}`, Live: `{"environment":[{"variables":{"KEY":"two"}}]}`},
			[]string{"environment.variables:  -> , undone"},
		},
		"what the code marks as sensitive": {
			plan.Answer{Type: "aws_iam_role", Stored: `{"description":"one"}`, Live: `{"description":"two"}`, Sensitive: []string{"description"}},
			[]string{"description:  -> , undone"},
		},
		"a part that the instance no longer holds": {
			plan.Answer{Type: "aws_iam_user_group_membership", Stored: `{"groups":["a","b"]}`, Live: `{"groups":["b"]}`},
			[]string{"groups[a]: + -> -, undone"},
		},
		"a block of which the apply would tell a part": {
			plan.Answer{
				Type: "aws_s3_bucket_server_side_encryption_configuration", Unknown: []string{"rule.bucket_key_enabled"},
				Stored: fmt.Sprintf(encryption, "false", "aws:kms"), Live: fmt.Sprintf(encryption, "false", "AES256"), Planned: fmt.Sprintf(encryption, "null", "aws:kms"),
			},
			[]string{"rule.apply_server_side_encryption_by_default.sse_algorithm: =aws:kms -> =AES256, undone"},
		},
		"a replacement undoes all that the code sets": {
			plan.Answer{
				Type: "aws_iam_role", Sets: []string{"description", "path"}, Replacing: []string{"path"},
				Stored: `{"path":"/","description":"Ours"}`, Live: `{"path":"/x/","description":"Theirs"}`, Planned: `{"path":"/","description":"Theirs"}`,
			},
			[]string{"description: =Ours -> =Theirs, undone", "path: =/ -> =/x/, undone"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			a := c.answer
			a.Planned, a.Arguments = cmp.Or(a.Planned, a.Stored), slices.Sorted(maps.Keys(gjson.Parse(a.Stored).Map()))
			var got []string
			for _, d := range a.Observation().Differences {
				line := fmt.Sprintf("%s: %s -> %s", d.Setting, d.Wanted, d.Current)
				if d.Undone {
					line += ", undone"
				}
				if d.InState {
					line += ", in state"
				}
				got = append(got, line)
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(c.want, "\n"))
			}
		})
	}
}
