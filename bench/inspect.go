package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/driftledger/driftledger/internal/testkit/applied"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

const (
	fullInspected = 200
	// inspectedCode makes a number of each of inspectedTypes types.
	inspectedTypes = 4
	inspectedCode  = `
provider "aws" {
  region                  = "us-east-1"
  skip_metadata_api_check = true
  default_tags {
    tags = { team = "bench" }
  }
}
locals {
  each = %d
}
resource "aws_cloudwatch_log_group" "this" {
  count             = local.each
  name              = "group-${count.index}"
  retention_in_days = 30
}
resource "aws_iam_role" "this" {
  count = local.each
  name  = "role-${count.index}"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }]
  })
}
resource "aws_ecr_repository" "this" {
  count = local.each
  name  = "repository-${count.index}"
  image_scanning_configuration {
    scan_on_push = true
  }
}
resource "aws_security_group" "this" {
  count = local.each
  name  = "group-${count.index}"
  ingress {
    protocol    = "tcp"
    from_port   = 443
    to_port     = 443
    cidr_blocks = ["10.0.0.0/8"]
  }
}
`
	inspectedConfig = `states: [{name: app, source: terraform.tfstate, code: ., account: "123456789012", region: us-east-1}]`
)

// appliedState is a folder whose code has been applied to moto. It is also the home of the programs that run there.
type appliedState struct {
	cloud              *standin.Cloud
	dir, cli, provider string
}

// inspectBesidePlan counts processor time, that of the provider included. It runs each program once: a plan takes long.
func inspectBesidePlan(ctx context.Context, b *bench) (rows []row, err error) {
	cloud, stop, err := serveMoto()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, stop()) }()
	each := b.size(fullInspected / inspectedTypes)
	s, err := b.applyState(ctx, cloud, each)
	if err != nil {
		return nil, err
	}

	const one = "aws_iam_role.this[0]"
	all := each * inspectedTypes
	planOne, planOneErr := s.plan(ctx, "-target", one)
	first, firstErr := s.inspect(ctx, 1, one)
	later, laterErr := s.inspect(ctx, 1, one)
	planAll, planAllErr := s.plan(ctx)
	whole, wholeErr := s.inspect(ctx, all)
	if err := errors.Join(planOneErr, firstErr, laterErr, planAllErr, wholeErr); err != nil {
		return nil, err
	}
	beside := func(work string, inspect, plan time.Duration, bound float64) row {
		share := inspect.Seconds() / plan.Seconds()
		r := row{work: work, baseline: fmt.Sprintf("a plan, %.1f CPU s", plan.Seconds()), measured: fmt.Sprintf("%.2f CPU s, %.2f×", inspect.Seconds(), share)}
		if bound > 0 {
			r.must = atMost(share, bound, "%.1f×")
		}
		return r
	}
	return []row{
		beside("inspect one resource, with a provider for the first time", first, planOne, 0),
		beside("inspect one resource", later, planOne, 0.1),
		beside(fmt.Sprintf("inspect a state of %d", all), whole, planAll, 1),
	}, nil
}

func serveMoto() (_ *standin.Cloud, stop func() error, _ error) {
	address, err := standin.FreeAddress()
	if err != nil {
		return nil, nil, err
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, nil, err
	}
	cloud := &standin.Cloud{URL: "http://" + address}
	stop, err = standin.Serve(address, cloud.Env(), nil, "moto_server", "--host", host, "--port", port)
	return cloud, stop, err
}

func (b *bench) applyState(ctx context.Context, cloud *standin.Cloud, each int) (appliedState, error) {
	cli, cliErr := b.build(ctx, "cmd/driftledger")
	provider, providerErr := applied.Provider()
	s := appliedState{cloud, filepath.Join(b.dir, "inspected"), cli, provider}
	err := errors.Join(cliErr, providerErr, os.Mkdir(s.dir, 0o700), applied.UseProvider(s.dir, provider),
		os.WriteFile(filepath.Join(s.dir, "main.tf"), fmt.Appendf(nil, inspectedCode, each), 0o600),
		os.WriteFile(filepath.Join(s.dir, "driftledger.yaml"), []byte(inspectedConfig), 0o600))
	if err != nil {
		return s, err
	}
	_, err = timed(applied.Terraform(ctx, cloud, s.dir, s.dir, "apply", "-auto-approve"))
	return s, err
}

// plan gives the processor time that it takes to have a plan's JSON.
func (s appliedState) plan(ctx context.Context, flags ...string) (time.Duration, error) {
	planning, err := timed(applied.Terraform(ctx, s.cloud, s.dir, s.dir, append([]string{"plan", "-out", "tfplan"}, flags...)...))
	if err != nil {
		return 0, err
	}
	showing, err := timed(applied.Terraform(ctx, s.cloud, s.dir, s.dir, "show", "-json", "tfplan"))
	return planning.cpu + showing.cpu, err
}

// inspect gives the processor time that it takes to find a number of instances the same.
func (s appliedState) inspect(ctx context.Context, want int, addresses ...string) (time.Duration, error) {
	var lines bytes.Buffer
	cmd := exec.CommandContext(ctx, s.cli, append([]string{"inspect", "--name", "app", "--provider", s.provider, "--format", "jsonl"}, addresses...)...)
	cmd.Dir, cmd.Env, cmd.Stdout = s.dir, applied.Env(s.cloud, s.dir), &lines
	used, err := timed(cmd)
	if same := bytes.Count(lines.Bytes(), []byte(`"result":"same"`)); err == nil && same != want {
		err = fmt.Errorf("inspect found %d of %d instances the same", same, want)
	}
	return used.cpu, err
}
