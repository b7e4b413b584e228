//go:build integration

// Package adopt tests that real Terraform imports what `driftledger adopt` writes, and accepts the patch that Keep proposes.
package adopt

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/cli"
	"github.com/driftledger/driftledger/internal/testkit/standin"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

const provider = `provider "aws" {
  skip_metadata_api_check = true
  s3_use_path_style       = true
}
`

func TestAdoptedResourcesBecomeManaged(t *testing.T) {
	cloud := standin.Moto(t)
	t.Chdir(t.TempDir())

	var listed, records []string
	for _, c := range creations {
		arn, record := c.make(t, cloud, time.Now().Add(-time.Hour).Truncate(time.Second))
		logged, err := json.Marshal(record)
		check(t, err)
		listed = append(listed, fmt.Sprintf(`{"ResourceARN":%q,"Tags":[]}`, arn))
		records = append(records, strings.ReplaceAll(string(logged), story.Account, account))
	}
	write(t, "inventory.json", `{"ResourceTagMappingList":[`+strings.Join(listed, ",")+`]}`)
	write(t, "trail.json", `{"Records":[`+strings.Join(records, ",")+`]}`)
	write(t, "main.tf", provider)
	write(t, "terraform.tfstate", story.StateFile(1))

	run(t, "scan", "--state", "terraform.tfstate", "trail.json")
	expect(t, "open", "", 0)

	run(t, "adopt", "--inventory", "inventory.json", "--out", "imports.tf")
	terraform(t, cloud, "init", "-plugin-dir", plugins())
	plan := terraform(t, cloud, "plan", "-generate-config-out=generated.tf")
	if want := fmt.Sprintf(`Plan: %d to import, 0 to add, \d+ to change, 0 to destroy`, len(creations)); !regexp.MustCompile(want).Match(plan) {
		t.Fatalf("want %s, got:\n%s", want, plan)
	}
	terraform(t, cloud, "apply", "-auto-approve")

	run(t, "scan", "--state", "terraform.tfstate", "trail.json")
	expect(t, "reconciled", "imported", 1)
	if left := run(t, "adopt", "--inventory", "inventory.json"); left != "" {
		t.Errorf("adopt still has something to write:\n%s", left)
	}
}

// expect checks the coverage, and that each resource has one finding, which stands as given.
func expect(t *testing.T, status, how string, coverage float64) {
	t.Helper()
	count := 0
	for line := range strings.Lines(run(t, "findings", "--status", "all", "--format", "jsonl")) {
		count++
		if f := gjson.Parse(line); f.Get("status").Str != status || f.Get("how").Str != how {
			t.Errorf("want a finding that is %s %s, got %s", status, how, line)
		}
	}
	if count != len(creations) {
		t.Errorf("got %d findings, want %d", count, len(creations))
	}
	total := gjson.Get(run(t, "coverage", "--inventory", "inventory.json", "--format", "json"), "total")
	if got := total.Get("coverage"); got.Type != gjson.Number || got.Num != coverage {
		t.Errorf("want a coverage of %v, got %s", coverage, total)
	}
}

func run(t *testing.T, args ...string) string {
	t.Helper()
	var results, complaints strings.Builder
	getenv := func(string) string { return "" }
	status := cli.Run(t.Context(), args, cli.Env{Stdin: strings.NewReader(""), Stdout: &results, Stderr: &complaints, Now: time.Now, Getenv: getenv})
	if status != 0 {
		t.Fatalf("driftledger %s: exit status %d\n%s", strings.Join(args, " "), status, &complaints)
	}
	return results.String()
}

func write(t *testing.T, name, text string) {
	t.Helper()
	check(t, os.WriteFile(name, []byte(text), 0o600))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
