//go:build integration

// Package tools holds driftledger against the real OpenTofu and Terragrunt.
package tools

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/driftledger/driftledger/internal/cli"
	"github.com/driftledger/driftledger/internal/testkit/applied"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

// A workplace is a working folder from which the tools and the CLI reach only a stand-in.
type workplace struct {
	t         *testing.T
	cloud     *standin.Cloud
	dir, home string
	env       map[string]string // of the CLI
}

// newWorkplace fills a new working folder from a file in testdata.
func newWorkplace(t *testing.T, archive string) *workplace {
	t.Helper()
	w := &workplace{t: t, cloud: standin.Moto(t), dir: t.TempDir(), home: t.TempDir(), env: map[string]string{}}
	files, err := txtar.ParseFile(filepath.Join("testdata", archive))
	w.check(err)
	t.Chdir(w.dir)
	for _, file := range files.Files {
		w.write(file.Name, string(file.Data))
	}
	provider, err := applied.Provider()
	w.check(err)
	w.check(applied.UseProvider(w.home, provider))
	return w
}

func (w *workplace) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *workplace) write(name, text string) {
	w.t.Helper()
	w.check(os.MkdirAll(filepath.Dir(name), 0o700))
	w.check(os.WriteFile(name, []byte(text), 0o600))
}

func (w *workplace) read(name string) string {
	w.t.Helper()
	text, err := os.ReadFile(name)
	w.check(err)
	return string(text)
}

// tool runs a program in a folder, with more variables, and gives its output.
func (w *workplace) tool(dir string, env []string, program string, args ...string) string {
	w.t.Helper()
	var complaints bytes.Buffer
	command := exec.CommandContext(w.t.Context(), program, args...)
	command.Dir, command.Stderr = dir, &complaints
	command.Env = append(append(applied.Env(w.cloud, w.home), "TF_INPUT=0", "TG_TF_PATH=tofu", "TG_NO_COLOR=true"), env...)
	output, err := command.Output()
	if err != nil {
		w.t.Fatalf("%s %s: %v\n%s%s", program, args, err, output, &complaints)
	}
	return string(output)
}

// terragrunt runs OpenTofu in a unit. The provider is run where it is, so there is nothing to initialise.
func (w *workplace) terragrunt(unit string, args ...string) string {
	w.t.Helper()
	return w.tool(unit, nil, "terragrunt", append([]string{"run", "--no-auto-init", "--tf-forward-stdout", "--"}, args...)...)
}

// driftledger runs the CLI, and gives all that it printed.
func (w *workplace) driftledger(wantStatus int, args ...string) (stdout, stderr string) {
	w.t.Helper()
	var out, complaints strings.Builder
	status := cli.Run(w.t.Context(), args, cli.Env{
		Stdout: &out, Stderr: &complaints, Now: time.Now, Getenv: func(name string) string { return w.env[name] },
		AWS: func(context.Context) (aws.Config, error) { return w.cloud.Config(), nil },
	})
	if status != wantStatus {
		w.t.Fatalf("driftledger %s: got the status %d, want %d\n%s%s", args, status, wantStatus, &out, &complaints)
	}
	return out.String(), complaints.String()
}
