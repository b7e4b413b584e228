package cli

import (
	"context"
	"errors"
	"iter"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/trace"
	"github.com/driftledger/driftledger/internal/view/terminal"
)

type explainOptions struct {
	states []string
	format terminal.Format
}

func (a *application) explainCommand() *cobra.Command {
	var o explainOptions
	command := &cobra.Command{
		Use:   "explain INPUT...",
		Short: "Give the verdict on every record, with its reasons",
		Long: `Give the verdict on every record, reads and repeats included, with its reasons.
AssumeRole records anywhere in the input are taken into account. Nothing is
stored, so this is the way to try out a configuration.

` + inputHelp,
		Example: `  # Why did this event raise an alert?
  driftledger explain event.json

  # Try a new configuration on a day of the trail
  driftledger explain --config new.yaml AWSLogs/111111111111/CloudTrail/

  # Read event history from a pipe
  aws cloudtrail lookup-events --max-items 50 | driftledger explain -`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("explain needs an INPUT: a file, a folder, an s3:// prefix or -")
			}
			return nil
		},
		RunE: a.action(func(ctx context.Context, paths []string) error { return a.explain(ctx, o, paths) }),
	}
	stateFlag(command, &o.states)
	formatFlag(command, &o.format)
	return command
}

func (a *application) explain(ctx context.Context, o explainOptions, paths []string) error {
	cfg, found, err := a.inputs(ctx, o.states, paths)
	if err != nil {
		return err
	}
	l, err := a.openOrCreateLedger(ctx, storeFlags{db: inMemory})
	if err != nil {
		return err
	}
	var count int
	read, err := a.scanner().Explain(ctx, a.service(ctx, l, storeFlags{}, cfg), found, func(verdicts iter.Seq2[*judge.Change, error]) (err error) {
		count, err = terminal.Verdicts(cfg).Write(a.out, o.format, trace.Joined(ctx, l.Store, verdicts))
		return err
	})
	switch {
	case err != nil:
		return err
	case count == 0 && read.Problems == 0:
		a.log.note("the input holds no records")
	case count > 0 && o.format == terminal.Table:
		a.adviseOn(cfg, len(found.States))
	}
	return read.Err()
}
