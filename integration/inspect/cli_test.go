//go:build integration

package inspect_test

import (
	"bytes"
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/driftledger/driftledger/internal/inspect"
	"github.com/driftledger/driftledger/internal/testkit/applied"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

// planted starts every secret in the estate and its edits.
const planted = "PLANTED"

// results holds the lines of one inspection by address.
type results map[string]inspect.Result

func (r results) unchecked() (addresses []string) {
	for address, result := range r {
		if result.Failed {
			addresses = append(addresses, address)
		}
	}
	slices.Sort(addresses)
	return addresses
}

// inspection is one run of `driftledger inspect`. Every run must only read, keep secrets out, and leave nothing behind.
type inspection struct {
	*exec.Cmd
	temporary, providerIDs string
}

func (e *estate) inspection(t *testing.T, layer standin.Layer, args ...string) *inspection {
	t.Helper()
	// A socket's path must be short, and those of t.TempDir are not.
	temporary, err := os.MkdirTemp("", "")
	check(t, err)
	t.Cleanup(func() { check(t, os.RemoveAll(temporary)) })
	i := &inspection{temporary: temporary, providerIDs: filepath.Join(t.TempDir(), "ids")}
	i.Cmd = e.driftledger(t, append([]string{"inspect", "--name", "ferries", "--format", "jsonl", "--rate", "1000"}, args...)...)
	cloud := e.cloud.Through(t, standin.Chain(onlyReads(t), layer))
	i.Env = append(applied.Env(cloud, e.home), "TMPDIR="+temporary, "PROVIDER_IDS="+i.providerIDs)
	return i
}

func (e *estate) driftledger(t *testing.T, args ...string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), filepath.Join(e.home, "driftledger"), args...)
	command.Dir, command.Env = e.home, applied.Env(e.cloud, e.home)
	return command
}

func (i *inspection) results(t *testing.T) results {
	t.Helper()
	output, err := i.Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed && !bytes.Contains(exit.Stderr, []byte("no read could start")) {
		t.Fatalf("%s: %v\n%s", i.Cmd, err, exit.Stderr)
	}
	if len(output) == 0 {
		t.Fatalf("%s gave no result: %v", i.Cmd, err)
	}
	i.checkNothingIsLeft(t)
	found := results{}
	for line := range strings.Lines(string(output)) {
		var result inspect.Result
		check(t, json.Unmarshal([]byte(line), &result))
		found[result.Address] = result
		if strings.Contains(line, planted) {
			t.Errorf("a secret is shown: %s", line)
		}
	}
	return found
}

// providers lists the ids of the provider's processes, in the order of their starts.
func (i *inspection) providers() (ids []int) {
	noted, _ := os.ReadFile(i.providerIDs) // which is missing until one starts
	for field := range strings.FieldsSeq(string(noted)) {
		if id, err := strconv.Atoi(field); err == nil {
			ids = append(ids, id)
		}
	}
	return ids
}

func (i *inspection) checkNothingIsLeft(t *testing.T) {
	t.Helper()
	for _, id := range i.providers() {
		if syscall.Kill(id, 0) == nil {
			t.Errorf("the provider's process %d is left", id)
		}
	}
	if left, err := os.ReadDir(i.temporary); err != nil || len(left) > 0 {
		t.Errorf("temporary files are left: %v, %v", left, err)
	}
}

func unhindered(call standin.Call, send standin.Send) standin.Reply { return send(call) }

var (
	readOperation   = regexp.MustCompile(`^(Describe|Get|List)`)
	secretOperation = regexp.MustCompile(`^(GetSecretValue|GetParameters?|GetObject|GetItem|GetPasswordData)$`)
)

func onlyReads(t *testing.T) standin.Layer {
	return func(call standin.Call, send standin.Send) standin.Reply {
		operation, method := operationOf(call), call.Request.Method
		reads := method == http.MethodGet || method == http.MethodHead || readOperation.MatchString(operation)
		if !reads || secretOperation.MatchString(operation) {
			t.Errorf("%s %s was called", call.Service, operation)
		}
		return send(call)
	}
}

// operationOf gives a call's name, or in a REST protocol its method and path.
func operationOf(call standin.Call) string {
	form, _ := url.ParseQuery(string(call.Body)) // most bodies are no form
	return cmp.Or(call.Operation, form.Get("Action"), call.Request.Method+" "+call.Request.URL.RequestURI())
}
