package cli

import (
	"context"
	"errors"
	"io"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/app/scan"
)

type scanOptions struct {
	store  storeFlags
	states []string
	notify bool
	lookup lookupOptions
}

func (a *application) scanCommand() *cobra.Command {
	var o scanOptions
	command := &cobra.Command{
		Use:   "scan [INPUT...]",
		Short: "Index the states, record the changes and update the findings",
		Long: `Index the states, record the changes and failed calls, update the findings and
print a summary. Records may come in any order, any number of times. With no
INPUT or --lookup, scan only indexes the states and, with --notify, sends what
is queued.

` + inputHelp + `

--lookup reads CloudTrail's event history, which needs no trail. It holds the
last 90 days of one account, and gives each region 100 records a second at most.
` + dateForms + `

A state that cannot be read is named and stops nothing else; the status is 1.
A missing configuration stops the scan, if the ledger's latest change was judged
under one. A changed one amends the verdicts of the last 7 days.

For Slack, --notify needs SLACK_BOT_TOKEN, and uses SLACK_API_URL if it is set.
Other sinks need the variables that the configuration names. If one is down, the
exit status is 1 and its alerts stay queued for the next --notify.`,
		Example: `  # With no configuration
  driftledger scan --state terraform.tfstate AWSLogs/

  # With no trail: the last week of event history
  driftledger scan --state terraform.tfstate --lookup --since 7d

  # Part of the trail bucket, with alerts to the owners
  driftledger scan --notify s3://example-trail/AWSLogs/111111111111/

  # Send the alerts that an outage left queued
  driftledger scan --notify`,
		Args: cobra.ArbitraryArgs,
		RunE: a.action(func(ctx context.Context, paths []string) error { return a.scan(ctx, o, paths) }),
	}
	a.writerFlags(command, &o.store)
	stateFlag(command, &o.states)
	a.lookupFlags(command, &o.lookup)
	command.Flags().BoolVar(&o.notify, "notify", false, "send every unsent alert to its sinks")
	return command
}

func (a *application) scan(ctx context.Context, o scanOptions, paths []string) error {
	if err := refuseStatesAsInput(paths); err != nil {
		return err
	}
	history, err := a.historyQuery(o.lookup)
	if err != nil {
		return err
	}
	cfg, found, err := a.inputs(ctx, o.states, paths)
	if err != nil {
		return err
	}
	if err := a.checkNotify(cfg, o.notify); err != nil {
		return err
	}
	found.History = history
	if len(paths) == 0 && history == nil && isRedirected(a.env.Stdin) {
		a.log.warn("standard input is not read: to scan it, add - as an INPUT")
	}
	open, onlySends := a.openOrCreateLedger, len(found.Files)+len(found.States)+len(found.Missing) == 0 && history == nil
	if onlySends {
		if !o.notify {
			return errors.New("nothing to scan: name a trail file, folder or s3:// prefix\nto see a sample first, run `driftledger demo`")
		}
		open = a.openLedger
	}
	l, err := open(ctx, o.store)
	if err != nil {
		return err
	}
	service := a.guardingService(ctx, l, o.store, cfg)
	if !onlySends {
		if err := service.RefuseLostConfiguration(ctx); err != nil {
			return err
		}
	}
	return a.scanAndTell(ctx, service, found, o)
}

// isRedirected reports whether a stream is a pipe or a file, and not a terminal or the null device.
func isRedirected(stream io.Reader) bool {
	file, ok := stream.(fs.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && (info.Mode()&fs.ModeNamedPipe != 0 || info.Mode().IsRegular())
}

// scanAndTell scans, prints the summary, and sends the alerts if asked to.
func (a *application) scanAndTell(ctx context.Context, service app.Service, found scan.Inputs, o scanOptions) error {
	result, err := a.scanner().Scan(ctx, service, found)
	if err != nil {
		return err
	}
	if err := a.summarize(result); err != nil {
		return err
	}
	var undelivered error
	if o.notify {
		undelivered = a.notify(ctx, service, result.Tally)
	}
	if undelivered == nil {
		a.suggestAfter(result, o.store)
	}
	if err := a.out.Flush(); err != nil {
		return err
	}
	if result.Tally.New > 0 {
		a.adviseOn(service.Config, len(found.States)+len(found.Missing))
	}
	return errors.Join(result.Err(), undelivered)
}
