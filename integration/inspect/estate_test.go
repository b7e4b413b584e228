//go:build integration

package inspect_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/testkit/applied"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

const configuration = `states: [{name: ferries, source: code/terraform.tfstate, code: code, account: "123456789012", region: us-east-1}]`

// estate is testdata/estate, applied to moto.
type estate struct {
	cloud *standin.Cloud
	// home holds the CLI with its configuration and ledger, and the folder code.
	home, code string
	// instances holds each one's attributes by its address, as the apply left them.
	instances map[string]gjson.Result
}

func applyEstate(t *testing.T) *estate {
	t.Helper()
	e := &estate{cloud: standin.Moto(t), home: t.TempDir(), instances: map[string]gjson.Result{}}
	e.code = filepath.Join(e.home, "code")
	run(t, exec.CommandContext(t.Context(), "go", "build", "-o", e.home, "../../cmd/driftledger"))
	write(t, filepath.Join(e.home, "driftledger.yaml"), configuration)
	check(t, os.CopyFS(e.code, os.DirFS("testdata/estate")))
	var function bytes.Buffer
	archive := zip.NewWriter(&function)
	_, err := archive.Create("fares.py")
	check(t, errors.Join(err, archive.Close()))
	write(t, filepath.Join(e.code, "fares.zip"), function.String())
	e.installProvider(t)

	e.terraform(t, "apply", "-auto-approve", "-parallelism=64")
	for _, block := range gjson.Get(read(t, filepath.Join(e.code, "terraform.tfstate")), "resources").Array() {
		for _, instance := range block.Get("instances").Array() {
			address := block.Get("type").Str + "." + block.Get("name").Str
			if key := instance.Get("index_key"); key.Exists() {
				address += "[" + key.Raw + "]"
			}
			e.instances[address] = instance.Get("attributes")
		}
	}
	return e
}

// installProvider links a folder into the code, as terraform init does from a cache. The provider in it notes its process id.
func (e *estate) installProvider(t *testing.T) {
	t.Helper()
	provider, err := applied.Provider()
	check(t, err)
	check(t, applied.UseProvider(e.home, provider))
	cache, version := t.TempDir(), filepath.Base(filepath.Dir(filepath.Dir(provider)))
	script := "#!/bin/sh\necho $$ >>\"$PROVIDER_IDS\"\nexec '" + provider + "'\n"
	check(t, os.WriteFile(filepath.Join(cache, filepath.Base(provider)), []byte(script), 0o700))
	installed := filepath.Join(e.code, ".terraform/providers/registry.terraform.io/hashicorp/aws", version)
	check(t, os.MkdirAll(installed, 0o700))
	check(t, os.Symlink(cache, filepath.Join(installed, runtime.GOOS+"_"+runtime.GOARCH)))
}

func (e *estate) terraform(t *testing.T, args ...string) string {
	t.Helper()
	return run(t, applied.Terraform(t.Context(), e.cloud, e.home, e.code, args...))
}

// reference is how an edit names an attribute of an instance: ${aws_subnet.zone['a'] id}.
var reference = regexp.MustCompile(`\$\{(\S+) (\w+)\}`)

// edit makes API calls, given as in testdata/edits.jsonl, with the Python and boto3 that moto runs on.
func (e *estate) edit(t *testing.T, calls string) {
	t.Helper()
	moto, err := exec.LookPath("moto_server")
	check(t, err)
	moto, err = filepath.EvalSymlinks(moto)
	check(t, err)
	command := exec.CommandContext(t.Context(), filepath.Join(filepath.Dir(moto), "python3"), "testdata/edit.py")
	command.Env = append(applied.Env(e.cloud, os.Getenv("HOME")), "AWS_DEFAULT_REGION="+standin.Region)
	command.Stdin = strings.NewReader(reference.ReplaceAllStringFunc(calls, func(found string) string {
		parts := reference.FindStringSubmatch(found)
		return e.instances[strings.ReplaceAll(parts[1], "'", `"`)].Get(parts[2]).Str
	}))
	run(t, command)
}

func typeOf(address string) string {
	typ, _, _ := strings.Cut(address, ".")
	return typ
}

func run(t *testing.T, command *exec.Cmd) string {
	t.Helper()
	var complaints bytes.Buffer
	command.Stderr = &complaints
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, &complaints)
	}
	return string(output)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	check(t, err)
	return string(content)
}

func write(t *testing.T, path, content string) {
	t.Helper()
	check(t, os.WriteFile(path, []byte(content), 0o600))
}
