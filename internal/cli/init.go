package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/adapter/wholefile"
	"github.com/driftledger/driftledger/internal/app/survey"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/config"
)

type initOptions struct {
	states []string
	out    string
	force  bool
}

func (a *application) initCommand() *cobra.Command {
	var o initOptions
	command := &cobra.Command{
		Use:   "init [INPUT...]",
		Short: "Draft a configuration from a trail and states",
		Long: `Write a first configuration, with the accounts, states and owners that were
seen. Roles that look like pipelines or automation are proposed in comments,
with the evidence for each. None is trusted until you uncomment it.

` + inputHelp,
		Example: `  driftledger init --state 's3://example-states/*.tfstate' AWSLogs/

  # Look without writing a file
  driftledger init --out - AWSLogs/`,
		Args: cobra.ArbitraryArgs,
		RunE: a.action(func(ctx context.Context, paths []string) error { return a.draftConfig(ctx, o, paths) }),
	}
	stateFlag(command, &o.states)
	command.Flags().StringVar(&o.out, "out", "", "write to `FILE`, or - for standard output (default: the configuration file)")
	command.Flags().BoolVar(&o.force, "force", false, "replace the file if it exists")
	return command
}

func (a *application) draftConfig(ctx context.Context, o initOptions, paths []string) error {
	o.out = cmp.Or(o.out, a.configName(), defaultConfig)
	switch _, err := os.Lstat(o.out); {
	case len(paths)+len(o.states) == 0:
		return errors.New("nothing to read: name a trail file, folder or s3:// prefix, and give --state")
	case strings.Contains(o.out, "://"):
		return fmt.Errorf("cannot write to %s; give --out a local file, and upload that", o.out)
	case err == nil && o.out != "-" && !o.force:
		return fmt.Errorf("%s exists; use --out for another file, or --force to replace it", o.out)
	}
	found, err := a.scanner().Find(ctx, config.Default(), o.states, paths)
	if err != nil {
		return err
	}
	draft, read, err := survey.DraftFrom(ctx, a.scanner(), found, o.out)
	if err != nil {
		return err
	}
	if o.out == "-" {
		_, err := io.WriteString(a.env.Stdout, draft.Text)
		return errors.Join(err, read.Err())
	}
	if err := o.write(draft.Text); err != nil {
		return fmt.Errorf("write the configuration: %w", err)
	}
	a.out.Print(text.Plain, "", "", fmt.Sprintf(
		"Wrote %s, with %s. It proposes %s and %s, and trusts none. Uncomment the right ones, then run `driftledger config check`.",
		o.out, text.Count(len(found.States), "state"), text.Count(draft.Pipelines, "pipeline"), text.Count(draft.Automation, "automation role")))
	return read.Err()
}

// write leaves alone a file that appeared while the trail was being read.
func (o initOptions) write(text string) error {
	const shared fs.FileMode = 0o644 // it holds no secret, and belongs in a repository
	if o.force {
		return wholefile.Replace(o.out, shared, wholefile.Bytes([]byte(text)))
	}
	return wholefile.Create(o.out, shared, wholefile.Bytes([]byte(text)))
}
