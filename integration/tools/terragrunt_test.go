//go:build integration

package tools

import (
	"path"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/adapter/blob"
	"github.com/driftledger/driftledger/internal/terraform/code"
)

// Each unit's module puts its variables in one document. OpenTofu gives that as an output, and driftledger as a probe's argument.
func TestUnitsGiveTheValuesThatTerragruntDoes(t *testing.T) {
	w := newWorkplace(t, "units.txtar")
	git := func(args ...string) {
		w.tool(".", nil, "git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	}
	git("init", "--quiet")
	git("add", "modules")
	git("commit", "--quiet", "--message", "Add the modules")
	git("tag", "v1.0.0")
	const remote = "live/prod/remote/terragrunt.hcl"
	w.write(remote, strings.ReplaceAll(w.read(remote), "REPOSITORY", w.dir))

	for _, unit := range []string{"deep", "shallow", "bare", "files", "remote"} {
		unit = path.Join("live/prod", unit)
		w.terragrunt(unit, "apply", "-auto-approve")
		want := gjson.Get(w.terragrunt(unit, "output", "-json"), "all.value").Str

		w.write(path.Join(unit, "probe.tf"), `resource "aws_sqs_queue" "probe" { name = local.all }`)
		c, err := code.Read(t.Context(), blob.Finder{}, code.Root{Folder: unit})
		w.check(err)
		got := gjson.Get(c.Evaluate(code.Inputs{}).Instances["aws_sqs_queue.probe"].Values, "name").Str
		if got != want || want == "" {
			t.Errorf("%s, with the warnings %q:\n got %s\nwant %s", unit, c.Warnings(), got, want)
		}
	}
}
