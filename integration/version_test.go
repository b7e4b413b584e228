//go:build integration

package integration

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/testkit/applied"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

// A version is a source tree of driftledger, and the folder of its programs, built for this machine.
type version struct{ source, binaries string }

// releasedVersion builds the functions and the CLI of a commit in this repository's history.
func releasedVersion(t *testing.T, commit string) version {
	t.Helper()
	if err := exec.CommandContext(t.Context(), "git", "cat-file", "-e", commit).Run(); err != nil {
		t.Fatalf("the released commit %s is not in this checkout (%v): use a clone, and if it is shallow run git fetch --unshallow", commit, err)
	}
	v, archive := version{t.TempDir(), t.TempDir()}, filepath.Join(t.TempDir(), "source.tar")
	output(t, exec.CommandContext(t.Context(), "git", "-C", "..", "archive", "--output", archive, commit))
	output(t, exec.CommandContext(t.Context(), "tar", "-xf", archive, "-C", v.source))
	output(t, exec.CommandContext(t.Context(), "go", "build", "-C", v.source, "-buildvcs=false", "-tags", "lambda.norpc",
		"-o", v.binaries, "./functions/...", "./cmd/driftledger"))
	return v
}

func output(t *testing.T, command *exec.Cmd) []byte {
	t.Helper()
	var complaints bytes.Buffer
	command.Stderr = &complaints
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", command, err, out, &complaints)
	}
	return out
}

// command runs the version's CLI on the deployment's ledger.
func (v version) command(t *testing.T, cloud *standin.Cloud, args ...string) outcome {
	t.Helper()
	var out, complaints strings.Builder
	command := exec.CommandContext(t.Context(), filepath.Join(v.binaries, "driftledger"), args...)
	command.Args = append(command.Args, "--table", self.Name, "--config", self.Configuration())
	command.Env, command.Stdout, command.Stderr = cloud.Env(), &out, &complaints
	err := command.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		check(t, err)
	}
	return outcome{command.ProcessState.ExitCode(), out.String(), complaints.String()}
}

// A rootModule is an operator's Terraform folder, which keeps its state from one version of the module to the next.
type rootModule struct {
	t     *testing.T
	cloud *standin.Cloud
	dir   string
}

func newRootModule(t *testing.T, cloud *standin.Cloud, config []byte) rootModule {
	t.Helper()
	m := rootModule{t, cloud, t.TempDir()}
	provider, err := applied.Provider()
	check(t, err)
	check(t, applied.UseProvider(m.dir, provider))
	m.write("main.tf", readFile(t, "testdata", "upgrade", "main.tf"))
	m.write("driftledger.yaml", config)
	return m
}

func (m rootModule) write(name string, data []byte) {
	m.t.Helper()
	path := filepath.Join(m.dir, name)
	check(m.t, os.MkdirAll(filepath.Dir(path), 0o750))
	check(m.t, os.WriteFile(path, data, 0o600))
}

// holdsData lists the types of resource that an upgrade may not destroy.
var holdsData = []string{"aws_dynamodb_table", "aws_sqs_queue", "aws_s3_bucket", "aws_kms_key", "aws_secretsmanager_secret", "aws_cloudwatch_log_group"}

// apply deploys a version.
func (m rootModule) apply(v version) *hub {
	t := m.t
	t.Helper()
	m.copyModule(v)
	m.writeZips(v)
	m.terraform("get")
	// The provider waits 25 seconds on each queue and each queue's policy: let it wait on all at once.
	log := m.terraform("apply", "-json", "-auto-approve", "-parallelism=64")
	for _, change := range gjson.GetBytes(log, `..#(type=="planned_change")#.change`).Array() {
		action := change.Get("action").Str
		if (action == "delete" || action == "replace") && slices.Contains(holdsData, change.Get("resource.resource_type").Str) {
			t.Errorf("the apply chose to %s %s", action, change.Get("resource.addr").Str)
		}
	}
	t.Log(gjson.GetBytes(log, `..#(type=="change_summary")#.\@message|@reverse|0`).Str)
	return &hub{cloud: m.cloud, state: applied.Read(m.terraform("show", "-json")), binaries: v.binaries}
}

func (m rootModule) terraform(args ...string) []byte {
	m.t.Helper()
	return output(m.t, applied.Terraform(m.t.Context(), m.cloud, m.dir, m.dir, args...))
}

func (m rootModule) copyModule(v version) {
	m.t.Helper()
	check(m.t, os.RemoveAll(filepath.Join(m.dir, "infra")))
	copyInfra(m.t, v.source, m.write)
	m.write("infra/moto_override.tf", readFile(m.t, "testdata", "moto_override.tf"))
	m.write("infra/stream_override.tf", readFile(m.t, "testdata", "upgrade", "stream_override.tf"))
}

// copyInfra writes each file of a source tree's infra/.
func copyInfra(t *testing.T, source string, write func(name string, data []byte)) {
	t.Helper()
	check(t, fs.WalkDir(os.DirFS(source), "infra", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && strings.HasPrefix(entry.Name(), "."): // what an init left
			return fs.SkipDir
		case !entry.IsDir():
			write(name, readFile(t, source, name))
		}
		return nil
	}))
}

// writeZips gives each function a zip that differs by version. moto only stores them: the binaries run under the emulator.
func (m rootModule) writeZips(v version) {
	m.t.Helper()
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	bootstrap, err := archive.Create("bootstrap")
	check(m.t, err)
	_, err = bootstrap.Write([]byte(v.source))
	check(m.t, errors.Join(err, archive.Close()))
	functions, err := os.ReadDir(filepath.Join(v.source, "functions"))
	check(m.t, err)
	for _, function := range functions {
		m.write("dist/"+function.Name()+".zip", file.Bytes())
	}
}
