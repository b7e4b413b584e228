package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/driftledger/driftledger/events"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/finding"
)

// showHotfix follows one edit from its alert to its close, by running the commands that an owner and a pipeline would.
func (a *application) showHotfix(ctx context.Context) (err error) {
	dir, err := os.MkdirTemp("", "driftledger-hotfix-")
	if err != nil {
		return err
	}
	defer finish(&err, func() error { return os.RemoveAll(dir) })
	if err := events.WriteHotfix(dir); err != nil {
		return err
	}
	in := func(name string) string { return filepath.Join(dir, name) }
	run := func(args ...string) (string, error) {
		var results, complaints strings.Builder
		env := Env{Stdout: &results, Stderr: &complaints, Getenv: func(string) string { return "" }, Now: events.Patched}
		if Run(ctx, append(args, "--config", in(events.ConfigFile), "--db", in(defaultDB)), env) == exitFailed {
			return "", errors.New(complaints.String())
		}
		return strings.ReplaceAll(results.String(), dir+string(filepath.Separator), ""), nil
	}
	if _, err := run("scan", in(events.TrailFile)); err != nil {
		return err
	}
	line, err := run("findings", "--format", "jsonl")
	if err != nil {
		return err
	}
	var f finding.Finding
	if err := json.Unmarshal([]byte(line), &f); err != nil {
		return err
	}
	for _, step := range []struct {
		story string
		args  []string
	}{
		{"Next day, a hotfix is alerted. The gate stops the apply that would undo it:", []string{"gate", "--name", "shop", in("plan-before.json")}},
		{"Keep, or driftledger fix, gives the patch for that one instance:", []string{"fix", f.ID}},
		{"The gate passes its pull request:", []string{"gate", "--name", "shop", in("plan-after.json")}},
		{"Once that is merged, the default branch's plan closes the finding:", []string{"plan", "--name", "shop", in("plan-after.json")}},
	} {
		results, err := run(step.args...)
		if err != nil {
			return err
		}
		a.out.Line("")
		a.out.Print(text.Bold, "", "", step.story)
		a.out.Line("")
		a.out.Line(strings.TrimSuffix(results, "\n"))
	}
	return nil
}
