// Package lambdatest plays Lambda's part: it runs the real binaries under AWS's emulator, and
// moves batches to them from queues and streams, as event source mappings do.
package lambdatest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/driftledger/driftledger/internal/testkit/standin"
)

// A Function is one instance of a function. It takes one invocation at a time.
type Function struct {
	t         testing.TB
	name, url string
	log       string
	stop      func() error
}

// Build builds the functions for this machine, each under its name, and gives their folder.
func Build(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	build := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-tags", "lambda.norpc", "-o", dir, "github.com/driftledger/driftledger/functions/...")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("build the functions: %v\n%s", err, output)
	}
	return dir
}

// Start runs a binary under aws-lambda-rie until the test ends. If the test fails, it shows the log.
func Start(t testing.TB, binary string, cloud *standin.Cloud, settings map[string]string) *Function {
	t.Helper()
	front, err := standin.FreeAddress()
	check(t, err)
	back := front
	for back == front {
		back, err = standin.FreeAddress()
		check(t, err)
	}
	f := &Function{
		t: t, name: filepath.Base(binary), log: filepath.Join(t.TempDir(), "log"),
		url: "http://" + front + "/2015-03-31/functions/function/invocations",
	}
	env := cloud.Env()
	for name, value := range settings {
		env = append(env, name+"="+value)
	}
	log, err := os.Create(f.log)
	check(t, err)
	stop, err := standin.Serve(front, env, log, "aws-lambda-rie", "--runtime-interface-emulator-address", front, "--runtime-api-address", back, binary)
	check(t, errors.Join(err, log.Close()))
	f.stop = sync.OnceValue(stop)
	t.Cleanup(func() {
		f.Stop()
		if t.Failed() {
			t.Logf("log of %s:\n%s", f.name, f.Log())
		}
	})
	return f
}

// Stop ends the instance before the test does. Its log can still be read.
func (f *Function) Stop() {
	if err := f.stop(); err != nil {
		f.t.Error(err)
	}
}

// Log gives all that the function and its emulator have printed.
func (f *Function) Log() string {
	f.t.Helper()
	text, err := os.ReadFile(f.log)
	check(f.t, err)
	return string(text)
}

// Invoke sends an event and decodes the reply. The function's own failure is an error.
func (f *Function) Invoke(event, reply any) error {
	payload, err := json.Marshal(event)
	if err != nil {
		return err
	}
	response, err := http.Post(f.url, "application/json", bytes.NewReader(payload))
	if err != nil {
		return err
	}
	body, err := io.ReadAll(response.Body)
	if err := errors.Join(err, response.Body.Close()); err != nil {
		return err
	}
	var failure struct{ ErrorType string }
	if response.StatusCode != http.StatusOK || json.Unmarshal(body, &failure) != nil || failure.ErrorType != "" {
		return fmt.Errorf("%s failed: %s: %s", f.name, response.Status, body)
	}
	return json.Unmarshal(body, reply)
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
