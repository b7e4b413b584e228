package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/catalog"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ingest"
	"github.com/driftledger/driftledger/internal/redact"
	"github.com/driftledger/driftledger/internal/view"
)

func (a *application) unmanagedCommand() *cobra.Command {
	return commandGroup("unmanaged", "Record what is to become of an unmanaged resource",
		a.unmanagedDecideCommand(), a.unmanagedApproveCommand(), a.unmanagedHistoryCommand())
}

func (a *application) unmanagedDecideCommand() *cobra.Command {
	var terms coverage.Disposition
	command := a.dispositionCommand(&cobra.Command{
		Use:   "decide ARN --way WAY",
		Short: "Decide to import, rebuild, retire or exclude a resource",
		Long: `Decide what is to become of an unmanaged resource. Give its ARN as the inventory
spells it. The decision replaces any earlier one, and all are kept.

An exclusion needs an owner, a reason and a review date within a year. It counts
once someone else approves it, and lapses after that date. DATE is a UTC day,
which is included (2027-03-31), or a span from now (90d).`,
		Example: `  driftledger unmanaged decide arn:aws:s3:::old-exports --way retire \
    --by dana@example.com
  driftledger unmanaged decide arn:aws:s3:::vendor-drop --way exclude \
    --by dana@example.com --owner payments --review 90d \
    --reason "the vendor's installer manages it"`,
	}, func(cfg *config.Config, arn string, who decider, latest *coverage.Disposition) (*coverage.Disposition, error) {
		d := terms
		d.ARN, d.By, d.Identity, d.At = arn, who.name, who.identity, a.env.Now().UTC()
		d.Config = cfg.Hash
		d.Owner, d.Reason = strings.TrimSpace(d.Owner), redact.Reason(strings.TrimSpace(d.Reason))
		if err := d.Check(); err != nil {
			return nil, err
		}
		if d.Repeats(latest) {
			return latest, nil
		}
		return &d, nil
	})
	choiceFlag(command, &terms.Way, "way", "the `WAY` out", coverage.WayImport, coverage.WayRebuild, coverage.WayRetire, coverage.WayExclude)
	a.textFlag(command, &terms.Owner, "owner", "make the owner `NAME` answer for it", ownerNames)
	a.textFlag(command, &terms.Reason, "reason", "record `TEXT` as the reason", nil)
	command.Flags().Var(expiry{&terms.Review, a.env.Now}, "review", "let the exclusion lapse after `DATE`")
	must(command.RegisterFlagCompletionFunc("review", cobra.FixedCompletions([]string{"30d", "90d", "365d"}, cobra.ShellCompDirectiveNoFileComp)))
	must(command.MarkFlagRequired("way"))
	return command
}

func (a *application) unmanagedApproveCommand() *cobra.Command {
	return a.dispositionCommand(&cobra.Command{
		Use:   "approve ARN",
		Short: "Approve the exclusion that a resource awaits",
		Long: `Approve the exclusion that a resource awaits. The approver must be among the
configuration's approvers, or those of the exclusion's owner, and must not be
the person who asked, or its owner. On a deployment's table, the configuration
is the hub's.

Nothing vouches for --by, so the name is marked as typed. With --table, your AWS
identity is stored beside it.`,
		Example: `  driftledger unmanaged approve arn:aws:s3:::vendor-drop --by omar@example.com`,
	}, func(cfg *config.Config, _ string, who decider, latest *coverage.Disposition) (*coverage.Disposition, error) {
		return latest.Approved(who.name, who.identity, a.env.Now().UTC(), cfg)
	})
}

// disposing gives what the latest decision on a resource becomes.
type disposing func(cfg *config.Config, arn string, who decider, latest *coverage.Disposition) (*coverage.Disposition, error)

// dispositionCommand completes a command that takes a step on the resource that its argument names.
func (a *application) dispositionCommand(command *cobra.Command, step disposing) *cobra.Command {
	var store storeFlags
	var by string
	command.Args, command.ValidArgsFunction = oneARN, cobra.NoFileCompletions
	command.RunE = a.action(func(ctx context.Context, args []string) error {
		return a.dispose(ctx, store, strings.TrimSpace(args[0]), by, step)
	})
	a.storeFlags(command, &store)
	a.textFlag(command, &by, "by", "record that `PERSON` decided (default $DRIFTLEDGER_USER)", nil)
	return command
}

func oneARN(_ *cobra.Command, args []string) error {
	if len(args) != 1 {
		return errors.New("give one resource's ARN; put a name or reason with spaces in quotes")
	}
	if _, ok := catalog.ParseARN(strings.TrimSpace(args[0])); !ok {
		return fmt.Errorf("%q is not an ARN: give it as the inventory spells it", args[0])
	}
	return nil
}

func (a *application) dispose(ctx context.Context, store storeFlags, arn, by string, step disposing) error {
	who, err := a.decider(ctx, by, store)
	if err != nil {
		return err
	}
	service, err := a.decisionService(ctx, store)
	if err != nil {
		return err
	}
	if err := ingest.KeepConfiguration(ctx, service.Ledger, service.Config); err != nil {
		return err
	}
	d, changed, err := coverage.Dispose(ctx, service.Ledger.Store, arn, func(latest *coverage.Disposition) (*coverage.Disposition, error) {
		return step(service.Config, arn, who, latest)
	})
	if refusal, ok := errors.AsType[finding.Refusal](err); ok {
		return fmt.Errorf("%s: %w", arn, refusal)
	}
	if err != nil {
		return err
	}
	a.out.Print(text.Plain, "", "  ", arn)
	a.out.Print(text.Plain, "  ", "  ", view.Disposition(d))
	if !changed {
		a.log.note("nothing changed")
	}
	return nil
}

func (a *application) unmanagedHistoryCommand() *cobra.Command {
	var store storeFlags
	command := &cobra.Command{
		Use:               "history ARN",
		Short:             "List every decision on a resource, oldest first",
		Example:           `  driftledger unmanaged history arn:aws:s3:::vendor-drop`,
		Args:              oneARN,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.action(func(ctx context.Context, args []string) error {
			_, l, err := a.configured(ctx, store)
			if err != nil {
				return err
			}
			all, err := coverage.DispositionHistory(ctx, l.Store, strings.TrimSpace(args[0]))
			if err == nil && len(all) == 0 {
				a.log.note("nothing has been decided on this resource")
			}
			for _, d := range all {
				a.out.Print(text.Plain, d.At.UTC().Format(time.DateOnly)+"  ", strings.Repeat(" ", 12), view.Disposition(d))
			}
			return err
		}),
	}
	a.storeFlags(command, &store)
	return command
}
