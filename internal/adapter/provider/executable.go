// Package provider drives the Terraform AWS provider over its plugin protocol. It asks it only to read and to plan.
package provider

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"time"

	"golang.org/x/mod/semver"
)

// Executable is the provider's program.
type Executable struct {
	Path string
	// Env is the environment of its processes, in which they find their AWS credentials.
	Env []string
	// Timeout bounds each request about one resource.
	Timeout time.Duration
	// Cache, if set, is a folder in which to keep the provider's schemas, which take it five times as long to give as one read.
	Cache string
}

// ErrNotInstalled means that a root module has no provider that this machine can run.
var ErrNotInstalled = errors.New("`terraform init` has installed no AWS provider for this machine there")

// Installed finds the provider that terraform init put in a root module's folder: that of a version, or else the newest.
func Installed(folder, version string) (string, error) {
	// Any registry or mirror may have served it.
	pattern := ".terraform/providers/*/*/aws/*/" + runtime.GOOS + "_" + runtime.GOARCH + "/terraform-provider-aws*"
	found, err := fs.Glob(os.DirFS(folder), pattern)
	found = slices.DeleteFunc(found, func(path string) bool { return version != "" && versionIn(path) != version })
	if err != nil || len(found) == 0 {
		return "", fmt.Errorf("%s: %w", folder, ErrNotInstalled)
	}
	newest := slices.MaxFunc(found, func(a, b string) int { return semver.Compare("v"+versionIn(a), "v"+versionIn(b)) })
	return filepath.Join(folder, newest), nil
}

// Version is the provider's, as its path gives it. It is empty if the path does not.
func (e Executable) Version() string { return versionIn(filepath.ToSlash(e.Path)) }

// OlderThan reports whether the provider is known to be older than a version.
func (e Executable) OlderThan(version string) bool {
	return e.Version() != "" && semver.Compare("v"+e.Version(), "v"+version) < 0
}

var versionInPath = regexp.MustCompile(`(?:/aws/|terraform-provider-aws_v)(\d+\.\d+\.\d+(?:-[a-z]+\d*)?)`)

func versionIn(path string) string {
	if match := versionInPath.FindStringSubmatch(path); match != nil {
		return match[1]
	}
	return ""
}
