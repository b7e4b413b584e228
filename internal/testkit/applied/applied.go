// Package applied applies Terraform code to a stand-in, and tells what it made.
package applied

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/testkit/standin"
)

// State is what an apply made, as the provider read it back.
type State struct {
	resources []gjson.Result
}

// Deploy runs `make deploy` in a repository, on the Terraform code in dir, with the provider that scripts/install.sh installs.
func Deploy(t *testing.T, cloud *standin.Cloud, repository, dir string) State {
	t.Helper()
	run := func(command *exec.Cmd) []byte {
		var complaints bytes.Buffer
		command.Stderr = &complaints
		output, err := command.Output()
		if err != nil {
			t.Fatalf("%s: %v\n%s", command, err, &complaints)
		}
		return output
	}
	deploy := exec.CommandContext(t.Context(), "make", "-C", repository, "deploy", "DEPLOYMENT="+dir)
	deploy.Env = append(Env(cloud, dir), "TF_INPUT=0", "TF_CLI_ARGS=-no-color", "TF_CLI_ARGS_init=-plugin-dir="+plugins(t),
		// The provider waits 25 seconds on each queue and each queue's policy: let it wait on all at once.
		"TF_CLI_ARGS_apply=-auto-approve -parallelism=64")
	// Its home is not this one, so tell Go where its caches are.
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOFLAGS"} {
		deploy.Env = append(deploy.Env, name+"="+string(bytes.TrimSpace(run(exec.CommandContext(t.Context(), "go", "env", name)))))
	}
	run(deploy)
	return Read(run(Terraform(t.Context(), cloud, dir, dir, "show", "-json")))
}

func plugins(t *testing.T) string {
	t.Helper()
	cache := os.Getenv("XDG_CACHE_HOME")
	if cache == "" {
		cache = filepath.Join(os.Getenv("HOME"), ".cache")
	}
	dir := filepath.Join(cache, "driftledger", "plugins")
	if _, err := os.Stat(dir); err != nil {
		t.Fatalf("find the AWS provider: %v: make integration installs it", err)
	}
	return dir
}

// Read reads the output of `terraform show -json`.
func Read(shown []byte) State {
	var s State
	s.add(gjson.GetBytes(shown, "values.root_module"))
	return s
}

func (s *State) add(module gjson.Result) {
	s.resources = append(s.resources, module.Get(`resources.#(mode=="managed")#`).Array()...)
	for _, child := range module.Get("child_modules").Array() {
		s.add(child)
	}
}

// All gives the attributes of each resource of a type.
func (s State) All(resourceType string) (all []gjson.Result) {
	for _, resource := range s.resources {
		if resource.Get("type").Str == resourceType {
			all = append(all, resource.Get("values"))
		}
	}
	return all
}

// Where gives the attributes of each resource of a type that has the value at a gjson path.
func (s State) Where(resourceType, path, value string) (found []gjson.Result) {
	for _, attributes := range s.All(resourceType) {
		if attributes.Get(path).Str == value {
			found = append(found, attributes)
		}
	}
	return found
}

// One is Where, for a resource of which there must be exactly one.
func (s State) One(t *testing.T, resourceType, path, value string) gjson.Result {
	t.Helper()
	found := s.Where(resourceType, path, value)
	if len(found) != 1 {
		t.Fatalf("the apply made %d of %s with %s = %q, want 1", len(found), resourceType, path, value)
	}
	return found[0]
}
