package code_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/driftledger/driftledger/internal/adapter/blob"
	"github.com/driftledger/driftledger/internal/terraform/code"
)

// writeCode fills a folder named code, in a new working folder.
func writeCode(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		name = filepath.Join("code", name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

func read(t *testing.T, files map[string]string) (*code.Code, error) {
	t.Helper()
	writeCode(t, files)
	return code.Read(t.Context(), blob.Finder{}, code.Root{Folder: "code/"})
}

func TestRead(t *testing.T) {
	c, err := read(t, map[string]string{
		"main.tf": "\uFEFF" + strings.ReplaceAll(`
resource "aws_a" "plain" {
  count = 2
  name  = var.name
  gone  = null
  ingress {}
  dynamic "egress" {}
  lifecycle { ignore_changes = [tags.Name, tags["a.b"], scaling_config[0].desired_size, "ami"] }
}
resource "aws_a" "over" {
  a = 1
  lifecycle { ignore_changes = [a] }
}
module "app" { source = "../shared/app" }
module "vpc" {
  source  = "acme/vpc/aws"
  version = "~> 4.0"
}
module "absent" { source = "acme/db/aws" }
`, "\n", "\r\n"),
		"a_override.tf": "resource \"aws_a\" \"over\" {\n b = 1\n lifecycle { ignore_changes = all }\n}\nmodule \"vpc\" { version = \"~> 5.0\" }",
		"more.tf.json":  `{"resource":{"aws_a":{"json":{"//":"note","x":1,"y":null,"dynamic":{"rule":{}},"lifecycle":{"ignore_changes":["tags[\"k\"]"]}}}}}`,
		"twin.tf":       "not read {",
		"twin.tofu":     `resource "aws_a" "tofu" {}`,
		".#main.tf":     "not read {",
		"modules.json": `{"Modules":[{"Key":"","Dir":"."},{"Key":"vpc","Version":"5.1.0","Dir":".terraform\\modules\\vpc"},
			{"Key":"absent","Dir":".terraform/modules/absent"},{"Key":"absent.sub","Source":"acme/sub/aws","Version":"1.0.0","Dir":"nowhere"}]}`,
		".terraform/modules/vpc/main.tf": `resource "aws_a" "this" { cidr = 1 }`,
		"../shared/app/main.tf":          `module "inner" { source = "./inner" }`,
		"../shared/app/inner/main.tf":    `resource "aws_a" "deep" { z = 1 }`,
	})
	if err != nil {
		t.Fatal(err)
	}
	for address, want := range map[string]string{
		"aws_a.plain[1]": "tags[Name] tags[a.b] scaling_config.desired_size ami",
		"aws_a.over":     "*",
		"aws_a.json":     "tags[k]",

		"aws_a.tofu (deposed object 5c1e7a90)":           "",
		"module.vpc.aws_a.this":                          "",
		`module.app["a.\"]"].module.inner[0].aws_a.deep`: "",
		"module.absent.aws_a.this":                       "unknown",
		"aws_a.removed":                                  "unknown",
	} {
		got := "unknown"
		if r, ok := c.Resource(address); ok {
			got = strings.Join(r.Ignores, " ")
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", address, got, want)
		}
	}
	want := map[string]code.Call{
		"app": {Source: "../shared/app"}, "app.inner": {Source: "./inner"},
		"vpc":    {Source: "acme/vpc/aws", Version: "~> 5.0", Installed: "5.1.0"},
		"absent": {Source: "acme/db/aws"}, "absent.sub": {Source: "acme/sub/aws", Installed: "1.0.0"},
	}
	if diff := cmp.Diff(want, c.Calls); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestManifestAlone(t *testing.T) {
	code, err := read(t, map[string]string{".terraform/modules/modules.json": `{"Modules":[{"Key":"vpc","Source":"acme/vpc/aws","Version":"5.1.0"}]}`})
	if err != nil || code.Calls["vpc"].Installed != "5.1.0" {
		t.Errorf("got %+v, %v", code, err)
	}
}

func TestMistakes(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"code is not a folder with .tf files": nil,
		"main.tf:2: invalid expression":       {"main.tf": "resource \"a\" \"b\" {\n x =\n}"},
		"main.tf.json:1: ":                    {"main.tf.json": "{"},
		"main.tf:3: invalid expression":       {"main.tf": "resource \"a\" \"b\" {\nlifecycle {\nignore_changes = var.x\n}\n}"},
		"modules.json is not as terraform":    {"modules.json": "["},
		"leads back to code":                  {"main.tf": `module "a" { source = "./" }`},
		"large.tf is over the limit of 8 MiB": {"large.tf": strings.Repeat(" ", code.MaxFileSize+1)},
	} {
		if _, err := read(t, files); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
