package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// releasedCommit is the last release, which some figures are set against.
const releasedCommit = "e15eafc38b62b912bb1107a33b730e334d1bfff1"

// releasedProgram gives the CLI of the last release: the one that -released names, or else one built from this
// repository's history, once in a run.
func (b *bench) releasedProgram(ctx context.Context) (string, error) {
	if b.released != "" {
		return filepath.Abs(b.released)
	}
	root, err := exec.CommandContext(ctx, "git", "rev-parse", "--show-toplevel").Output()
	if err != nil {
		return "", fmt.Errorf("find the repository, or name the released program with -released: %w", err)
	}
	source, program := filepath.Join(b.dir, "released"), filepath.Join(b.dir, "bin", "released")
	for _, args := range [][]string{
		{"git", "clone", "--quiet", "--shared", "--no-checkout", strings.TrimSpace(string(root)), source},
		{"git", "-C", source, "checkout", "--quiet", releasedCommit},
		{"go", "-C", source, "build", "-o", program, "./cmd/driftledger"},
	} {
		cmd := exec.CommandContext(ctx, args[0], args[1:]...)
		cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
		if _, err := timed(cmd); err != nil {
			return "", fmt.Errorf("build the last release, which needs the repository's whole history, or name its program with -released: %w", err)
		}
	}
	b.released = program
	return program, nil
}
