package cli_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-yaml"

	"github.com/driftledger/driftledger/events"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

// fakeTools stand in for a runner's. The fake aws does the inbox's work with the real CLI. The fake gh and
// glab keep comments in a file, and log each write.
const fakeTools = `
terraform() {
  case "$*" in
    init*) ;;
    apply*) printenv TF_APPEND_USER_AGENT || true ;;
    plan*-out=tfplan) echo binary > tfplan ;;
    "show -json tfplan") rm tfplan; cat shown.json ;;
    *) return 1 ;;
  esac
}
terragrunt() {
  case "$*" in
    *"-- apply") terraform apply ;;
    *) mkdir "$4/$STATE"; cp shown.json "$4/$STATE/tfplan.json" ;;
  esac
}
aws() {
  case "$2 $4" in
    "cp s3://hub/plans/network/7"*.json) driftledger plan --table "$LEDGER" --name network "$3" ;;
    "sync s3://code/network") (cd "$3"; echo copied $(find . -type f | LC_ALL=C sort) only) ;;
    *) return 1 ;;
  esac
}
gh() {
  case "$2" in
    user) echo '{"id": 5}' ;;
    --paginate) cat comments.json ;;
    --method)
      echo "$3 $4" >&2
      jq -Rs '[{id: 1, body: ., user: {login: "quoter"}, author: {id: 4}}], [{id: 2, body: ., user: {login: "github-actions[bot]"}, author: {id: 5}}]' \
        "${6#body=@}" > comments.json ;;
    *) return 1 ;;
  esac
}
glab() { gh "$@"; }
`

// shellSteps gives the scripts of a YAML document, in order.
func shellSteps(t *testing.T, document string) (steps []string) {
	t.Helper()
	var walk func(node any, script bool)
	walk = func(node any, script bool) {
		switch node := node.(type) {
		case string:
			if script {
				steps[len(steps)-1] += node + "\n"
			}
		case []any:
			for _, item := range node {
				walk(item, script)
			}
		case yaml.MapSlice:
			for _, item := range node {
				script := item.Key == "run" || item.Key == "command" || item.Key == "script" || item.Key == "before_script"
				if script {
					steps = append(steps, "")
				}
				walk(item.Value, script)
			}
		}
	}
	var root any
	if err := yaml.UnmarshalWithOptions([]byte(document), &root, yaml.UseOrderedMap()); err != nil {
		t.Fatal(err)
	}
	walk(root, false)
	return steps
}

func projectFile(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("..", "..", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// runner is a CI job's folder, with a ledger that has indexed the sample estate.
type runner struct {
	t     *testing.T
	shell []string
	dir   string
	env   []string
}

func newRunner(t *testing.T, shell ...string) runner {
	t.Helper()
	r := runner{t: t, shell: shell, dir: t.TempDir()}
	r.env = append(standin.AWS(t).Env(), "PATH="+os.Getenv("PATH"), "TMPDIR="+t.TempDir(), "LEDGER="+standin.Name("ci"), "STATE=network")
	if err := events.WriteEstate(r.dir); err != nil {
		t.Fatal(err)
	}
	r.run(`driftledger ledger create --table "$LEDGER"; echo '{"Records":[]}' | driftledger scan --table "$LEDGER" -`, 0, "")
	return r
}

// plans makes the next plan one that gives a value to a tag, which someone changed from "code" to "hand".
func (r runner) plans(value string) {
	r.t.Helper()
	const change = `[{"address": "module.web.aws_security_group.this", "mode": "managed",
		"change": {"actions": ["update"], "before": {"tags": {"a": %q}}, "after": {"tags": {"a": %q}}}}]`
	shown := fmt.Sprintf(`{"format_version": "1.2", "timestamp": %q, "resource_drift": `+change+`, "resource_changes": `+change+`}`,
		time.Now().Format(time.RFC3339), "code", "hand", "hand", value)
	if err := os.WriteFile(filepath.Join(r.dir, "shown.json"), []byte(shown), 0o600); err != nil {
		r.t.Fatal(err)
	}
}

func (r runner) run(script string, status int, want string, env ...string) string {
	r.t.Helper()
	shell := exec.CommandContext(r.t.Context(), r.shell[0], slices.Concat(r.shell[1:], []string{"-ec", fakeTools + script})...)
	shell.Dir, shell.Env = r.dir, slices.Concat(r.env, env)
	out, err := shell.CombinedOutput()
	if shell.ProcessState.ExitCode() != status || !strings.Contains(string(out), want) {
		r.t.Errorf("%s\nwith %v, want status %d and %q, got %v:\n%s", script, env, status, want, err, out)
	}
	return string(out)
}

// snippets gives the shell steps of the page on pipelines, in order.
func snippets(t *testing.T) (steps []string) {
	t.Helper()
	for block := range slices.Chunk(strings.Split(projectFile(t, "docs/pipelines.md"), "```")[1:], 2) {
		if language, text, _ := strings.Cut(block[0], "\n"); language == "sh" {
			steps = append(steps, text)
		} else {
			steps = append(steps, shellSteps(t, text)...)
		}
	}
	return steps
}

func TestPipelineSnippets(t *testing.T) {
	steps := snippets(t)
	const overwrites = "overwrites module.web.aws_security_group.this"
	wants := []struct {
		drifted, misspelt int
		says              string
	}{
		{2, 1, overwrites}, {0, 1, "Plan of network"},
		{0, 0, ""}, {0, 0, ""}, // the plans of GitHub Actions and GitLab
		{0, 0, ""},                                         // GitLab's apply
		{0, 1, overwrites}, {2, 1, overwrites}, {0, 0, ""}, // Atlantis
		{2, 1, overwrites}, {0, 0, ""}, // Terragrunt
	}
	if len(steps) != len(wants) {
		t.Fatalf("the page has %d shell steps, want %d", len(steps), len(wants))
	}
	r := newRunner(t, "sh")
	r.env = append(r.env, "PROJECT_NAME=network", "WORKSPACE=default", "SHOWFILE=shown.json")
	r.plans("hand")
	for i, step := range steps {
		r.run(step, 0, "")
		r.run(step, wants[i].misspelt, "", "STATE=netwrok", "PROJECT_NAME=netwrok")
	}
	r.plans("code")
	for i, step := range steps {
		r.run(step, wants[i].drifted, wants[i].says)
	}
}

// checkout is a repository after terraform init, with all that must not be copied.
const checkout = `
git init -q .
mkdir -p stack/.terraform/modules/vpc/.git stack/.terraform/providers/aws modules/web
touch stack/main.tf stack/prod.tfvars modules/web/main.tf stack/terraform.tfstate stack/credentials
git add stack modules
cd stack
touch secret.auto.tfvars backend_override.tf .terraform/terraform.tfstate .terraform/providers/aws/provider
touch .terraform/modules/modules.json .terraform/modules/vpc/main.tf .terraform/modules/vpc/.git/config
`

func TestActionAndTemplate(t *testing.T) {
	for _, tool := range []string{"bash", "git", "jq", "tar"} {
		if _, err := exec.LookPath(tool); errors.Is(err, exec.ErrNotFound) {
			t.Skipf("the steps need %s", tool)
		}
	}
	for _, ci := range []struct {
		file                       string
		env, review, defaultBranch []string
		creates, updates           string
	}{
		{
			file: "ci/github/action.yml",
			env: []string{
				"RUNNER_TEMP=.", "GITHUB_ENV=github.env", "GITHUB_SHA=abc1234", "GITHUB_STEP_SUMMARY=summary.md", "GITHUB_REPOSITORY=acme/infra", "GITHUB_RUN_ID=7", "GITHUB_RUN_ATTEMPT=1",
				"GITHUB_REF=refs/heads/main", "DEFAULT_BRANCH=main", "GH_TOKEN=t", "AUTHOR=github-actions[bot]",
			},
			review:        []string{"GITHUB_EVENT_NAME=pull_request_target", "PULL_REQUEST=3"},
			defaultBranch: []string{"GITHUB_EVENT_NAME=push"},
			creates:       "POST repos/acme/infra/issues/3/comments\n", updates: "PATCH repos/acme/infra/issues/comments/2\n",
		},
		{
			file:          "ci/gitlab/driftledger.yml",
			env:           []string{"CI_PROJECT_DIR=.", "CI_JOB_ID=7", "CI_DEFAULT_BRANCH=main", "GITLAB_TOKEN=t"},
			review:        []string{"CI_MERGE_REQUEST_PROJECT_ID=9", "CI_MERGE_REQUEST_IID=3"},
			defaultBranch: []string{"CI_COMMIT_BRANCH=main"},
			creates:       "POST projects/9/merge_requests/3/notes\n", updates: "PUT projects/9/merge_requests/3/notes/2\n",
		},
	} {
		t.Run(ci.file, func(t *testing.T) {
			job := "(\n" + strings.Join(shellSteps(t, projectFile(t, ci.file)), ")\n(\n") + ")"
			r := newRunner(t, "bash", "-o", "pipefail")
			r.env = slices.Concat(r.env, ci.env, []string{"PLAN=shown.json", "INBOX=s3://hub/plans/", "CODE=s3://code/network"})
			r.run("echo [] > comments.json"+checkout, 0, "")

			r.plans("code")
			if out := r.run(job, 2, ci.creates, ci.review...); strings.Contains(out, "copied") || strings.Contains(out, "Plan of") {
				t.Errorf("a branch's code or plan reached the hub:\n%s", out)
			}
			r.run("cat comments.json", 0, "overwrites `module.web.aws_security_group.this`")
			r.plans("hand")
			r.run(job, 0, ci.updates, ci.review...)
			r.run("cat comments.json", 0, "driftledger passes")
			if out := r.run(job, 1, `did you mean "network"?`, append(ci.review, "STATE=netwrok")...); strings.Contains(out, ci.creates) {
				t.Errorf("a misspelt name got a comment, which no later run would update:\n%s", out)
			}
			for _, failure := range []string{"PLAN=absent.json", "LEDGER=absent"} {
				r.run(job, 1, ci.updates, append(ci.review, failure)...)
				r.run("cat comments.json", 0, "could not check the plan of `network`")
			}

			r.plans("code")
			r.run("rm comments.json\n"+job, 2, "could not comment", ci.review...)
			r.run(job, 2, "copied ./modules/web/main.tf ./stack/.terraform/modules/modules.json ./stack/.terraform/modules/vpc/main.tf "+
				"./stack/main.tf ./stack/prod.tfvars only\nPlan of network", ci.defaultBranch...)
			r.run(job, 1, "no state named", append(ci.defaultBranch, "STATE=netwrok")...)
		})
	}
}

func TestAnApplyNamesItsCommitAndRun(t *testing.T) {
	setting := func(steps []string) []string {
		return slices.DeleteFunc(steps, func(step string) bool { return !strings.Contains(step, "TF_APPEND_USER_AGENT") })
	}
	action, template := setting(shellSteps(t, projectFile(t, "ci/github/action.yml"))), setting(shellSteps(t, projectFile(t, "ci/gitlab/driftledger.yml")))
	page := setting(snippets(t))
	const (
		checkedOut = "git() { echo def5678; }\n"
		nextStep   = "export \"$(tail -n 1 github.env)\"\n" // as GitHub does
	)
	for name, c := range map[string]struct{ script, want string }{
		"the Action, for two states":   {checkedOut + action[0] + nextStep + action[0] + nextStep + "terraform apply", "commit/def5678 run/7 attempt/2"},
		"the Action, with no checkout": {"git() { return 1; }\n" + action[0] + nextStep + "terraform apply", "commit/abc1234 run/7 attempt/2"},
		"the template":                 {template[0] + "terraform apply", "commit/abc1234 run/7"},
		"Atlantis":                     {page[0], "commit/abc1234 pull/3"},
		"Terragrunt":                   {checkedOut + page[1], "commit/def5678 run/7"},
	} {
		for own, kept := range map[string]string{"": "", "team/a $x": "team/a $x "} {
			r := runner{t: t, shell: []string{"sh"}, dir: t.TempDir(), env: []string{
				"PATH=" + os.Getenv("PATH"), "GITHUB_ENV=github.env", "GITHUB_SHA=abc1234", "GITHUB_RUN_ID=7", "GITHUB_RUN_ATTEMPT=2",
				"CI_COMMIT_SHA=abc1234", "CI_PIPELINE_ID=7", "HEAD_COMMIT=abc1234", "PULL_NUM=3", "RUN_ID=7",
			}}
			if got := r.run(c.script, 0, "", "TF_APPEND_USER_AGENT="+own); got != kept+c.want+"\n" {
				t.Errorf("%s gives %q, want %q", name, got, kept+c.want)
			}
		}
	}
}
