package survey_test

import (
	"fmt"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/driftledger/driftledger/internal/adapter/statesource"
	"github.com/driftledger/driftledger/internal/app/scan"
	"github.com/driftledger/driftledger/internal/app/survey"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

// estate is a folder of states, code and records, and the draft that is made from it.
type estate struct {
	*testing.T
	survey.Request
	records []*cloudtrail.Record
	text    string
}

func newEstate(t *testing.T) *estate {
	t.Helper()
	t.Chdir(t.TempDir())
	return &estate{T: t, Request: survey.Request{File: "driftledger.yaml"}}
}

func (e *estate) check(err error) {
	e.Helper()
	if err != nil {
		e.Fatalf("%v, with the draft:\n%s", err, e.text)
	}
}

func (e *estate) write(name, text string) {
	e.Helper()
	e.check(os.MkdirAll(path.Dir(name), 0o700))
	e.check(os.WriteFile(name, []byte(text), 0o600))
}

func account(n int) string { return fmt.Sprint(300_000_000_000 + n) }

// state writes a state that holds one log group, whose block has the group's name.
func (e *estate) state(file, account, group, team string) {
	e.Helper()
	tags, err := json.Marshal(map[string]string{"team": team})
	e.check(err)
	e.write(file, story.StateFile(1, story.Resource("aws_cloudwatch_log_group", group,
		fmt.Sprintf(`{"id":%q,"name":%[1]q,"arn":"arn:aws:logs:eu-west-1:%s:log-group:%[1]s","tags":%[3]s}`, group, account, tags))))
}

// add records a call as if it were made in another account.
func (e *estate) add(account string, r *cloudtrail.Record) {
	r.ID, r.Recipient, r.Identity.Account = fmt.Sprint(len(e.records)), account, account
	for _, arn := range []*string{&r.Identity.ARN, &r.Identity.SessionContext.Issuer.ARN} {
		*arn = strings.Replace(*arn, story.Account, account, 1)
	}
	e.records = append(e.records, r)
}

func (e *estate) apply(role, account, group string) {
	e.add(account, story.Pipeline(role, "ASIA1").Retain(story.At(1), group, 7))
}

// draft gives the configuration with every proposal accepted.
func (e *estate) draft(given ...string) *config.Config {
	e.Helper()
	var inputs []string
	if len(e.records) > 0 {
		trail, err := json.Marshal(map[string]any{"Records": e.records})
		e.check(err)
		e.write("trail.json", string(trail))
		inputs = []string{"trail.json"}
	}
	scanner := scan.Scanner{
		Fail: e.check, Warn: func(string) {},
		Progress: func(string, int64, scan.Unit) (func(int64), func()) { return func(int64) {}, func() {} },
	}
	var err error
	e.Given = given
	e.Found, err = scanner.Find(e.Context(), config.Default(), given, inputs)
	e.check(err)
	draft, err := survey.DraftFrom(e.Context(), scanner, e.Request)
	e.check(err)
	e.text = draft.Text

	asWritten, err := config.Parse(e.File, []byte(e.text))
	e.check(err)
	if len(asWritten.Pipelines)+len(asWritten.Automation) > 0 {
		e.Fatalf("the draft trusts a role:\n%s", e.text)
	}
	accepted, err := config.Parse(e.File, regexp.MustCompile(`(?m)^(\s*)# `).ReplaceAll([]byte(e.text), []byte("$1")))
	e.check(err)
	return accepted
}

// states gives what a scan would take each state's settings to be, by its name.
func (e *estate) states(cfg *config.Config) map[string]config.State {
	e.Helper()
	sources, err := statesource.Loader{}.Find(e.Context(), cfg, nil)
	e.check(err)
	states := map[string]config.State{}
	for _, source := range sources {
		states[source.Name] = source.State
	}
	return states
}

func (e *estate) want(want, got any) {
	e.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		e.Fatalf("(-want +got):\n%s\nwith the draft:\n%s", diff, e.text)
	}
}

func sources(cfg *config.Config) []string {
	var all []string
	for _, s := range cfg.States {
		all = append(all, s.Source)
	}
	return all
}

func TestOneSourceCoversAFamilyAndItsLaterStates(t *testing.T) {
	for _, c := range []struct {
		source string
		names  map[string]string
		folder func(n int) string
		want   func(n int) config.State
	}{
		{"live/{account}/*.tfstate", nil, account, func(n int) config.State { return config.State{Account: account(n)} }},
		{"live/{account}/*.tfstate", nil, func(n int) string { return fmt.Sprint("unit", n) }, func(n int) config.State { return config.State{Account: account(n)} }},
		{"live/{account}/{region}/*.tfstate", map[string]string{account(0): "a0", account(1): "a1", account(2): "a2", account(3): "a3"},
			func(n int) string { return fmt.Sprintf("a%d/eu-west-1", n) }, func(n int) config.State { return config.State{Account: account(n), Region: "eu-west-1"} }},
		{"live/{team}/{env}/*.tfstate", nil, func(n int) string { return fmt.Sprintf("team%d/%s", n/2, []string{"dev", "prod"}[n%2]) },
			func(n int) config.State { return config.State{Owner: fmt.Sprint("team", n/2)} }},
	} {
		t.Run(c.source, func(t *testing.T) {
			e := newEstate(t)
			e.AccountNames = c.names
			for n := range 4 {
				for _, stack := range []string{"network", "data", "apps/api"} {
					e.state(path.Join("live", c.folder(n), stack, "terraform.tfstate"), account(n), path.Base(stack), fmt.Sprint("team", n/2))
				}
			}
			cfg := e.draft("live")
			e.want([]string{c.source}, sources(cfg))
			e.state(path.Join("live", c.folder(3), "jobs/nightly/a.tfstate"), account(3), "later", "")
			states := e.states(cfg)
			e.want(13, len(states))
			later := states[path.Join("live", c.folder(3), "jobs/nightly/a")]
			e.want(c.want(3), config.State{Account: later.Account, Region: later.Region, Owner: later.Owner})
		})
	}
}

func TestAFamilyNeverTakesInAStateThatWasLeftOut(t *testing.T) {
	e := newEstate(t)
	files := []string{"s/prod-a.tfstate", "s/prod-b.tfstate", "s/prod-c.tfstate"}
	for _, file := range files {
		e.state(file, account(0), "logs", "")
	}
	e.want([]string{"s/*.tfstate"}, sources(e.draft(files...)))
	e.state("s/dev-a.tfstate", account(1), "logs", "")
	e.want(files, sources(e.draft(files...)))
	e.want([]string{"s/prod-{stack}.tfstate"}, sources(e.draft("s/prod-*.tfstate")))
}

func TestStatesAreLinkedToThePipelinesThatAppliedThem(t *testing.T) {
	e := newEstate(t)
	by := map[string]string{"network": "infra", "dns": "infra", "shop": "apps"}
	for n := range 6 {
		for stack, role := range by {
			e.state(path.Join("live", account(n), stack+".tfstate"), account(n), stack, "")
			if n < 2 {
				e.apply(role, account(n), stack)
			}
		}
	}
	cfg := e.draft("live")
	e.state(path.Join("live", account(0), "later.tfstate"), account(0), "later", "")
	for name, s := range e.states(cfg) {
		want := config.Names{"apps", "infra"}
		if role, seen := by[path.Base(name)]; seen {
			want = config.Names{role}
		}
		e.want(want, s.Pipeline)
	}
}

func TestAPipelineIsNamedByACapture(t *testing.T) {
	e := newEstate(t)
	for _, team := range []string{"cards", "data", "web"} {
		for _, stack := range []string{"a", "b"} {
			e.state("live/"+team+"/"+stack+".tfstate", account(0), team+stack, team)
			e.apply(team+"-apply", account(0), team+stack)
		}
	}
	e.want([]config.State{{Name: "live/{team}", Source: "live/{team}/*.tfstate", Owner: "{team}", Pipeline: config.Names{"{team}-apply"}}}, e.draft("live").States)
}

func TestOnePipelineStandsForARoleInManyAccounts(t *testing.T) {
	for _, c := range []struct {
		roles, people, want []string
	}{
		{roles: []string{"ci/apply", "ci/apply", "ci/apply"}, want: []string{"*:role/ci/apply"}},
		{roles: []string{"deploy-20260102030405060700000001", "deploy-2026020203040506070000000a"}, want: []string{"*:role/deploy-*"}},
		{roles: []string{"ci-Role-1A2B3C4D5E6F", "ci-Role-xYzAbC12dEfG"}, want: []string{"*:role/ci-Role-*"}},
		{roles: []string{"ci-TerraformPlan", "ci-TerraformApply"}, want: []string{account(0) + ":role/ci-TerraformPlan", account(1) + ":role/ci-TerraformApply"}},
		{roles: []string{"tf-dev-apply", "tf-prod-apply", "tf-prod-eu-apply"}, want: []string{"*:role/tf-*-apply"}},
		{roles: []string{"tf-a", "tf-b", "tf-c"}, people: []string{"tf-admin"}, want: []string{account(0) + ":role/tf-a", account(1) + ":role/tf-b", account(2) + ":role/tf-c"}},
	} {
		t.Run(c.roles[0], func(t *testing.T) {
			e := newEstate(t)
			for n, role := range c.roles {
				e.apply(role, account(n), "logs")
			}
			for _, role := range c.people {
				e.add(account(0), story.Caller{Role: role, Session: "dana@example.com"}.Retain(story.At(1), "logs", 1))
			}
			var got []string
			for _, p := range e.draft().Pipelines {
				got = append(got, strings.TrimPrefix(strings.Join(p.Roles, " "), "arn:aws:iam::"))
			}
			e.want(c.want, got)
		})
	}
}

func TestAPresetIsProposedForWhatResemblesItsController(t *testing.T) {
	e := newEstate(t)
	const terminate = `{"instancesSet":{"items":[{"instanceId":"i-0123456789abcdef0"}]}}`
	for n := range 3 {
		node := story.Caller{Role: fmt.Sprint("KarpenterNodeRole-cluster", n), Agent: "aws-sdk-go-v2/1.41.0 amazon-vpc-cni-k8s/v1.20"}
		e.add(account(n), node.Call(story.At(1), "ec2", "CreateTags", `{"resourcesSet":{"items":[{"resourceId":"eni-0123456789abcdef0"}]}}`, ""))
		e.add(account(n), node.Call(story.At(2), "iam", "CreateUser", `{"userName":"stray"}`, ""))
	}
	e.add(account(0), story.Caller{Role: "irsa-7", Agent: "karpenter.sh-1.8.0"}.Call(story.At(1), "ec2", "TerminateInstances", terminate, ""))
	e.add(account(0), story.Caller{Role: "janitor"}.Call(story.At(1), "ec2", "TerminateInstances", terminate, ""))
	e.add(account(0), story.Caller{Role: "release"}.Call(story.At(1), "ecs", "UpdateService", `{"service":"web","taskDefinition":"web:2"}`, ""))
	e.want([]config.Automation{
		{Name: "vpc-cni", Preset: "vpc-cni", Match: config.Match{Roles: config.Globs{"arn:aws:iam::*:role/KarpenterNodeRole-*"}}},
		{Name: "karpenter", Preset: "karpenter", Match: config.Match{Roles: config.Globs{"arn:aws:iam::" + account(0) + ":role/irsa-7"}}},
		{Name: "ecs-deploy", Preset: "ecs-deploy", Match: config.Match{Roles: config.Globs{"arn:aws:iam::" + account(0) + ":role/release"}}},
		{Name: "janitor", Match: config.Match{Roles: config.Globs{"arn:aws:iam::" + account(0) + ":role/janitor"}, Calls: config.Globs{"ec2:TerminateInstances"}}},
	}, e.draft().Automation)
	e.want(true, strings.Contains(e.text, `would still be reported: "iam:CreateUser" (3)`))
}

func block(name string) string {
	return fmt.Sprintf("resource \"aws_cloudwatch_log_group\" %q {}\n", name)
}

func TestCodeIsFoundByKeyByUnitOrByAddresses(t *testing.T) {
	e := newEstate(t)
	e.Checkouts, e.File = []string{"infra"}, "conf/driftledger.yaml"
	backend := func(key string) string {
		return fmt.Sprintf("terraform {\n  backend \"s3\" {\n    bucket = \"b\"\n    key = %q\n  }\n}\n", key)
	}
	for file, text := range map[string]string{
		"one/main.tf": block("same") + backend("keyed.tfstate"), "two/main.tf": block("same") + backend("elsewhere.tfstate"),
		"three/main.tf": block("same"), "three/backends/prod.tfbackend": `key = "partial.tfstate"`,
		"tg/root.hcl": "", "tg/prod/vpc/terragrunt.hcl": "", "tg/prod/vpc/main.tf": block("same"),
		"root/main.tf": block("own") + "module \"m\" {\n  source = \"../modules/m\"\n}\n", "modules/m/main.tf": block("own"),
		"twin1/main.tf": block("twin"), "twin2/main.tf": block("twin"),
		"broken/main.tf": block("broken"), "broken/more.tf": "resource {",
	} {
		e.write("infra/"+file, text)
	}
	want := map[string]string{}
	for name, c := range map[string][2]string{
		"keyed": {"same", "infra/one"}, "partial": {"same", "infra/three"}, "prod/vpc/terraform": {"same", "infra/tg/prod/vpc"},
		"plain": {"own", "infra/root"}, "either": {"twin", ""}, "bad": {"broken", ""},
	} {
		e.state("s/"+name+".tfstate", account(0), c[0], "")
		want["s/"+name] = c[1]
	}
	got := map[string]string{}
	for name, s := range e.states(e.draft("s")) {
		got[name] = s.Code
	}
	e.want(want, got)
}

func TestCodeIsWrittenWithCapturesBesideItsExceptions(t *testing.T) {
	e := newEstate(t)
	e.Checkouts = []string{"infra"}
	e.write("infra/legacy/main.tf", block("old"))
	for _, stack := range []string{"network", "data", "apps/api", "apps/web"} {
		e.write("infra/stacks/"+stack+"/main.tf", block(path.Base(stack)))
		for n := range 10 {
			e.state(path.Join("live", account(n), stack, "terraform.tfstate"), account(n), path.Base(stack), "")
		}
	}
	odd := path.Join("live", account(0), "data/terraform")
	e.state(odd+".tfstate", account(0), "old", "")
	cfg := e.draft("live")
	e.want([]string{odd + ".tfstate", "live/{account}/{stack}/terraform.tfstate", "live/{account}/apps/{stack}/terraform.tfstate", "live/{account}/*.tfstate"}, sources(cfg))
	for name, s := range e.states(cfg) {
		want := "infra/stacks/" + path.Dir(strings.SplitN(name, "/", 3)[2])
		if name == odd {
			want = "infra/legacy"
		}
		e.want(want, s.Code)
	}
}

func TestTextStaysTextAndOnlyUncommentingTrusts(t *testing.T) {
	for _, text := range []string{"plain", "a\npipelines: [x]", "a\r\u2028\u0085b", `a" # 'b\`, "a\x1b[2J\x00b", "é: &😀"} {
		e := newEstate(t)
		e.AccountNames = map[string]string{story.Account: text}
		response, err := json.Marshal(map[string]any{"credentials": map[string]string{"accessKeyId": "k"}, "subjectFromWebIdentityToken": text})
		e.check(err)
		run := story.Pipeline("ci/apply", text)
		e.add(story.Account, story.Caller{}.Call(story.At(0), "sts", "AssumeRoleWithWebIdentity", `{"roleArn":"arn:aws:iam::111111111111:role/ci/apply"}`, string(response)))
		e.add(story.Account, run.Retain(story.At(1), "logs", 1))
		file := strings.ReplaceAll(text, "\x00", "") + ".tfstate"
		e.state(file, story.Account, "logs", text)
		cfg := e.draft(file)
		e.want([]any{1, text, file}, []any{len(cfg.Pipelines), cfg.Accounts[story.Account], cfg.States[0].Source})
		if !strings.ContainsAny(text, "\r\n") { // a subject or a tag of several lines is redacted as it is read
			e.want([]any{config.Globs{text}, text, text}, []any{cfg.Pipelines[0].AssumedBy, cfg.DefaultOwner, cfg.States[0].Owner})
		}
	}
}
