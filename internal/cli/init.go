package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/adapter/aws/organization"
	"github.com/driftledger/driftledger/internal/adapter/wholefile"
	"github.com/driftledger/driftledger/internal/app/survey"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/config"
)

type initOptions struct {
	states, checkouts []string
	out               string
	force             bool
	// accountNames holds --account-names if it was given.
	accountNames *bool
}

func (a *application) initCommand() *cobra.Command {
	var o initOptions
	var accountNames bool
	command := &cobra.Command{
		Use:   "init [INPUT...]",
		Short: "Draft a configuration from a trail and states",
		Long: `Write a first configuration, with the accounts, states and owners that were
seen. One entry covers a folder of states, later ones included. Roles that look
like pipelines, known controllers or other automation are proposed in comments,
with the evidence for each. None is trusted until you uncomment it.

With an s3:// location, it also asks AWS Organizations for the accounts' names,
and does without them if it is refused. With local files it asks nothing of
AWS, unless you give --account-names.

` + inputHelp,
		Example: `  driftledger init --state s3://example-states/ --code infra AWSLogs/

  # Look without writing a file
  driftledger init --out - AWSLogs/`,
		Args: cobra.ArbitraryArgs,
	}
	command.RunE = a.action(func(ctx context.Context, paths []string) error {
		if command.Flags().Changed("account-names") {
			o.accountNames = &accountNames
		}
		return a.draftConfig(ctx, o, paths)
	})
	stateFlag(command, &o.states)
	command.Flags().StringArrayVar(&o.checkouts, "code", nil, "look for each state's code in the checkout at `FOLDER`; repeatable")
	command.Flags().BoolVar(&accountNames, "account-names", false, "ask AWS Organizations for the accounts' names; =false never asks")
	command.Flags().StringVar(&o.out, "out", "", "write to `FILE`, or - for standard output (default: the configuration file)")
	command.Flags().BoolVar(&o.force, "force", false, "replace the file if it exists")
	return command
}

func (a *application) draftConfig(ctx context.Context, o initOptions, paths []string) error {
	o.out = cmp.Or(o.out, a.configName(), defaultConfig)
	switch _, err := os.Lstat(o.out); {
	case len(paths)+len(o.states) == 0:
		return errors.New("nothing to read: name a trail file, folder or s3:// prefix, and give --state")
	case len(o.checkouts) > 0 && len(o.states) == 0:
		return errors.New("--code finds the code of states, so give --state too")
	case strings.Contains(o.out, "://"):
		return fmt.Errorf("cannot write to %s; give --out a local file, and upload that", o.out)
	case err == nil && o.out != "-" && !o.force:
		return fmt.Errorf("%s exists; use --out for another file, or --force to replace it", o.out)
	}
	found, err := a.scanner().Find(ctx, config.Default(), o.states, paths)
	if err != nil {
		return err
	}
	draft, err := survey.DraftFrom(ctx, a.scanner(), survey.Request{
		Found: found, Given: o.states, Checkouts: o.checkouts, AccountNames: a.accountNames(ctx, o, paths), File: o.out,
	})
	if err != nil {
		return err
	}
	if o.out == "-" {
		_, err := io.WriteString(a.env.Stdout, draft.Text)
		return errors.Join(err, draft.Unread)
	}
	if err := o.write(draft.Text); err != nil {
		return fmt.Errorf("write the configuration: %w", err)
	}
	states := text.Count(draft.States, "state")
	if len(o.checkouts) > 0 {
		states += fmt.Sprintf(" and the code of %d", draft.Coded)
	}
	a.out.Print(text.Plain, "", "", fmt.Sprintf(
		"Wrote %s, with %s. It proposes %s, %s and %s, and trusts none. Uncomment the right ones, then run `driftledger config check`.",
		o.out, states, text.Count(draft.Pipelines, "pipeline"), text.Count(draft.Presets, "preset"), text.Count(draft.Automation, "automation role")))
	return draft.Unread
}

// accountNames asks Organizations if it is told to, or if AWS is in use anyway. Only the first is worth a warning if it fails.
func (a *application) accountNames(ctx context.Context, o initOptions, paths []string) map[string]string {
	wanted := slices.ContainsFunc(slices.Concat(o.states, paths), func(path string) bool { return strings.HasPrefix(path, "s3://") })
	if o.accountNames != nil {
		wanted = *o.accountNames
	}
	if !wanted {
		return nil
	}
	var names map[string]string
	cfg, err := a.aws()
	if err == nil {
		names, err = organization.AccountNames(ctx, cfg)
	}
	if err != nil && o.accountNames != nil {
		a.log.warn(fmt.Sprintf("the draft has no names from AWS Organizations: %v", err))
	}
	return names
}

// write leaves alone a file that appeared while the trail was being read.
func (o initOptions) write(text string) error {
	const shared fs.FileMode = 0o644 // it holds no secret, and belongs in a repository
	if o.force {
		return wholefile.Replace(o.out, shared, wholefile.Bytes([]byte(text)))
	}
	return wholefile.Create(o.out, shared, wholefile.Bytes([]byte(text)))
}
