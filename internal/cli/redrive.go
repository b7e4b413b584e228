package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/app/redrive"
	"github.com/driftledger/driftledger/internal/app/scan"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/deployment"
)

type redriveOptions struct {
	table  string
	queue  deployment.Part
	dryRun bool
}

func (a *application) redriveCommand() *cobra.Command {
	var o redriveOptions
	command := &cobra.Command{
		Use:   "redrive --table NAME",
		Short: "Replay a deployment's dead letters",
		Long: `Put dead letters back on their queues, and start failed jobs again. A letter is
deleted only after it is sent. A run takes no more letters than it found at the
start. Mend the cause first, or they will come back.`,
		Example: `  # See what is waiting, then replay the failed events
  driftledger redrive --table driftledger --dry-run
  driftledger redrive --table driftledger --queue ingest`,
		RunE: a.action(func(ctx context.Context, _ []string) error { return a.redrive(ctx, o) }),
	}
	a.textFlag(command, &o.table, "table", "use the deployment whose table is `NAME`", nil)
	must(command.MarkFlagRequired("table"))
	choiceFlag(command, &o.queue, "queue", "replay only the dead letters of `PART`", redrive.Parts()...)
	command.Flags().BoolVar(&o.dryRun, "dry-run", false, "count the dead letters, and move none")
	return command
}

func (a *application) redrive(ctx context.Context, o redriveOptions) error {
	hub, manifest, err := a.findDeployment(ctx, o.table)
	if err != nil {
		return err
	}
	cfg, err := a.aws()
	if err != nil {
		return err
	}
	r := redrive.Redriver{Hub: hub, SQS: sqs.NewFromConfig(cfg), Lambda: lambda.NewFromConfig(cfg)}
	if manifest.Lacks(o.queue) {
		return fmt.Errorf("deployment %s has no %s queue: its inspection is off", hub.Name, o.queue)
	}
	parts := slices.DeleteFunc(redrive.Parts(), manifest.Lacks)
	if o.queue != "" {
		parts = []deployment.Part{o.queue}
	}
	var failures []error
	for _, part := range parts {
		outcome, err := a.replay(ctx, r, part, o.dryRun)
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", hub.DeadLetters(part), err))
		}
		if _, err := fmt.Fprintf(a.out, "%-8s  %s\n", part, outcome); err != nil {
			return err
		}
	}
	return errors.Join(failures...)
}

// replay says what became of one part's dead letters, even when it fails.
func (a *application) replay(ctx context.Context, r redrive.Redriver, part deployment.Part, dryRun bool) (string, error) {
	letters, err := r.Find(ctx, part)
	found := text.Count(letters.Total(), "dead letter")
	switch {
	case err != nil:
		return "not read", err
	case letters.Total() == 0:
		return "no dead letters", nil
	case dryRun:
		return found, nil
	}
	advance, done := a.log.progress("replaying "+string(part), int64(letters.Waiting), scan.Items)
	moved := 0
	err = r.Replay(ctx, letters, func() {
		moved++
		advance(1)
	})
	done()
	stayed := letters.Total() - moved
	if stayed > 0 && err == nil {
		err = errors.New("some letters were out of sight, as they are for a while after any read; try again in a minute")
	}
	return fmt.Sprintf("%s: %d replayed, %d stayed", found, moved, stayed), err
}
