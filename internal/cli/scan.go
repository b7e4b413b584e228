package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/ingest"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/notify"
)

type scanOptions struct {
	store  storeFlags
	states []string
	notify bool
	lookup lookupOptions
}

func (a *app) scanCommand() *cobra.Command {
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
A DATE is a UTC day: 2026-12-01, today, yesterday or 7d (days ago).

A state that cannot be read stops the scan before any record is judged. So does
a missing configuration, if the ledger's latest change was judged under one.

--notify needs SLACK_BOT_TOKEN, and uses SLACK_API_URL if it is set. If Slack is
down, the exit status is 1 and the alerts stay queued for the next --notify.`,
		Example: `  # With no configuration
  driftledger scan --state terraform.tfstate AWSLogs/

  # With no trail: the last week of event history
  driftledger scan --state terraform.tfstate --lookup --since 7d

  # Part of the trail bucket, with alerts to the owners
  driftledger scan --notify s3://example-trail/AWSLogs/111111111111/

  # Send the alerts that an outage left queued
  driftledger scan --notify`,
		RunE: a.action(func(ctx context.Context, paths []string) error { return a.scan(ctx, o, paths) }),
	}
	a.storeFlags(command, &o.store)
	stateFlag(command, &o.states)
	a.lookupFlags(command, &o.lookup)
	command.Flags().BoolVar(&o.notify, "notify", false, "send every unsent alert to Slack")
	return command
}

func (a *app) scan(ctx context.Context, o scanOptions, paths []string) (err error) {
	if err := refuseStatesAsInput(paths); err != nil {
		return err
	}
	client, err := a.slack(o.notify)
	if err != nil {
		return err
	}
	history, err := a.historyQuery(o.lookup)
	if err != nil {
		return err
	}
	found, err := a.findInputs(ctx, o.states, paths)
	if err != nil {
		return err
	}
	found.history = history
	open, onlySends := a.openOrCreateLedger, len(found.files)+len(found.states) == 0 && history == nil
	if onlySends {
		if !o.notify {
			return errors.New("nothing to scan: name a trail file, folder or s3:// prefix\nto see a sample first, run `driftledger demo`")
		}
		open = a.openLedger
	}
	book, closeLedger, err := open(ctx, o.store)
	if err != nil {
		return err
	}
	defer finish(&err, closeLedger)
	if !onlySends {
		if err := a.refuseLostConfiguration(ctx, book); err != nil {
			return err
		}
	}

	result, err := a.takeIn(ctx, book, found)
	if err != nil {
		return err
	}
	if err := a.summarize(result); err != nil {
		return err
	}
	var undelivered error
	if o.notify {
		notifier := &notify.Notifier{Ledger: book, Config: found.config, Slack: client, Now: a.env.Now, Warn: a.log.warn}
		undelivered = a.notify(ctx, notifier, result.tally)
	}
	if undelivered == nil {
		a.suggestAfter(result, o.store)
	}
	if err := a.out.Flush(); err != nil {
		return err
	}
	if result.tally.New > 0 {
		a.adviseOn(found.config, len(found.states))
	}
	return errors.Join(result.read.err(), undelivered)
}

// scanned is what one scan did.
type scanned struct {
	indexed indexing
	read    reading
	tally   ingest.Tally // of all of it
}

// sawRecords reports whether the scan read any record, stored or not.
func (s *scanned) sawRecords() bool {
	for _, records := range s.tally.Effects {
		if records > 0 {
			return true
		}
	}
	return false
}

// takeIn puts states, then records, into the ledger.
func (a *app) takeIn(ctx context.Context, book *ledger.Ledger, found inputs) (result scanned, err error) {
	in := &ingest.Ingester{Ledger: book, Config: found.config, Now: a.env.Now}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	batches := a.readAhead(ctx, found, ingest.SkipUnstored(found.config))
	if err := a.warnOfMovedStates(ctx, book, found.states); err != nil {
		return result, err
	}
	if result.indexed, err = a.indexStates(ctx, in, found.states); err != nil {
		return result, err
	}
	result.tally.Add(result.indexed.tally)
	result.read, err = a.takeRuns(ctx, found, batches, func(batches run) error {
		return in.Together(ctx, func(in *ingest.Ingester) error {
			for records := range batches {
				tally, err := in.Record(ctx, records)
				if result.tally.Add(tally); err != nil {
					return err
				}
			}
			return nil
		})
	})
	if err != nil {
		return result, fmt.Errorf("record changes: %w", err)
	}
	result.tally.Add(ingest.TallyOf(result.read.skipped))
	if result.sawRecords() {
		if err := book.NoteRecordRead(ctx); err != nil {
			return result, err
		}
	}
	resumed, err := in.Resume(ctx)
	if err != nil {
		return result, fmt.Errorf("judge the changes that were waiting: %w", err)
	}
	result.tally.Add(resumed)
	return result, nil
}

func (a *app) notify(ctx context.Context, notifier *notify.Notifier, tally ingest.Tally) error {
	sent, err := notifier.DeliverAll(ctx, slices.Sorted(maps.Keys(tally.Conversations))...)
	a.summarizeSent(sent, err == nil)
	if err != nil {
		return fmt.Errorf("%w\nthe next `driftledger scan --notify` sends them", err)
	}
	return nil
}
