package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/ingest"
)

type reclassifyOptions struct {
	store storeFlags
	since day
}

func (a *app) reclassifyCommand() *cobra.Command {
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
		Args:              onlyFlags,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              a.action(func(ctx context.Context, _ []string) error { return a.reclassify(ctx, o) }),
	}
	a.storeFlags(command, &o.store)
	a.dayFlag(command, &o.since, "since", "start with the changes of `DATE`")
	must(command.MarkFlagRequired("since"))
	return command
}

func (a *app) reclassify(ctx context.Context, o reclassifyOptions) (err error) {
	found, err := a.findInputs(ctx, nil, nil)
	if err != nil {
		return err
	}
	if found.config.Hash == config.Default().Hash {
		return errors.New("there is no configuration, or it is empty, so every pipeline's change would become drift\nname yours with --config")
	}
	book, closeLedger, err := a.openLedger(ctx, o.store)
	if err != nil {
		return err
	}
	defer finish(&err, closeLedger)
	in := &ingest.Ingester{Ledger: book, Config: found.config, Now: a.env.Now}
	indexed, err := a.indexStates(ctx, in, found.states)
	if err != nil {
		return err
	}

	advance, done := a.log.progress("judging changes", -1, inItems)
	judged := 0
	tally, err := in.Reclassify(ctx, o.since.start, func(n int) {
		judged += n
		advance(int64(n))
	})
	if done(); err != nil {
		return err
	}
	tally.Add(indexed.tally)
	_, err = fmt.Fprintf(a.out, "%s judged again, %d amended; %s opened, %d withdrawn\n",
		text.Count(judged, "change"), tally.Amended, text.Count(tally.Opened, "finding"), tally.Withdrawn)
	return err
}
