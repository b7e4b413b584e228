//go:build integration

package adopt

import (
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/testkit/codehost"
	"github.com/driftledger/driftledger/internal/testkit/standin"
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

const (
	keepConfig = `
pipelines: [{name: ci, roles: ["arn:aws:iam::*:role/ci"]}]
owners: [{name: shop, slack: "#shop"}]
states: [{name: shop, owner: shop, source: shop.tfstate, code: code, repository: "github:acme/infra", repository_folder: stacks/shop}]
`
	cart = `aws_cloudwatch_log_group.service["cart"]`
)

func TestAKeptEditEndsInACleanPlan(t *testing.T) {
	cloud, host := standin.Moto(t), codehost.New(t, codehost.Files{"stacks/shop/main.tf": groups})
	h := newHub(t, cloud, host, keepConfig)
	t.Chdir(t.TempDir())
	write(t, "main.tf", groups)
	terraform(t, cloud, "init", "-plugin-dir", plugins())
	terraform(t, cloud, "apply", "-auto-approve")
	h.Put("code/main.tf", []byte(groups))
	h.upload("shop.tfstate", terraform(t, cloud, "state", "pull"))

	// A state that was written in a call's own second may be the later of the two.
	editedAt := time.Now().Truncate(time.Second).Add(time.Second)
	time.Sleep(time.Until(editedAt))
	edit := creation{service: "logs", name: "PutRetentionPolicy", target: "Logs_20140328", request: `{"logGroupName":"/keep/cart","retentionInDays":90}`}
	_, record := edit.make(t, cloud, editedAt)
	h.record(record)
	alert := h.alert()
	if text := alert.String(); !strings.Contains(text, cart) || !strings.Contains(text, "main.tf:7") {
		t.Errorf("want the address, and the line of the local that has the value:\n%s", text)
	}
	h.gate(plan(t, cloud), 2, "overwrites")

	for range 2 {
		h.press(alert, finding.Keep)
	}
	opened, told := host.Requests(), h.Slack.Responses()
	if len(opened) != 1 || !strings.Contains(opened[0].Body, "dana@example.com") || !strings.Contains(told[len(told)-1].String(), opened[0].URL) {
		t.Fatalf("want one pull request that says who made the change, got %+v, and the answers %v", opened, told)
	}

	for path, content := range host.Files(opened[0].Branch) {
		name := strings.TrimPrefix(path, "stacks/shop/")
		write(t, name, content)
		h.Put("code/"+name, []byte(content))
	}
	terraform(t, cloud, "fmt", "-check")
	merged := plan(t, cloud)
	if actions := gjson.GetBytes(merged, "resource_changes.#.change.actions|@flatten").Raw; actions != `["no-op","no-op"]` {
		t.Errorf("the plan of the patched code has the actions %s", actions)
	}
	h.gate(merged, 0, "keeps")

	h.upload("plans/shop/1.json", merged)
	if f := h.Findings()[0]; f.How != finding.Adopted || f.PullRequest != opened[0].URL {
		t.Errorf("want it adopted, with a link to %s: %+v", opened[0].URL, f)
	}
	if text := h.alert().String(); !strings.Contains(text, "Reconciled") {
		t.Errorf("the alert was not updated:\n%s", text)
	}
}

// plan gives the JSON of a new plan.
func plan(t *testing.T, cloud *standin.Cloud) []byte {
	t.Helper()
	terraform(t, cloud, "plan", "-out", "tfplan")
	return terraform(t, cloud, "show", "-json", "tfplan")
}
