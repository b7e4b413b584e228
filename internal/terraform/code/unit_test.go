package code_test

import (
	"bytes"
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/adapter/aws/awsclient"
	"github.com/driftledger/driftledger/internal/adapter/blob"
	"github.com/driftledger/driftledger/internal/terraform/code"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

// integration/tools compares the values that can be known with those of the real Terragrunt.

const (
	unitHCL     = "live/app/terragrunt.hcl"
	localSource = "terraform { source = \"../../modules//app\" }\n"
	includeRoot = "include \"root\" { path = find_in_parent_folders(\"root.hcl\") }\n"
	unitQueue   = "aws_sqs_queue.a"
	unitModule  = `variable "delay" { default = 1 }
variable "name" { default = "default" }
variable "tags" {
  type    = map(string)
  default = {}
}
resource "aws_sqs_queue" "a" {
  delay_seconds = var.delay
  name          = var.name
  tags          = var.tags
}
`
)

var unitRoot = code.Root{Folder: "code/live/app"}

// writeUnit writes a unit, its module, and other files.
func writeUnit(t *testing.T, unit string, others map[string]string) {
	t.Helper()
	files := map[string]string{unitHCL: unit, "modules/app/main.tf": unitModule}
	maps.Copy(files, others)
	writeCode(t, files)
}

func readUnit(t *testing.T, unit string, others map[string]string) *code.Code {
	t.Helper()
	writeUnit(t, unit, others)
	c, err := code.Read(t.Context(), blob.Finder{}, unitRoot)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestWhatAUnitCannotKnowIsNeverAssumed(t *testing.T) {
	const dependency = "dependency \"vpc\" {\n config_path = \"../vpc\"\n mock_outputs = { id = \"mock\" }\n}\n"
	extra := func(line string) string {
		return "terraform {\n source = \"../../modules/app\"\n extra_arguments \"x\" {\n commands = [\"apply\"]\n " + line + "\n}\n}\n"
	}
	for name, c := range map[string]struct {
		unit    string
		unknown []string
	}{
		"an output":           {localSource + dependency + `inputs = { name = try(dependency.vpc.outputs.id, "x") }`, []string{"name"}},
		"the environment":     {localSource + `inputs = { name = get_env("NAME", "x"), delay = run_cmd("echo", "1") }`, []string{"delay_seconds", "name"}},
		"this machine's path": {localSource + `inputs = { name = "${get_terragrunt_dir()}/x" }`, []string{"name"}},
		"such a path in JSON": {localSource + `inputs = { name = jsonencode([get_terragrunt_dir()]) }`, []string{"name"}},
		"a file outside":      {localSource + `inputs = { name = file("../../outside.txt") }`, []string{"name"}},
		"a hidden file":       {localSource + includeRoot + `inputs = { name = file("../.hidden") }`, []string{"name"}},
		"a cycle":             {localSource + `inputs = { name = read_terragrunt_config("terragrunt.hcl").inputs.name }`, []string{"name"}},
		"part of a merge":     {localSource + `inputs = merge({ name = "a" }, yamldecode(sops_decrypt_file("x")), { delay = 2, tags = {} })`, []string{"name"}},
		"an absent include":   {localSource + `include "a" { path = "../absent.hcl" }` + "\ninputs = { delay = 2, tags = {} }", []string{"name"}},
		"an option":           {extra(`arguments = ["-var", "name=x"]`) + `inputs = { name = "a" }`, []string{"name"}},
		"a variable file":     {extra(`optional_var_files = ["${get_env("ENV")}.tfvars"]`) + `inputs = { name = "a" }`, []string{"delay_seconds", "name", "tags"}},
	} {
		t.Run(name, func(t *testing.T) {
			read := readUnit(t, c.unit, map[string]string{"outside.txt": "x", "live/.hidden": "x", "live/root.hcl": "# empty"})
			in := read.Evaluate(code.Inputs{}).Instances[unitQueue]
			got := slices.DeleteFunc(in.Unknown, func(path string) bool { return path == "tags_all" })
			if !slices.Equal(got, c.unknown) {
				t.Errorf("got the unknown %v, want %v, in %s", got, c.unknown, in.Values)
			}
		})
	}
}

func TestAGeneratedProviderIsKnownAroundWhatIsNot(t *testing.T) {
	c := readUnit(t, localSource+includeRoot+`inputs = { delay = 5 }`, map[string]string{"live/root.hcl": `
generate "provider" {
  path     = "provider.tf"
  contents = <<EOF
provider "aws" {
  region              = "eu-west-1"
  allowed_account_ids = ${jsonencode([get_aws_account_id()])}
  default_tags { tags = { unit = "${path_relative_to_include()}", by = "user ${get_env("USER")}", at = "${get_terragrunt_dir()}" } }
}
EOF
}`})
	in := c.Evaluate(code.Inputs{}).Instances[unitQueue]
	if in.Provider.Region != "eu-west-1" || !maps.Equal(in.Provider.DefaultTags, map[string]string{"unit": "app"}) ||
		!slices.Equal(in.Unknown, []string{"tags_all.at", "tags_all.by"}) {
		t.Errorf("got %+v", in)
	}
	if got := c.Sources(code.Inputs{}).Place(unitQueue, "delay_seconds", ""); got != "terragrunt.hcl:3" {
		t.Errorf("the value is placed at %s", got)
	}
}

func TestARemoteModuleIsTakenFromTheCacheAtItsOwnVersion(t *testing.T) {
	const (
		download = "live/app/.terragrunt-cache/one/two/"
		version  = "0HJELeKZvPl8o-_CCnQT4zRYMhU" // as Terragrunt notes ref=v1.0.0
	)
	cache := map[string]string{download + "app/main.tf": unitModule, download + ".terragrunt-source-version": version}
	for source, known := range map[string]bool{
		"github.com/acme/modules//app?ref=v1.0.0":              true,
		"github.com/acme/modules//app?ref=v2.0.0":              false,
		"git::https://example.com/another.git//app?ref=v1.0.0": false,
		`${get_env("SOURCE")}`:                                 false,
	} {
		c := readUnit(t, `terraform { source = "`+source+`" }`, cache)
		e := c.Evaluate(code.Inputs{})
		if _, got := e.Instances[unitQueue]; got != known || (len(c.Warnings()) == 0) != known || (len(e.Unexpanded) == 0) != known {
			t.Errorf("%s: got %+v, and the warnings %q", source, e, c.Warnings())
		}
	}
}

func TestAUnitInS3(t *testing.T) {
	writeUnit(t, includeRoot+`inputs = { delay = 5 }`, map[string]string{
		"live/root.hcl":      "terraform { source = \"${get_repo_root()}/modules//app\" }\ninputs = { name = path_relative_to_include() }",
		"modules/app/vpc.tf": `module "vpc" { source = "acme/vpc/aws" }`,
		"live/app/.terragrunt-cache/one/two/app/.terraform/modules/modules.json": `{"Modules":[{"Key":"vpc","Version":"1.2.3"}]}`,
	})
	client, bucket := awsclient.S3(standin.AWS(t).Config()), standin.Name("code")
	if _, err := client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &bucket}); err != nil {
		t.Fatal(err)
	}
	err := filepath.WalkDir("code", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(name)
		if err == nil {
			_, err = client.PutObject(t.Context(), &s3.PutObjectInput{Bucket: &bucket, Key: new(filepath.ToSlash(name)), Body: bytes.NewReader(text)})
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	files := blob.Finder{S3: func(context.Context) (*s3.Client, error) { return client, nil }}
	c, err := code.Read(t.Context(), files, code.Root{Folder: "s3://" + bucket + "/code/live/app", RepositoryFolder: "live/app"})
	if err != nil {
		t.Fatal(err)
	}
	got := gjson.Get(c.Evaluate(code.Inputs{}).Instances[unitQueue].Values, "[name,delay_seconds]").Raw
	if got != `["app",5]` || c.Calls["vpc"].Installed != "1.2.3" {
		t.Errorf("got %s, the calls %v and the warnings %q", got, c.Calls, c.Warnings())
	}
}

func TestABrokenIncludeIsNamed(t *testing.T) {
	writeUnit(t, localSource+includeRoot, map[string]string{"live/root.hcl": "\ninputs = {"})
	if _, err := code.Read(t.Context(), blob.Finder{}, unitRoot); err == nil || !strings.Contains(err.Error(), "root.hcl:2") {
		t.Errorf("got %v", err)
	}
}

func TestAUnitThatLooksForTooManyFilesIsRefused(t *testing.T) {
	writeUnit(t, localSource+`inputs = { name = join("", [for i in range(1001) : file("${i}.txt")]) }`, nil)
	if _, err := code.Read(t.Context(), blob.Finder{}, unitRoot); err == nil || !strings.Contains(err.Error(), "limit of 1000") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyAUnitsOwnFilesArePatched(t *testing.T) {
	const refused = "no literal in the Terragrunt unit's own `inputs`"
	delay, tag := change(code.Set, "delay_seconds", "9"), change(code.Set, "tags.b", `"2"`)
	for name, c := range map[string]struct {
		inputs string
		change *code.Change
		want   string // in the patched unit, or else in the error
	}{
		"a literal":        {`inputs = { delay = 2, name = dependency.a.outputs.b }`, delay, "{ delay = 9, name"},
		"a local":          {"locals { d = 2 }\ninputs = { delay = local.d }", delay, "d = 9"},
		"in a merge":       {`inputs = merge({ name = "a" }, { delay = 2 })`, delay, "delay = 9"},
		"a new tag":        {`inputs = { tags = { a = "1" } }`, tag, `b = "2"`},
		"a shared local":   {"locals { d = 2 }\ninputs = { delay = local.d, name = \"${local.d}${get_env(\"A\")}\" }", delay, "would also change"},
		"an include's":     {`inputs = { name = "a" }`, delay, refused},
		"another file's":   {`inputs = { delay = read_terragrunt_config("../root.hcl").inputs.delay }`, delay, refused},
		"the module's":     {`inputs = {}`, change(code.Set, "name", `"b"`), refused},
		"no such argument": {`inputs = {}`, change(code.Set, "max_message_size", "2048"), refused},
		"an output":        {`inputs = { delay = dependency.a.outputs.b }`, delay, "cannot be evaluated"},
	} {
		t.Run(name, func(t *testing.T) {
			writeUnit(t, localSource+includeRoot+c.inputs+"\n", map[string]string{"live/root.hcl": "inputs = { delay = 3 }\n"})
			d, err := code.ReadDraft(t.Context(), blob.Finder{}, unitRoot)
			if err != nil {
				t.Fatal(err)
			}
			patched, err := d.Patch(unitQueue, *c.change, code.Bystanders{})
			if err != nil {
				if !strings.Contains(err.Error(), c.want) {
					t.Errorf("got the error %v", err)
				}
				return
			}
			if files := patched.Revised(); len(files) != 1 || files[0].Path != "terragrunt.hcl" || !strings.Contains(string(files[0].New), c.want) {
				t.Errorf("got %s", files)
			}
		})
	}
}

func TestUnitsThatAreAlikeShareNothingToPatch(t *testing.T) {
	const unit = localSource + `inputs = { delay = 2 }`
	writeUnit(t, unit, map[string]string{"live/twin/terragrunt.hcl": unit})
	var drafts []*code.Draft
	for _, folder := range []string{"code/live/app", "code/live/twin", "code/live/app"} {
		d, err := code.ReadDraft(t.Context(), blob.Finder{}, code.Root{Folder: folder})
		if err != nil {
			t.Fatal(err)
		}
		drafts = append(drafts, d)
	}
	if twin, itself := drafts[0].Shares(drafts[1]), drafts[0].Shares(drafts[2]); twin || !itself {
		t.Errorf("it shares with its twin: %t; with another workspace of its own: %t", twin, itself)
	}
}

func TestASourceAndAVersionMayBeComputed(t *testing.T) {
	writeCode(t, map[string]string{
		"main.tf": `
variable "pin" { default = "~> 1.0" }
variable "unset" {}
locals { versions = { vpc = "1.2.3" } }
module "local" {
  source  = "acme/vpc/aws"
  version = local.versions.vpc
}
module "unset" {
  source  = "acme/vpc/aws"
  version = var.unset
}
module "outer" {
  source = "./${"outer"}"
  ref    = "v${var.pin}"
}`,
		"outer/main.tf": "variable \"ref\" {}\nmodule \"inner\" { source = \"github.com/acme/vpc?ref=${var.ref}\" }",
	})
	c, err := code.Read(t.Context(), blob.Finder{}, code.Root{Folder: "code", Variables: map[string]string{"pin": `"2.0.0"`}})
	want := map[string]code.Call{
		"local": {Source: "acme/vpc/aws", Version: "1.2.3"}, "unset": {Source: "acme/vpc/aws"},
		"outer": {Source: "./outer"}, "outer.inner": {Source: "github.com/acme/vpc?ref=v2.0.0"},
	}
	if err != nil || !maps.Equal(c.Calls, want) {
		t.Errorf("got %+v, %v", c, err)
	}
}
