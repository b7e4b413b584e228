package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/lookup"
	"github.com/driftledger/driftledger/internal/trace"
	"github.com/driftledger/driftledger/internal/view/markdown"
	"github.com/driftledger/driftledger/internal/view/terminal"
)

// anyStatus is the value of --status that takes every finding.
const anyStatus finding.Status = "all"

// asMarkdown is the --format of a comment on a pull request.
const asMarkdown terminal.Format = "markdown"

type findingsOptions struct {
	store    storeFlags
	format   terminal.Format
	statuses []finding.Status
	filterFlags
	exitCode bool
}

func (a *application) findingsCommand() *cobra.Command {
	var o findingsOptions
	command := &cobra.Command{
		Use:   "findings",
		Short: "List the resources that are out of line",
		Long: `List findings in the order in which they opened; by default, those that are not
reconciled. A finding is one resource's episode of being out of line:

    drift      it is managed, and was changed out of band
    unmanaged  it is in no state, and was created or changed out of band
    foreign    it was changed by a pipeline other than its state's

The table says unresolved for a write whose record names no resource.

Dates go by when a finding opened. --actor, --call and the like take a finding
if any of its changes fits.

--exit-code exits with 1 if the ledger has never read a record or a plan, as it
cannot tell then whether anything is out of line.

` + filterHelp,
		Example: `  # What is out of line for one team?
  driftledger findings --owner payments

  # Fail a job while a state has anything open; for pull requests, see gate
  driftledger findings --state network --exit-code

  # The same, as a comment for a pull request
  driftledger findings --state network --format markdown

  # Everything, for a script
  driftledger findings --status all --format jsonl`,
		RunE: a.action(func(ctx context.Context, _ []string) error { return a.findings(ctx, o) }),
	}
	a.storeFlags(command, &o.store)
	o.format = terminal.Table
	choiceFlag(command, &o.format, "format", "write `FORMAT`", append(terminal.Formats(), asMarkdown)...)
	choicesFlag(command, &o.statuses, "status", "only those with `STATUS`", finding.Open, finding.Acknowledged, finding.Excepted, finding.Reconciled, anyStatus)
	a.filterFlags(command, &o.filterFlags)
	command.Flags().BoolVar(&o.exitCode, "exit-code", false, "exit with status 2 if a listed finding is open or acknowledged")
	return command
}

func (a *application) findings(ctx context.Context, o findingsOptions) (err error) {
	statuses := o.statuses
	switch {
	case len(statuses) == 0:
		statuses = finding.UnreconciledStatuses()
	case slices.Contains(statuses, anyStatus):
		statuses = nil
	}
	cfg, err := a.config(ctx)
	if err != nil {
		return err
	}
	filters, err := o.read(cfg)
	if err != nil {
		return err
	}
	for _, owner := range o.owners {
		if _, known := cfg.Owner(owner); o.exitCode && owner != "" && !known {
			return fmt.Errorf("the configuration has no owner named %q, and a gate must not pass on a typo", owner)
		}
	}
	l, err := a.openLedger(ctx, o.store)
	if err != nil {
		return err
	}
	filters, err = o.resolve(ctx, l, filters)
	if err != nil {
		return err
	}
	if err := a.warnOfUnreadStates(ctx, l); err != nil {
		return err
	}

	open := false
	listed := l.Findings(ctx, ofFindings(filters, statuses)...)
	if o.exitCode && len(o.states) > 0 && !slices.Contains(o.states, "") {
		listed = stream.Concat(listed, lookup.Contested(ctx, l, ofFindings(filters, statuses)...))
	}
	found := stream.Map(listed, func(f *finding.Finding) (*finding.Finding, error) {
		open = open || f.Outstanding()
		return f, nil
	})
	if o.exitCode {
		if err := app.RefuseUninformedGate(ctx, l, found); err != nil {
			return err
		}
	}
	var count int
	if o.format == asMarkdown {
		runBehind := func(f *finding.Finding) (origin.Run, error) { return trace.RunBehind(ctx, l, f) }
		count, err = markdown.WriteComment(a.out, strings.Join(o.states, ", "), found, runBehind)
	} else {
		count, err = terminal.Findings().Write(a.out, o.format, found)
	}
	switch {
	case err != nil:
		return err
	case open && o.exitCode:
		return errOpenFindings
	case count > 0:
	case !takeAll(filters) || len(o.statuses) > 0 && statuses != nil:
		a.log.note("no findings match these filters")
	default:
		return a.noteNoFindings(ctx, l)
	}
	return nil
}

// noteNoFindings tells a clean ledger from one that a failed scan left empty.
func (a *application) noteNoFindings(ctx context.Context, l *ledger.Ledger) error {
	judgedUnder, err := l.LastConfiguration(ctx)
	switch {
	case err != nil:
		return err
	case judgedUnder == "":
		a.log.note("no findings: the ledger holds no changes, so see that a scan has read your trail")
	default:
		a.log.note("no findings: nothing scanned so far is out of line")
	}
	return nil
}
