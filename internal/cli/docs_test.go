package cli_test

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/cli"
)

const (
	referencePage = "../../docs/commands.md"
	regenerate    = "go test ./internal/cli -run TestReference -update"
)

func plainEnv(stdout, stderr io.Writer) cli.Env {
	return cli.Env{Stdin: strings.NewReader(""), Stdout: stdout, Stderr: stderr, Getenv: func(string) string { return "" }, Now: time.Now}
}

// leaves lists the commands that do work.
func leaves(command *cobra.Command) []*cobra.Command {
	if !command.HasSubCommands() {
		return []*cobra.Command{command}
	}
	var all []*cobra.Command
	for _, sub := range command.Commands() {
		if sub.IsAvailableCommand() {
			all = append(all, leaves(sub)...)
		}
	}
	return all
}

func TestEveryHelpHasExamplesAndFits(t *testing.T) {
	root := cli.Commands(t.Context(), plainEnv(io.Discard, io.Discard))
	for _, command := range append(leaves(root), root) {
		var help strings.Builder
		args := strings.Fields(command.CommandPath() + " --help")[1:]
		if status := cli.Run(t.Context(), args, plainEnv(&help, io.Discard)); status != 0 || !strings.Contains(help.String(), "\nExamples:\n") {
			t.Errorf("%v: status %d, or no examples in:\n%s", args, status, &help)
		}
		for line := range strings.SplitSeq(help.String(), "\n") {
			if text.Width(line) > 80 {
				t.Errorf("%v: too wide: %s", args, line)
			}
		}
	}
}

func TestReferenceIsCurrent(t *testing.T) {
	want := reference(t, cli.Commands(t.Context(), plainEnv(io.Discard, io.Discard)))
	if *update {
		if err := os.WriteFile(referencePage, []byte(want), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(referencePage); err != nil || string(got) != want {
		t.Errorf("docs/commands.md is stale (read error: %v); run: %s", err, regenerate)
	}
}

func reference(t *testing.T, root *cobra.Command) string {
	t.Helper()
	conventions, err := os.ReadFile("testdata/conventions.md")
	if err != nil {
		t.Fatal(err)
	}
	var index, sections strings.Builder
	for _, command := range leaves(root) {
		name := strings.TrimPrefix(command.CommandPath(), root.Name()+" ")
		fmt.Fprintf(&index, "| [`%s`](#%s) | %s |\n", name, strings.ReplaceAll(name, " ", "-"), command.Short)
		fmt.Fprintf(&sections, "\n## %s\n\n```text\n%s\n```\n\n%s\n\n%s\n```sh\n%s\n```\n",
			name, command.UseLine(), command.Long, flagTable(command.LocalFlags()), strings.ReplaceAll("\n"+command.Example, "\n  ", "\n")[1:])
	}
	return fmt.Sprintf("<!-- Generated from internal/cli by: %s -->\n\n# Commands\n\n| Command | Does |\n|---|---|\n%s\nEvery command takes:\n\n%s\n%s%s",
		regenerate, &index, flagTable(root.PersistentFlags()), conventions, &sections)
}

func flagTable(flags *pflag.FlagSet) string {
	var rows strings.Builder
	flags.VisitAll(func(f *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(f)
		if f.DefValue != "" && f.DefValue != "false" && f.DefValue != "[]" {
			usage += " (default `" + f.DefValue + "`)"
		}
		fmt.Fprintf(&rows, "| `%s` | %s |\n", strings.TrimSpace("--"+f.Name+" "+value), usage)
	})
	return "| Flag | Meaning |\n|---|---|\n" + rows.String()
}
