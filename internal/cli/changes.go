package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/trace"
	"github.com/driftledger/driftledger/internal/view/terminal"
)

type changesOptions struct {
	store  storeFlags
	format terminal.Format
	filterFlags
	statuses   []finding.Status
	outOfBand  bool
	unapproved bool
	emergency  bool
}

func (a *application) changesCommand() *cobra.Command {
	var o changesOptions
	command := &cobra.Command{
		Use:   "changes",
		Short: "List stored changes and failed calls",
		Long: `List the stored changes and failed calls, oldest first, as last amended. With no
filter, that is all of them; with several, those that match every one.

` + filterHelp + `

In CSV, a change has a row for each resource.`,
		Example: `  # What bypassed the pipelines this past week?
  driftledger changes --out-of-band --since 7d

  # The history of one resource
  driftledger changes --resource sg-0a1b2c3d4e5f60718

  # A month of one team's changes, for a spreadsheet
  driftledger changes --owner payments --period 2026-11 --format csv > nov.csv

  # What bypassed the pipeline in production that quarter, and is still open?
  driftledger changes --account prod --period 2026-Q4 --status open`,
		RunE: a.action(func(ctx context.Context, _ []string) error { return a.changes(ctx, o) }),
	}
	a.storeFlags(command, &o.store)
	formatFlag(command, &o.format)
	a.filterFlags(command, &o.filterFlags)
	choicesFlag(command, &o.statuses, "status", "only those in a finding with `STATUS`", append(finding.UnreconciledStatuses(), finding.Reconciled)...)
	command.Flags().BoolVar(&o.outOfBand, "out-of-band", false, "only those from console, cli, iac or sdk")
	command.Flags().BoolVar(&o.unapproved, "unapproved", false, "only a pipeline's that trace found nobody to have approved")
	command.Flags().BoolVar(&o.emergency, "emergency", false, "only those under a break-glass role or in an incident")
	command.MarkFlagsMutuallyExclusive("out-of-band", "unapproved")
	return command
}

// origins lists the governed origins, then those out of band.
func origins() []origin.Origin {
	return []origin.Origin{origin.Pipeline, origin.Automation, origin.Service, origin.Console, origin.CLI, origin.IaC, origin.SDK}
}

func (a *application) changes(ctx context.Context, o changesOptions) (err error) {
	cfg, l, err := a.configured(ctx, o.store)
	if err != nil {
		return err
	}
	filters, err := o.read(cfg)
	if err != nil {
		return err
	}
	filters = either(filters, o.statuses, func(f *ledger.Filter, status finding.Status) { f.Status = status })
	for i := range filters {
		filters[i].OutOfBand, filters[i].Emergency = o.outOfBand, o.emergency
	}
	filters, err = o.resolve(ctx, l, filters)
	if err != nil {
		return err
	}
	unknown := 0
	changes := stream.Filter(trace.Joined(ctx, l.Store, l.Changes(ctx, filters...)), func(c *judge.Change) (bool, error) {
		if c.Run.Review == origin.ReviewUnknown {
			unknown++
		}
		return !o.unapproved || c.Run.Review == origin.Unapproved, nil
	})
	count, err := terminal.Changes(cfg).Write(a.out, o.format, changes)
	if err == nil && o.unapproved && unknown > 0 {
		a.log.warn("the review of " + text.Count(unknown, "other change") + " is unknown: `driftledger trace` has not looked it up, or could not tell")
	}
	switch {
	case err != nil || count > 0:
	case takeAll(filters) && !o.unapproved:
		a.log.note("the ledger holds no changes; `driftledger scan INPUT` records them")
	default:
		a.log.note("no changes match these filters")
		return a.adviseOnActor(ctx, l, o.actors)
	}
	return err
}

// adviseOnActor speaks up if it was the actors' names that matched nothing.
func (a *application) adviseOnActor(ctx context.Context, l *ledger.Ledger, actors []string) error {
	filters := either([]ledger.Filter{{}}, actors, func(f *ledger.Filter, actor string) { f.Actor = actor })
	for _, err := range l.Changes(ctx, filters...) {
		return err
	}
	if !takeAll(filters) {
		a.log.hint("--actor takes the full name, as the ACTOR column of `driftledger changes` shows it")
	}
	return nil
}
