package code_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/driftledger/driftledger/internal/adapter/blob"
	"github.com/driftledger/driftledger/internal/terraform/code"
	"github.com/driftledger/driftledger/internal/terraform/state"
)

func mustRead(t *testing.T, files map[string]string) *code.Code {
	t.Helper()
	code, err := read(t, files)
	if err != nil {
		t.Fatal(err)
	}
	return code
}

func TestExpressions(t *testing.T) {
	const declarations = `
variable "unset" {}
variable "file" { default = "default" }
variable "typed" {
  type    = map(object({ n = optional(string, 1) }))
  default = { a = {} }
}
variable "key" {
  default   = "k"
  sensitive = true
}
locals { loop = local.loop }
resource "aws_b" "b" { name = "code" }
data "aws_c" "c" {}
moved {
  from = aws_b.old
  to   = aws_b.b
}
`
	state := &state.State{
		Instances: []state.Instance{{Address: "aws_b.old", Type: "aws_b", Values: `{"id":"i","name":"state","p":"x"}`, Sensitive: []string{"p"}}},
		Others:    []state.Instance{{Address: "data.aws_c.c", Type: "aws_c", Values: `{"json":"j"}`}},
	}
	for expr, want := range map[string]string{
		`null`:                      `{} [] []`,
		`[var.file, var.typed.a.n]`: `{"x":["auto","1"]} [] []`,
		`{ a = var.unset, b = 1, c = local.loop }`:      `{"x":{"a":null,"b":1,"c":null}} [x.a x.c] []`,
		`{ a = upper(var.key) }`:                        `{"x":{"a":"K"}} [] [x.a]`,
		`[aws_b.b.id, aws_b.b.name, data.aws_c.c.json]`: `{"x":["i","code","j"]} [] []`,
		`aws_b.b.p`:         `{"x":"x"} [] [x]`,
		`try(file("a"), 1)`: `{"x":null} [x] []`,
		`try(var.typed.z, coalesce("", null, "c"))`: `{"x":"c"} [] []`,
		`true ? 1 : "a"`:                               `{"x":"1"} [] []`,
		`cidrsubnets("10.1.0.0/16", 8, 4)`:             `{"x":["10.1.0.0/24","10.1.16.0/20"]} [] []`,
		`setproduct(range(999), range(999), range(9))`: `{"x":null} [x] []`,

		`[for a in range(999) : [for b in range(999) : [for c in range(999) : a + b + c]]]`: `{"x":null} [x] []`,
	} {
		source := mustRead(t, map[string]string{
			"main.tf":          declarations + `resource "aws_a" "a" { x = ` + expr + " }",
			"terraform.tfvars": `file = "first"`, "a.auto.tfvars.json": "\uFEFF" + `{"file": "auto"}`,
		})
		in := source.Evaluate(code.Inputs{State: state}).Instances["aws_a.a"]
		if got := fmt.Sprint(in.Values, " ", in.Unknown, in.Secret); got != want {
			t.Errorf("%s: got %s, want %s", expr, got, want)
		}
	}
}

func TestFiles(t *testing.T) {
	aliases := "a0: &a0 [x, x]\n"
	for i := 1; i < 60; i++ {
		aliases += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	files := map[string]string{
		"main.tf": `module "m" { source = "./m" }`, "../outside.txt": "private",
		"m/a.yaml": "size: 3\nnext: m/b.txt", "m/b.txt": "b", "aliases.yaml": aliases,
		"list.tftpl": "%{ for n in names }${upper(n)};%{ endfor }", "self.tftpl": `${templatefile("self.tftpl", {})}`,
	}
	const unknown = `{"x":null} [x] []`
	for expr, want := range map[string]string{
		`yamldecode(file("${path.module}/a.yaml")).size`:     `{"x":3} [] []`,
		`file(yamldecode(file("m/a.yaml")).next)`:            `{"x":"b"} [] []`,
		`yamlencode({ a = 1 })`:                              `{"x":"\"a\": 1\n"} [] []`,
		`templatefile("list.tftpl", { names = ["a", "b"] })`: `{"x":"A;B;"} [] []`,
		`templatefile("list.tftpl", { names = [var.key] })`:  `{"x":"K;"} [] [x]`,
		`templatefile("list.tftpl", {})`:                     unknown,
		`templatefile("self.tftpl", {})`:                     unknown,
		`yamldecode(file("aliases.yaml"))`:                   unknown,
		`file("../outside.txt")`:                             unknown,
		`file("absent.txt")`:                                 unknown,
	} {
		files["m/main.tf"] = "variable \"key\" {\n default = \"k\"\n sensitive = true\n}\n" + `resource "aws_a" "a" { x = ` + expr + " }"
		in := mustRead(t, files).Evaluate(code.Inputs{}).Instances["module.m.aws_a.a"]
		if got := fmt.Sprint(in.Values, " ", in.Unknown, in.Secret); got != want {
			t.Errorf("%s: got %s, want %s", expr, got, want)
		}
	}
}

func TestModulesAndProviders(t *testing.T) {
	c := mustRead(t, map[string]string{"main.tf": `
provider "aws" {
  alias = "b"
  default_tags { tags = { team = "t", Name = "default" } }
  ignore_tags { keys = [var.unset] }
}
module "m" {
  source    = "./m"
  for_each  = toset(["k"])
  name      = each.key
  providers = { aws = aws.b }
}
resource "aws_a" "unknown" { count = var.unset }
resource "aws_a" "huge" { count = 1e9 }
moved {
  from = module.old
  to   = module.m["k"]
}`, "m/main.tf": `
variable "name" {}
resource "aws_lambda_function" "f" {
  count = 1
  tags  = { Name = var.name }
  dynamic "environment" {
    for_each = [count.index]
    iterator = e
    content { variables = { N = "n${e.value}" } }
  }
  dynamic "vpc_config" {
    for_each = []
    content {}
  }
  lifecycle { ignore_changes = [environment[0].variables.N] }
}`})
	const address = `module.m["k"].aws_lambda_function.f[0]`
	want := code.Evaluation{Unexpanded: []string{"aws_a.huge", "aws_a.unknown"}, Instances: map[string]code.Instance{address: {
		Type:    "aws_lambda_function",
		Values:  `{"environment":[{"variables":{"N":"n0"}}],"tags":{"Name":"k"},"tags_all":{"Name":"k","team":"t"}}`,
		Ignores: []string{"environment.variables[N]"}, Nulls: []string{"vpc_config"}, DefaultTags: []string{"team"},
		IgnoredTagPrefixes: []string{""}, IgnoredTagsUnknown: true,
		Provider: code.Provider{DefaultTags: map[string]string{"Name": "default", "team": "t"}},
	}}}
	if diff := cmp.Diff(want, c.Evaluate(code.Inputs{})); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if got := c.Destination("module.old.aws_lambda_function.f"); got != address {
		t.Errorf("moved to %s, want %s", got, address)
	}
}

func TestAMalformedVariableFileIsNotQuoted(t *testing.T) {
	mustRead(t, map[string]string{"main.tf": "", "a.tfvars.json": "{\n\"key\": hunter2}"})
	_, err := code.Read(t.Context(), blob.Finder{}, code.Root{Folder: "code", VarFiles: []string{"a.tfvars.json"}})
	if err == nil || !strings.Contains(err.Error(), "a.tfvars.json:2") || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}
