package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/app/survey"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/ingest"
)

type initOptions struct {
	states []string
	out    string
	force  bool
}

func (a *app) initCommand() *cobra.Command {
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
		RunE: a.action(func(ctx context.Context, paths []string) error { return a.draftConfig(ctx, o, paths) }),
	}
	stateFlag(command, &o.states)
	command.Flags().StringVar(&o.out, "out", "", "write to `FILE`, or - for standard output (default: the configuration file)")
	command.Flags().BoolVar(&o.force, "force", false, "replace the file if it exists")
	return command
}

func (a *app) draftConfig(ctx context.Context, o initOptions, paths []string) error {
	o.out = cmp.Or(o.out, a.configName(), defaultConfig)
	switch _, err := os.Lstat(o.out); {
	case len(paths)+len(o.states) == 0:
		return errors.New("nothing to read: name a trail file, folder or s3:// prefix, and give --state")
	case strings.Contains(o.out, "://"):
		return fmt.Errorf("cannot write to %s; give --out a local file, and upload that", o.out)
	case err == nil && o.out != "-" && !o.force:
		return fmt.Errorf("%s exists; use --out for another file, or --force to replace it", o.out)
	}
	found, err := a.findInputsOf(ctx, config.Default(), o.states, paths)
	if err != nil {
		return err
	}
	seen := survey.New()
	if err := a.eachState(ctx, found.states, func(v tenure.Version) {
		seen.State(v.Name, relativeTo(filepath.Dir(o.out), v.Location), v.Claims)
	}); err != nil {
		return err
	}
	read, err := a.surveyRecords(ctx, found, seen)
	if err != nil {
		return err
	}
	draft := seen.Draft()
	if _, err := config.Parse(o.out, []byte(draft.Text)); err != nil {
		return fmt.Errorf("the draft would not be valid, so it was not written: %w", err)
	}
	if o.out == "-" {
		_, err := io.WriteString(a.env.Stdout, draft.Text)
		return errors.Join(err, read.err())
	}
	if err := o.write(draft.Text); err != nil {
		return fmt.Errorf("write the configuration: %w", err)
	}
	a.out.Print(text.Plain, "", "", fmt.Sprintf(
		"Wrote %s, with %s. It proposes %s and %s, and trusts none. Uncomment the right ones, then run `driftledger config check`.",
		o.out, text.Count(len(found.states), "state"), text.Count(draft.Pipelines, "pipeline"), text.Count(draft.Automation, "automation role")))
	return read.err()
}

// write leaves alone a file that appeared while the trail was being read.
func (o initOptions) write(text string) (err error) {
	const shared fs.FileMode = 0o644 // it holds no secret, and belongs in a repository
	mode := os.O_EXCL
	if o.force {
		mode = os.O_TRUNC
	}
	file, err := os.OpenFile(o.out, os.O_WRONLY|os.O_CREATE|mode, shared)
	if err != nil {
		return err
	}
	defer finish(&err, file.Close)
	_, err = file.WriteString(text)
	return err
}

// relativeTo respells a relative path for a configuration that is kept in dir.
func relativeTo(dir, location string) string {
	if strings.Contains(location, "://") || filepath.IsAbs(location) {
		return location
	}
	from, errFrom := filepath.Abs(dir)
	to, errTo := filepath.Abs(location)
	relative, err := filepath.Rel(from, to)
	if errors.Join(errFrom, errTo, err) != nil {
		return cmp.Or(to, location)
	}
	return filepath.ToSlash(relative)
}

func (a *app) surveyRecords(ctx context.Context, found inputs, seen *survey.Survey) (reading, error) {
	return a.readRecords(ctx, found, ingest.SkipReads, func(records []*cloudtrail.Record) error {
		for _, r := range records {
			seen.Record(r)
		}
		return nil
	})
}

// eachState holds one state in memory at a time. Its error names every one that could not be read.
func (a *app) eachState(ctx context.Context, sources []tenure.Source, take func(tenure.Version)) error {
	advance, done := a.log.progress("reading states", int64(len(sources)), inItems)
	defer done()
	var errs []error
	for _, source := range sources {
		version, err := a.loader().Load(ctx, source, "")
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if errs = append(errs, err); err == nil {
			take(version)
		}
		advance(1)
	}
	return errors.Join(errs...)
}
