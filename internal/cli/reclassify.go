package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/export"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/view"
)

type reclassifyOptions struct {
	store  storeFlags
	since  day
	by     string
	dryRun bool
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
the trail again instead.

Each amendment names who ran the command, and an auditor's bundle lists each
verdict that moved. --dry-run lists those first. It indexes no state, and so
judges by the states as last indexed.`,
		Example: `  # The pipeline's role was misspelt for the first week
  driftledger reclassify --since 7d --dry-run
  driftledger reclassify --since 7d --by mei@example.com`,
		RunE: a.action(func(ctx context.Context, _ []string) error { return a.reclassify(ctx, o) }),
	}
	a.writerFlags(command, &o.store)
	a.dayFlag(command, &o.since, "since", "start with the changes of `DATE`")
	a.textFlag(command, &o.by, "by", "record that `PERSON` ran it (default $DRIFTLEDGER_USER, or your login name)", nil)
	command.Flags().BoolVar(&o.dryRun, "dry-run", false, "list the verdicts that would move, and write nothing")
	must(command.MarkFlagRequired("since"))
	return command
}

func (a *application) reclassify(ctx context.Context, o reclassifyOptions) error {
	a.writes = !o.dryRun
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
	service := a.guardingService(ctx, l, o.store, cfg)
	if o.dryRun {
		return a.previewReclassify(ctx, service, o.since.start)
	}
	env := a.env.Getenv
	who, err := a.decider(ctx, cmp.Or(o.by, env("DRIFTLEDGER_USER"), env("USER"), env("USERNAME"), "unknown"), o.store)
	if err != nil {
		return err
	}
	service.Operator = ledger.Operator{Name: who.name, Identity: who.identity}
	done, err := a.scanner().Reclassify(ctx, service, found, o.since.start)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(a.out, "%s judged again, %d amended; %s opened, %d withdrawn\n",
		text.Count(done.Judged, "change"), done.Tally.Amended, text.Count(done.Tally.Opened, "finding"), done.Tally.Withdrawn)
	return cmp.Or(err, done.Indexed.Err())
}

func (a *application) previewReclassify(ctx context.Context, service app.Service, since time.Time) error {
	judged, moved := 0, 0
	for r, err := range service.Ingester().Rejudge(ctx, since) {
		if err != nil {
			return err
		}
		judged++
		if was, now := export.VerdictOf(r.Was), export.VerdictOf(r.Now); was != now {
			moved++
			a.out.Print(text.Plain, "", "  ", fmt.Sprintf("%s %s:%s by %s, event %s", view.Minute(r.Was.Time), r.Was.Service, r.Was.Call, r.Was.Actor.Name, r.Was.EventID))
			a.out.Print(text.Plain, "  ", "  ", fmt.Sprintf("from %s; to %s", was, now))
		}
	}
	_, err := fmt.Fprintf(a.out, "%s judged again, %s would move; nothing was written\n", text.Count(judged, "change"), text.Count(moved, "verdict"))
	return err
}
