//go:build integration

package release

import (
	"archive/zip"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

const planWithoutAWS = `
mock_provider "aws" {
  mock_data "aws_caller_identity" { defaults = { account_id = "111111111111" } }
  mock_data "aws_partition" { defaults = { partition = "aws", dns_suffix = "amazonaws.com" } }
  mock_data "aws_region" { defaults = { region = "eu-west-1" } }
}

run "plan" {
  command = plan
}
`

// withEveryFunction turns on the one that is optional.
const withEveryFunction = `
module "driftledger" {
  inspection = { provider_version = "6.46.0", provider_sha256 = sha256("a provider") }
}
`

// wantDeployable plans the manual's own main.tf in dir, where the functions' archive is unpacked.
// Each function's code must be the zip that `make build` left in the clone.
func wantDeployable(t *testing.T, r repository, dir, clone string) {
	main := regexp.MustCompile("(?s)```hcl\n(# main.tf\n.*?)```").FindStringSubmatch(read(t, clone, "docs/deploy.md"))
	if main == nil {
		t.Fatal("docs/deploy.md has no main.tf")
	}
	write(t, dir, "main.tf", strings.ReplaceAll(main[1], "X.Y.Z", version))
	write(t, dir, "main_override.tf", withEveryFunction)
	write(t, dir, "driftledger.yaml", "version: 1\n")
	write(t, dir, "plan.tftest.hcl", planWithoutAWS)

	// Terraform fetches modules with git, whose scripts need a few more. There is no Go.
	path := pathOf(t, "git", "basename", "sed", "uname")
	user := shell{dir, noAWS(t)}.with(r.inPlaceOfGitHub()...).with("PATH="+path, "HOME="+t.TempDir(), "TF_IN_AUTOMATION=1")
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(os.Getenv("HOME"), ".cache"))
	user.run(t, "terraform", "init", "-no-color", "-input=false", "-plugin-dir", filepath.Join(cache, "driftledger", "plugins"))
	plan := gjson.Get(user.run(t, "terraform", "test", "-json", "-verbose"), `..#(type=="test_plan").test_plan.resource_changes`)

	if !plan.Get(`#(address=="module.forwarder.aws_iam_role.forward")`).Exists() {
		t.Error("the plan has no forwarder")
	}
	functions, err := os.ReadDir(filepath.Join(clone, "functions"))
	check(t, err)
	for _, function := range functions {
		built := filepath.Join("dist", function.Name()+".zip")
		wantBootstrap(t, filepath.Join(clone, built))
		sum := sha256.Sum256([]byte(read(t, clone, built)))
		planned := plan.Get(`#(change.after.function_name=="driftledger-` + function.Name() + `")#.change.after.source_code_hash|0`).Str
		if want := base64.StdEncoding.EncodeToString(sum[:]); planned != want {
			t.Errorf("the plan gives %s the code %q, and %s is %q", function.Name(), planned, built, want)
		}
	}
}

// wantBootstrap expects what Lambda looks for in a zip.
func wantBootstrap(t *testing.T, name string) {
	t.Helper()
	archive, err := zip.OpenReader(name)
	check(t, err)
	if files := archive.File; len(files) != 1 || files[0].Name != "bootstrap" || files[0].Mode().Perm() != 0o755 {
		t.Errorf("%s does not hold just a bootstrap that anyone can run", name)
	}
	check(t, archive.Close())
}

// pathOf gives a folder that holds only these programs.
func pathOf(t *testing.T, programs ...string) string {
	dir := t.TempDir()
	for _, program := range programs {
		found, err := exec.LookPath(program)
		check(t, err)
		check(t, os.Symlink(found, filepath.Join(dir, program)))
	}
	return dir
}
