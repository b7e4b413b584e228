package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ingest"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/view"
)

// deciding is a decision as the command line gives it.
type deciding struct {
	finding.Decision
	store  storeFlags
	notify bool
}

// decisionCommand completes a command that takes the decision o on the finding that its argument names.
func (a *application) decisionCommand(o *deciding, command *cobra.Command) *cobra.Command {
	command.Args = func(_ *cobra.Command, args []string) error {
		if len(args) != 1 {
			return errors.New("give one finding's ID, as `driftledger findings` lists it; put a name or reason with spaces in quotes")
		}
		return nil
	}
	command.ValidArgsFunction = cobra.NoFileCompletions
	command.RunE = a.action(func(ctx context.Context, args []string) error {
		return a.decide(ctx, strings.ToLower(strings.TrimSpace(args[0])), *o)
	})
	a.storeFlags(command, &o.store)
	a.textFlag(command, &o.By, "by", "record that `PERSON` decided (default $DRIFTLEDGER_USER)", nil)
	a.textFlag(command, &o.Reason, "reason", "record `TEXT` as the reason", nil)
	command.Flags().BoolVar(&o.notify, "notify", false, "tell the sinks now, and send every other unsent alert")
	return command
}

func (a *application) decide(ctx context.Context, id string, o deciding) error {
	o.Finding, o.Via = id, "cli"
	who, err := a.decider(ctx, o.By, o.store)
	if err != nil {
		return err
	}
	o.By, o.Identity = who.name, who.identity
	service, err := a.decisionService(ctx, o.store)
	if err != nil {
		return err
	}
	if err := a.checkNotify(service.Config, o.notify); err != nil {
		return err
	}
	if o.Verb == finding.MarkReviewed && !strings.HasPrefix(id, "f-") {
		err = a.reviewChange(ctx, service, id, o.Decision)
	} else {
		err = a.decideOnFinding(ctx, service, o.Decision)
	}
	if refusal, ok := errors.AsType[finding.Refusal](err); ok {
		return fmt.Errorf("%s: %w", id, refusal)
	}
	if err != nil || !o.notify {
		return err
	}
	return a.notify(ctx, service, ingest.Tally{})
}

func (a *application) decideOnFinding(ctx context.Context, service app.Service, d finding.Decision) error {
	f, changed, err := service.Decide(ctx, d)
	if errors.Is(err, ledger.ErrNoFinding) {
		return fmt.Errorf("the ledger has no finding %q\n`driftledger findings --status all` lists their IDs", d.Finding)
	}
	if err != nil {
		return err
	}
	a.sayDecided(f.ID, view.Full.After(d.Verb, f), changed)
	if d.Verb != finding.Undo {
		return nil
	}
	return a.adviseUndo(ctx, service.Ledger, f)
}

func (a *application) reviewChange(ctx context.Context, service app.Service, eventID string, d finding.Decision) error {
	reviewer, changed, err := service.ReviewChange(ctx, eventID, d)
	if errors.Is(err, ledger.ErrNoEmergency) {
		return fmt.Errorf("the ledger has no finding or emergency change %q\n`driftledger escalations` lists the reviews that are due", eventID)
	}
	if err == nil {
		a.sayDecided(eventID, "reviewed by "+reviewer, changed)
	}
	return err
}

func (a *application) sayDecided(id, standing string, changed bool) {
	said := "is already " + standing + "; nothing changed."
	if changed {
		said = "is " + standing + "."
	}
	a.out.Print(text.Plain, "", "  ", id+" "+said)
}

// adviseUndo prints what is left to do. A command is never wrapped, so that it can be pasted.
func (a *application) adviseUndo(ctx context.Context, l *ledger.Ledger, f *finding.Finding) error {
	advice, err := l.UndoAdvice(ctx, f.ID)
	if err != nil {
		return err
	}
	for _, line := range view.Undoing(f, advice) {
		if line[0].Listing {
			a.out.Line("  " + line.String())
		} else {
			a.out.Print(text.Plain, "", "", line.String())
		}
	}
	return nil
}

func (a *application) findingCommand() *cobra.Command {
	command := commandGroup("finding", "Acknowledge, take, undo, close, reopen or review a finding")
	add := func(verb finding.Verb, sub *cobra.Command) *cobra.Command {
		command.AddCommand(a.decisionCommand(&deciding{Decision: finding.Decision{Verb: verb}}, sub))
		return sub
	}
	add(finding.Acknowledge, &cobra.Command{
		Use:     "ack ID",
		Aliases: []string{"acknowledge"},
		Short:   "Say that a finding has been seen",
		Long: `Say that a finding has been seen. It stays in the list, and still stops a
pipeline that uses findings --exit-code.`,
		Example: `  driftledger finding ack f-940bc8372ecdff69 --by dana@example.com`,
	})
	add(finding.Take, &cobra.Command{
		Use:     "take ID",
		Short:   "Become a finding's assignee",
		Long:    "Become the person who deals with a finding, in place of anyone before.",
		Example: `  driftledger finding take f-940bc8372ecdff69 --by dana@example.com --notify`,
	})
	add(finding.Undo, &cobra.Command{
		Use:   "undo ID",
		Short: "Choose to undo a finding's changes",
		Long: `Choose to undo a finding's changes, so that the gate passes a plan that
overwrites them. A further change to the resource takes the choice back. While
an exception lasts, only its owner, its requester or an approver may choose so.

For a change that no apply undoes, it prints the AWS CLI command that does,
where the record allows. driftledger never runs it.`,
		Example: `  driftledger finding undo f-940bc8372ecdff69 --by dana@example.com`,
	})
	must(add(finding.Close, &cobra.Command{
		Use:   "close ID --reason TEXT",
		Short: "Close a finding by hand",
		Long: `Close a finding by hand, as "manual". A repair that CloudTrail, a state or a
plan shows closes it with no command, so this is for the rest. Whoever made a
high or critical change in it cannot close it.`,
		Example: `  driftledger finding close f-940bc8372ecdff69 --by omar@example.com \
    --reason "the account was closed"`,
	}).MarkFlagRequired("reason"))
	must(add(finding.Reopen, &cobra.Command{
		Use:   "reopen ID --reason TEXT",
		Short: "Take back a close by hand",
		Long: `Open again a finding that was closed by hand, unless its drift has since gone or
is in a later finding. It keeps its ID, and the time at which it first opened.`,
		Example: `  driftledger finding reopen f-940bc8372ecdff69 --by omar@example.com \
    --reason "the port is still open"`,
	}).MarkFlagRequired("reason"))
	must(add(finding.MarkReviewed, &cobra.Command{
		Use:   "review ID --reason TEXT",
		Short: "Record the review of an emergency change",
		Long: `Record the review of a change that was made under a break-glass role or in an
incident window. It does not close the finding.

ID is the event ID of one change, which need be in no finding. A finding's ID
stands for each of its changes that is owed a review.`,
		Example: `  driftledger finding review f-940bc8372ecdff69 --by omar@example.com \
    --reason "needed to restore checkout; the code will follow"`,
	}).MarkFlagRequired("reason"))
	return command
}
