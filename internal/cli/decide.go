package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ingest"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/notify"
)

// deciding is a decision as the command line gives it.
type deciding struct {
	finding.Decision
	store  storeFlags
	notify bool
}

// decisionCommand completes a command that takes the decision o on the finding that its argument names.
func (a *app) decisionCommand(o *deciding, command *cobra.Command) *cobra.Command {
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
	command.Flags().BoolVar(&o.notify, "notify", false, "update Slack now, and send every other unsent alert")
	return command
}

func (a *app) decide(ctx context.Context, id string, o deciding) (err error) {
	o.Finding, o.Via = id, "cli"
	if o.By = strings.TrimSpace(cmp.Or(o.By, a.env.Getenv("DRIFTLEDGER_USER"))); o.By == "" {
		return errors.New("a decision needs a name: give --by, or set DRIFTLEDGER_USER")
	}
	client, err := a.slack(o.notify)
	if err != nil {
		return err
	}
	cfg, err := a.config(ctx)
	if err != nil {
		return err
	}
	book, closeLedger, err := a.openLedger(ctx, o.store)
	if err != nil {
		return err
	}
	defer finish(&err, closeLedger)

	f, changed, err := book.Decide(ctx, id, o.Decision, cfg.MayApprove)
	if errors.Is(err, ledger.ErrNoFinding) {
		return fmt.Errorf("the ledger has no finding %q\n`driftledger findings --status all` lists their IDs", id)
	}
	if refusal, ok := errors.AsType[finding.Refusal](err); ok {
		return fmt.Errorf("%s: %w", id, refusal)
	}
	if err != nil {
		return err
	}
	said := unchanged(o.Verb, f) + "; nothing changed."
	if changed {
		said = decided(o.Decision, f) + "."
	}
	a.out.Print(text.Plain, "", "  ", f.ID+" "+said)
	if !o.notify {
		return nil
	}
	notifier := &notify.Notifier{Ledger: book, Config: cfg, Slack: client, Now: a.env.Now, Warn: a.log.warn}
	return a.notify(ctx, notifier, ingest.Tally{})
}

// decided says what a decision did, in words that follow the finding's id.
func decided(d finding.Decision, f *finding.Finding) string {
	switch d.Verb {
	case finding.Acknowledge:
		return "is acknowledged by " + d.By
	case finding.Take:
		return "is assigned to " + d.By
	case finding.Close:
		return "is closed by " + d.By
	case finding.MarkReviewed:
		return "is reviewed by " + d.By
	default:
		return exceptionStanding(d.Verb, f)
	}
}

// unchanged says why a decision had nothing to do.
func unchanged(verb finding.Verb, f *finding.Finding) string {
	switch {
	case verb == finding.Take:
		return "is already assigned to " + f.Assignee
	case verb == finding.MarkReviewed && f.Review != nil:
		return "is already reviewed by " + f.Review.By
	case verb == finding.RequestException || verb == finding.Approve:
		return exceptionStanding(verb, f)
	default:
		return "is already " + string(f.Status)
	}
}

func exceptionStanding(verb finding.Verb, f *finding.Finding) string {
	const layout = "2006-01-02 15:04 UTC"
	switch {
	case verb == finding.RequestException && f.Request != nil:
		return "awaits approval of an exception until " + f.Request.Until.UTC().Format(layout)
	case f.Status == finding.Excepted:
		return "is excepted until " + f.Exception.Until.UTC().Format(layout)
	default:
		return "is " + string(f.Status) + ", which the exception does not alter"
	}
}
