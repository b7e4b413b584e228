package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/base/text"
)

type reclassifyOptions struct {
	store storeFlags
	since day
}

func (a *application) reclassifyCommand() *cobra.Command {
	var o reclassifyOptions
	command := &cobra.Command{
		Use:   "reclassify --since DATE",
		Short: "Judge stored changes again under the present configuration",
		Long: `Index the configured states, then judge the stored changes again. A verdict that
differs gets an amendment. A finding whose cause is gone is withdrawn, and its
alert is cancelled or updated.

Only stored changes are judged. After classing an operation as a change, scan
the trail again instead.`,
		Example: `  # The pipeline's role was misspelt for the first week
  driftledger reclassify --since 7d`,
		RunE: a.action(func(ctx context.Context, _ []string) error { return a.reclassify(ctx, o) }),
	}
	a.storeFlags(command, &o.store)
	a.dayFlag(command, &o.since, "since", "start with the changes of `DATE`")
	must(command.MarkFlagRequired("since"))
	return command
}

func (a *application) reclassify(ctx context.Context, o reclassifyOptions) error {
	cfg, found, err := a.inputs(ctx, nil, nil)
	if err != nil {
		return err
	}
	if err := app.RefuseEmptyConfiguration(cfg); err != nil {
		return err
	}
	l, err := a.openLedger(ctx, o.store)
	if err != nil {
		return err
	}
	service := a.service(ctx, l, o.store, cfg)
	judged, tally, err := a.scanner().Reclassify(ctx, service, found.States, o.since.start)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(a.out, "%s judged again, %d amended; %s opened, %d withdrawn\n",
		text.Count(judged, "change"), tally.Amended, text.Count(tally.Opened, "finding"), tally.Withdrawn)
	return err
}
