//go:build integration

package adopt

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/testkit/codehost"
	"github.com/driftledger/driftledger/internal/testkit/standin"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

// The two groups share one value, so the patch must give the edited one an override.
const groups = provider + `
locals {
  retention = 30 # the default for every service
}

resource "aws_cloudwatch_log_group" "service" {
  for_each          = toset(["cart", "search"])
  name              = "/keep/${each.key}"
  retention_in_days = local.retention
}
`

func TestAKeptEditEndsInACleanPlan(t *testing.T) {
	cloud, host := standin.Moto(t), codehost.New(t, codehost.Files{"stacks/shop/main.tf": groups})
	t.Chdir(t.TempDir())
	write(t, "main.tf", groups)
	write(t, "driftledger.yaml", "states: [{name: shop, source: terraform.tfstate, code: ., repository: 'github:acme/infra', repository_folder: stacks/shop}]")
	terraform(t, cloud, "init", "-plugin-dir", plugins())
	terraform(t, cloud, "apply", "-auto-approve")
	applied := time.Now().Add(-time.Hour)
	check(t, os.Chtimes("terraform.tfstate", applied, applied))

	edit := creation{service: "logs", name: "PutRetentionPolicy", target: "Logs_20140328", request: `{"logGroupName":"/keep/cart","retentionInDays":90}`}
	_, record := edit.make(t, cloud, time.Now().Add(-time.Minute).Truncate(time.Second))
	logged, err := json.Marshal(record)
	check(t, err)
	write(t, "trail.json", strings.ReplaceAll(string(logged), story.Account, account))
	run(t, "scan", "trail.json")
	id := gjson.Get(run(t, "findings", "--format", "jsonl"), "id").Str

	gate := func(wantStatus int, wantOutcome string) {
		t.Helper()
		terraform(t, cloud, "plan", "-out", "tfplan")
		write(t, "plan.json", string(terraform(t, cloud, "show", "-json", "tfplan")))
		status, out := attempt(t, nil, "gate", "--name", "shop", "--format", "json", "plan.json")
		if got := gjson.Get(out, `findings.#(id=="`+id+`").outcome`).Str; status != wantStatus || got != wantOutcome {
			t.Fatalf("the gate exited with %d, and said: %s", status, out)
		}
	}
	gate(2, "overwrites")

	for range 2 {
		if status, out := attempt(t, host.Env(), "fix", "--pr", "--by", "lee@example.com", id); status != 0 {
			t.Fatal(out)
		}
	}
	opened := host.Requests()
	if len(opened) != 1 || !strings.Contains(opened[0].Body, "dana@example.com") {
		t.Fatalf("want one pull request that says who made the change, got %+v", opened)
	}
	for path, content := range host.Files(opened[0].Branch) {
		write(t, strings.TrimPrefix(path, "stacks/shop/"), content)
	}
	terraform(t, cloud, "fmt", "-check")
	gate(0, "keeps")
	plan, err := os.ReadFile("plan.json")
	check(t, err)
	if actions := gjson.GetBytes(plan, "resource_changes.#.change.actions|@flatten").Raw; actions != `["no-op","no-op"]` {
		t.Errorf("the plan of the patched code has the actions %s", actions)
	}

	run(t, "scan")
	run(t, "plan", "--name", "shop", "plan.json")
	closed := gjson.Parse(run(t, "findings", "--status", "all", "--format", "jsonl"))
	if closed.Get("how").Str != "adopted" || closed.Get("pull_request").Str != opened[0].URL {
		t.Errorf("want it adopted, with a link to %s: %s", opened[0].URL, closed)
	}
}
