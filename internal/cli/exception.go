package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/base/input"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/export"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/view/terminal"
)

func (a *application) exceptionCommand() *cobra.Command {
	command := commandGroup("exception", "Request, approve and list exceptions")
	approve := a.decisionCommand(&deciding{Decision: finding.Decision{Verb: finding.Approve}}, &cobra.Command{
		Use:   "approve ID",
		Short: "Approve the exception that a finding awaits",
		Long: `Approve the exception that a finding awaits. The approver must be among the
configuration's approvers, and not be the person who asked, the exception's
owner, or one who made a change in the finding. On a deployment's table, the
configuration is the hub's.

Nothing vouches for --by, so the name is marked as typed. With --table, your AWS
identity is stored beside it.`,
		Example: `  driftledger exception approve f-940bc8372ecdff69 --by omar@example.com`,
	})
	command.AddCommand(a.exceptionRequestCommand(), approve, a.exceptionListCommand())
	return command
}

func (a *application) exceptionRequestCommand() *cobra.Command {
	o := &deciding{Decision: finding.Decision{Verb: finding.RequestException, Scope: finding.TheseChanges}}
	command := a.decisionCommand(o, &cobra.Command{
		Use:   "request ID --until DATE --reason TEXT",
		Short: "Ask that a resource may stay out of line until a date",
		Long: `Ask that a resource may stay out of line, for a year at most. The finding stays
open until someone else approves, and reopens when the exception expires.

DATE is a UTC day, which is included (2027-03-31), a time (2027-03-31 17:00), or
a span from now (36h, 30d). A span of whole days includes its last day.

The scope "changes" covers the changes made so far, so another one reopens the
finding. "resource" covers any change to the resource.`,
		Example: `  driftledger exception request f-940bc8372ecdff69 --by dana@example.com \
    --until 14d --reason "the vendor needs SSH during the migration"`,
	})
	command.Flags().Var(expiry{&o.Until, a.env.Now}, "until", "expire after `DATE`")
	must(command.RegisterFlagCompletionFunc("until", cobra.FixedCompletions([]string{"7d", "30d", "90d"}, cobra.ShellCompDirectiveNoFileComp)))
	choiceFlag(command, &o.Scope, "scope", "cover `SCOPE`", finding.TheseChanges, finding.TheResource)
	a.textFlag(command, &o.Owner, "owner", "make `NAME` answer for the exception (default: whoever asks)", ownerNames)
	must(command.MarkFlagRequired("until"))
	must(command.MarkFlagRequired("reason"))
	return command
}

// expiry is a flag that takes the end of something, as a day, a time or a span from now.
type expiry struct {
	at  *time.Time
	now func() time.Time
}

func (expiry) Type() string { return "date" }

func (e expiry) String() string {
	if e.at.IsZero() {
		return ""
	}
	return e.at.Format(time.RFC3339)
}

func (e expiry) Set(text string) error {
	now := e.now().UTC()
	span, notSpan := config.ParseSpan(text)
	_, end, notTime := input.ParseTime(text)
	switch {
	case notSpan == nil && span%wholeDay == 0 && !strings.ContainsAny(text, "hH"):
		// Ending with the day makes the same command, run again, the same request.
		*e.at = now.Add(span).Truncate(wholeDay).Add(wholeDay)
	case notSpan == nil:
		*e.at = now.Add(span).Truncate(time.Minute)
	case notTime == nil:
		*e.at = end
	default:
		return fmt.Errorf("%w, or give a span such as 36h or 30d", notTime)
	}
	return nil
}

func (a *application) exceptionListCommand() *cobra.Command {
	var store storeFlags
	var format terminal.Format
	var owners []string
	command := &cobra.Command{
		Use:   "list",
		Short: "List the exceptions that are held, awaiting approval or expired",
		Long: `List the exceptions of findings that are not reconciled. Each is one of:

    awaiting  someone has asked for it, and nobody has approved it yet
    held      it is approved and in force
    expired   its date has passed, so its finding is open again
    exceeded  a change outside its scope has reopened its finding`,
		Example: `  driftledger exception list --owner payments`,
		RunE:    a.action(func(ctx context.Context, _ []string) error { return a.listExceptions(ctx, store, format, owners) }),
	}
	a.storeFlags(command, &store)
	formatFlag(command, &format)
	a.textsFlag(command, &owners, "owner", "only those on resources of the owner `NAME`", ownerNames)
	return command
}

func (a *application) listExceptions(ctx context.Context, store storeFlags, format terminal.Format, owners []string) error {
	_, l, err := a.configured(ctx, store)
	if err != nil {
		return err
	}
	filters := []ledger.FindingFilter{{Statuses: finding.UnreconciledStatuses(), Brief: true}}
	filters = either(filters, owners, func(f *ledger.FindingFilter, owner string) { f.Owner = owner })
	var exceptions []export.Exception
	for f, err := range l.Findings(ctx, filters...) {
		if err != nil {
			return err
		}
		exceptions = append(exceptions, export.ExceptionsOf(f, a.env.Now())...)
	}
	count, err := terminal.Exceptions().WriteAll(a.out, format, exceptions)
	if err == nil && count == 0 {
		a.log.note("no exceptions to list")
	}
	return err
}
