package applied

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/driftledger/driftledger/internal/testkit/standin"
)

// Provider finds the executable of the AWS provider that scripts/install.sh installs.
func Provider() (string, error) {
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(os.Getenv("HOME"), ".cache"))
	found, err := filepath.Glob(filepath.Join(cache, "driftledger/plugins/*/hashicorp/aws/*/*/terraform-provider-aws*"))
	if err != nil || len(found) == 0 {
		return "", errors.New("the AWS provider is missing: scripts/install.sh terraform-provider-aws installs it")
	}
	return found[len(found)-1], nil
}

// Env is the environment of a program that runs the provider, with every call sent to a stand-in.
func Env(cloud *standin.Cloud, home string) []string {
	// Some clients put the account in front of the endpoint's host. As a proxy, the stand-in gets those calls too.
	return append(cloud.Env(), "PATH="+os.Getenv("PATH"), "HOME="+home, "TF_IN_AUTOMATION=1",
		"HTTP_PROXY="+cloud.URL, "HTTPS_PROXY="+cloud.URL, "NO_PROXY=127.0.0.1")
}

// UseProvider has Terraform, given a home folder, run a provider where it is. That needs no init, and spares each command
// hashing a file of over a gigabyte.
func UseProvider(home, provider string) error {
	settings := fmt.Sprintf("provider_installation {\n  dev_overrides {\n    \"hashicorp/aws\" = %q\n  }\n}\n", filepath.Dir(provider))
	return os.WriteFile(filepath.Join(home, ".terraformrc"), []byte(settings), 0o600)
}

// Terraform gives a command that runs in a folder, against a stand-in.
func Terraform(ctx context.Context, cloud *standin.Cloud, home, dir string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, "terraform", args...)
	command.Dir, command.Env = dir, append(Env(cloud, home), "TF_INPUT=0", "TF_CLI_ARGS=-no-color")
	return command
}
