package ownership_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/terraform/setting"
)

const function = `aws_lambda_function.f%d {"id":"f%[1]d","function_name":"f%[1]d","arn":"arn:aws:lambda@function:f%[1]d",
	"memory_size":128,"runtime":"python3.13","publish":false,"tracing_config":[{"mode":"Active"}],
	"description":"password=HUSH","environment":[{"variables":{"mode":"HUSH","PIN":1234}}],"user_data":"HUSH","token_type":"HUSH",
	"tags":{"team":"payments","db_password":"HUSH"},"tags_all":{"team":"payments","environment":"prod"},
	"version":"%[2]d","source_code_size":%[2]d,"last_modified":"2026-12-0%[2]d"}`

func TestAClaimKeepsOnlyWhatMatters(t *testing.T) {
	want := []ownership.Claim{{
		Address: "aws_lambda_function.f0", Type: "aws_lambda_function", ID: "f0", ARN: expand("arn:aws:lambda@function:f0"),
		Account: account, Region: region, Names: []string{"f0"},
		Identifiers: map[string]string{"function_name": "f0"},
		Tags:        map[string]string{"team": "payments", "environment": "prod"},
		Values: setting.Values{
			"function_name": "=f0", "memory_size": "=128", "runtime": "=python3.13", "publish": "=false", "tracing_config.mode": "=Active",
			"tags[team]": "=payments", "tags[environment]": "=prod",
			"description": setting.Unknown, "environment.variables": setting.Unknown,
		},
	}}
	for deploy := 1; deploy <= 2; deploy++ {
		if diff := cmp.Diff(want, claimsOf(t, stateOf(fmt.Sprintf(function, 0, deploy)), ownership.Scope{})); diff != "" {
			t.Errorf("after deploy %d (-want +got):\n%s", deploy, diff)
		}
	}
}

func TestAnIDThatIsASecretIsLeftOut(t *testing.T) {
	claims := claimsOf(t, stateOf(`aws_appsync_api_key.web {"id":"shop:da2-HUSH","api_id":"shop","api_key_id":"da2-HUSH","key":"da2-HUSH"}`), home)
	if kept := fmt.Sprint(claims, claims[0].Keys()); strings.Contains(kept, "HUSH") {
		t.Errorf("the key is in %s", kept)
	}
}

func TestAClaimSurvivesStorage(t *testing.T) {
	for _, c := range claimsOf(t, stateOf(fixture(t, "estate.txt")...), home) {
		data, err := json.Marshal(c)
		if err != nil {
			t.Fatal(err)
		}
		var stored ownership.Claim
		if err := json.Unmarshal(data, &stored); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(c, stored); diff != "" {
			t.Errorf("%s (-made +stored):\n%s", c.Address, diff)
		}
		if n := len(c.Keys()) - len(c.Children); n < 1 || n > 3 {
			t.Errorf("%s is filed under %v, want 1 to 3 keys and one for each child", c.Address, c.Keys())
		}
	}
}

func TestOnlyAClaimWithValuesKnowsWhatIsAbsent(t *testing.T) {
	const format1 = `{"type":"aws_sqs_queue","tags":{"team":"web"},"settings":{"delay_seconds":"5"}}`
	bare, err := json.Marshal(ownership.Claim{Type: "aws_sqs_queue", Values: setting.Values{}})
	if err != nil {
		t.Fatal(err)
	}
	for stored, want := range map[string][]setting.Value{
		format1:      {setting.Of("5"), setting.Of("web"), setting.Unknown, setting.Unknown},
		string(bare): {setting.Absent, setting.Absent, setting.Absent, setting.Absent},
	} {
		var c ownership.Claim
		if err := json.Unmarshal([]byte(stored), &c); err != nil {
			t.Fatal(err)
		}
		got := []setting.Value{c.Value("delay_seconds"), c.Value("tags[team]"), c.Value("policy"), c.Value("tags[other]")}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", stored, diff)
		}
	}
}

func TestWhereAnInstanceIs(t *testing.T) {
	resource := func(name, provider, instance string) string {
		return fmt.Sprintf(`{"mode":"managed","type":"aws_sqs_queue","name":%q,"provider":%q,"instances":[%s]}`, name, provider, instance)
	}
	state := `{"version":4,"resources":[` + strings.Join([]string{
		resource("a_by_arn", "aws.dr", `{"attributes":{"arn":"arn:aws:sqs:us-west-2:222222222222:a"}}`),
		resource("b_by_sibling", "aws.dr", `{"attributes":{"id":"b"}}`),
		resource("c_by_identity", "aws", `{"attributes":{"id":"c"},"identity":{"account_id":"333333333333","region":"us-east-2"}}`),
		resource("d_by_arn", "aws", `{"attributes":{"arn":"arn:aws:sqs:us-west-1:444444444444:d"}}`),
		resource("e_by_attribute", "aws", `{"attributes":{"id":"e","region":"sa-east-1"}}`),
		resource("f_siblings_disagree", "aws", `{"attributes":{"id":"f"}}`),
	}, ",") + `]}`
	var got []ownership.Scope
	for _, c := range claimsOf(t, state, home) {
		got = append(got, ownership.Scope{Account: c.Account, Region: c.Region})
	}
	want := []ownership.Scope{
		{Account: "222222222222", Region: "us-west-2"}, {Account: "222222222222", Region: "us-west-2"},
		{Account: "333333333333", Region: "us-east-2"}, {Account: "444444444444", Region: "us-west-1"},
		{Account: account, Region: "sa-east-1"}, home,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestADeposedObjectYieldsToTheCurrentOne(t *testing.T) {
	state := `{"version":4,"resources":[{"mode":"managed","type":"aws_iam_role","name":"app","instances":[
		{"deposed":"00000001","attributes":{"id":"app"}},{"deposed":"00000002","attributes":{"id":"old"}},{"attributes":{"id":"app"}}]}]}`
	x := index{}.add("s", claimsOf(t, state, home))
	for role, want := range map[string]string{"app": "aws_iam_role.app", "old": "aws_iam_role.app (deposed object 00000002)"} {
		q := questions(t, `iam DeleteRole {"roleName":"`+role+`"}`)[0]
		if got := strings.Join(addresses(ownership.Join(q, x.read(q)).Holders), ","); got != want {
			t.Errorf("role %s is held by %q, want %q", role, got, want)
		}
	}
}

func BenchmarkStateToClaims(b *testing.B) {
	for _, n := range []int{1_000, 10_000} {
		lines := make([]string, n)
		for i := range lines {
			lines[i] = fmt.Sprintf(function, i, 1)
		}
		state := stateOf(lines...)
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			b.SetBytes(int64(len(state)))
			b.ReportAllocs()
			for b.Loop() {
				claimsOf(b, state, home)
			}
		})
	}
}

func TestCloudControlTagsAreReadAsAMap(t *testing.T) {
	const topic = `awscc_sns_topic.a {"id":"arn:aws:sns@a","tags":[{"key":"team","value":"web"},{"key":"db_password","value":"HUSH"}]}`
	c := claimsOf(t, stateOf(topic), home)[0]
	if c.Tags["team"] != "web" || strings.Contains(fmt.Sprint(c), "HUSH") {
		t.Errorf("got %+v, want the team's tag and no password", c)
	}
}
