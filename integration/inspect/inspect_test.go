//go:build integration

package inspect_test

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/inspect"
)

// unread holds the instances whose reading would fetch a secret.
var unread = []string{
	"aws_cognito_user_pool_client.secret", "aws_secretsmanager_secret_version.secret", "aws_ssm_parameter.plain", "aws_ssm_parameter.secret",
}

func TestInspect(t *testing.T) {
	e := applyEstate(t)
	t.Run("an unchanged estate has no difference", e.unchanged)

	edits := read(t, "testdata/edits.jsonl")
	e.edit(t, edits)
	e.terraform(t, "plan", "-out", "tfplan")
	plan := gjson.Parse(e.terraform(t, "show", "-json", "tfplan"))
	found := e.inspection(t, unhindered).results(t)
	t.Run("the edits read as the plan has them", func(t *testing.T) { e.agreement(t, plan, edits, found) })
	t.Run("faults", func(t *testing.T) { e.faults(t, found) })
	t.Run("an undo closes a finding and a refresh does not", e.closing)

	ledger, err := filepath.Glob(filepath.Join(e.home, "*.db*"))
	check(t, err)
	if len(ledger) == 0 || slices.ContainsFunc(ledger, func(file string) bool { return strings.Contains(read(t, file), planted) }) {
		t.Errorf("want a ledger with no secret in it: %v", ledger)
	}
}

func (e *estate) unchanged(t *testing.T) {
	found, quiet := e.inspection(t, unhindered).results(t), 0
	for _, address := range slices.Sorted(maps.Keys(e.instances)) {
		got, want := found[address], inspect.Same
		if slices.Contains(unread, address) {
			want = inspect.Unchecked
		}
		if got.Outcome != want || len(got.Unapplied) > 0 || want == inspect.Same && got.Reason != "" {
			t.Errorf("%s: want %s, got %+v", address, want, got)
			continue
		}
		quiet++
	}
	t.Logf("%d of %d instances are quiet", quiet, len(e.instances))
	if findings := run(t, e.driftledger(t, "findings", "--format", "jsonl")); findings != "" {
		t.Errorf("findings were opened:\n%s", findings)
	}
}

func (e *estate) closing(t *testing.T) {
	const undone, refreshed = `aws_cloudwatch_log_group.app["undone"]`, `aws_cloudwatch_log_group.app["refreshed"]`
	e.edit(t, `{"call": "logs.put_retention_policy", "request": {"logGroupName": "undone", "retentionInDays": 30}}`)
	e.terraform(t, "apply", "-refresh-only", "-auto-approve", "-target", refreshed)
	found := e.inspection(t, unhindered, undone, refreshed).results(t)
	if found[undone].Outcome != inspect.Same || found[refreshed].Outcome != inspect.Differs {
		t.Errorf("want the first the same and the second not:\n%+v\n%+v", found[undone], found[refreshed])
	}

	statuses := map[string][]string{}
	for line := range strings.Lines(run(t, e.driftledger(t, "findings", "--status", "all", "--format", "jsonl"))) {
		address := gjson.Get(line, "resource.address").Str
		statuses[address] = append(statuses[address], gjson.Get(line, "status").Str)
	}
	if !slices.Equal(statuses[undone], []string{"reconciled"}) || !slices.Equal(statuses[refreshed], []string{"open"}) {
		t.Errorf("the undone edit's findings are %v, and the refreshed one's %v", statuses[undone], statuses[refreshed])
	}
}
