package cli

import (
	"context"
	"errors"
	"iter"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/ingest"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/view/listing"
)

type explainOptions struct {
	states []string
	format listing.Format
}

func (a *app) explainCommand() *cobra.Command {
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

func (a *app) explain(ctx context.Context, o explainOptions, paths []string) (err error) {
	found, err := a.findInputs(ctx, o.states, paths)
	if err != nil {
		return err
	}
	scratch, closeLedger, err := a.openOrCreateLedger(ctx, storeFlags{db: ":memory:"})
	if err != nil {
		return err
	}
	defer finish(&err, closeLedger)
	in := &ingest.Ingester{Ledger: scratch, Config: found.config, Now: a.env.Now}
	if _, err := a.indexStates(ctx, in, found.states); err != nil {
		return err
	}

	// The record that tells who held a session may come after the session's calls: learn first, then judge.
	kept, err := newSpool()
	if err != nil {
		return err
	}
	defer finish(&err, kept.close)
	read, err := a.readRecords(ctx, found, nil, func(records []*cloudtrail.Record) error {
		return errors.Join(kept.add(records), in.Learn(ctx, records))
	})
	if err != nil {
		return err
	}
	count, err := listing.Verdicts(found.config).Write(a.out, o.format, verdicts(ctx, in, kept))
	switch {
	case err != nil:
		return err
	case count == 0 && read.problems == 0:
		a.log.note("the input holds no records")
	case count > 0 && o.format == listing.Table:
		a.adviseOn(found.config, len(found.states))
	}
	return read.err()
}

func verdicts(ctx context.Context, in *ingest.Ingester, kept *spool) iter.Seq2[*judge.Change, error] {
	return func(yield func(*judge.Change, error) bool) {
		for records, err := range kept.batches() {
			var changes []*judge.Change
			if err == nil {
				changes, err = in.Explain(ctx, records)
			}
			if err = errors.Join(err, ctx.Err()); err != nil {
				yield(nil, err)
				return
			}
			for _, change := range changes {
				if !yield(change, nil) {
					return
				}
			}
		}
	}
}
