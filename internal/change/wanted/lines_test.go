package wanted_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/driftledger/driftledger/internal/adapter/blob"
	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/wanted"
	"github.com/driftledger/driftledger/internal/terraform/code"
)

var functions = map[string]string{
	"main.tf": `variable "functions" {}
variable "timeout" { default = 3 }
locals {
  tags = {
    team = "shop"
  }
  loop = local.loop
}
module "function" {
  source   = "./function"
  for_each = var.functions
  memory   = try(each.value.memory, 128)
  timeout  = lookup(each.value, "timeout", var.timeout)
  handler  = local.loop
  tags = merge(local.tags, {
    name = each.key
  })
}
`,
	"terraform.tfvars": `functions = {
  resize = {
    memory = 256
  }
  thumbs = { timeout = 9 }
}
`,
	"function/main.tf": `resource "aws_lambda_function" "this" {
  memory_size = var.memory
  timeout     = var.timeout
  runtime     = var.runtime
  handler     = var.handler
  tags        = var.tags
  tracing_config {
    mode = "Active"
  }
}
variable "memory" {}
variable "timeout" {}
variable "handler" {}
variable "tags" {}
variable "runtime" { default = "python3.13" }
`,
}

func TestLinesLeadToWhereAValueIsWritten(t *testing.T) {
	dir := t.TempDir()
	for name, text := range functions {
		name = filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o750), os.WriteFile(name, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	c, err := code.Read(t.Context(), blob.Finder{}, code.Root{Folder: dir})
	if err != nil {
		t.Fatal(err)
	}
	const resize, thumbs = `module.function["resize"].aws_lambda_function.this`, `module.function["thumbs"].aws_lambda_function.this`
	claims := []ownership.Claim{{Address: resize, Type: "aws_lambda_function"}, {Address: thumbs, Type: "aws_lambda_function"}}
	wanted.AddCode(claims, c, c.Evaluate(code.Inputs{}))
	lines := wanted.Lines(claims, c, code.Inputs{})

	for _, want := range []struct{ address, argument, key, line string }{
		{resize, "memory_size", "", "terraform.tfvars:3"},
		{thumbs, "memory_size", "", "main.tf:12"},
		{resize, "timeout", "", "main.tf:2"},
		{thumbs, "timeout", "", "terraform.tfvars:5"},
		{resize, "tags", "team", "main.tf:5"},
		{resize, "tags", "name", "main.tf:16"},
		{resize, "tags", "added", "main.tf:15"},
		{resize, "runtime", "", "main.tf:9"},
		{resize, "tracing_config.mode", "", "function/main.tf:8"},
		{resize, "description", "", "function/main.tf:1"},
	} {
		if got := lines.Of(want.address, want.argument, want.key); got != want.line {
			t.Errorf("got %s, want %+v", got, want)
		}
	}
}
