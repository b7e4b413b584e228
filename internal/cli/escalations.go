package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/escalation"
	"github.com/driftledger/driftledger/internal/notify"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/view/terminal"
)

type escalationsOptions struct {
	store  storeFlags
	format terminal.Format
	notify bool
}

func (a *application) escalationsCommand() *cobra.Command {
	var o escalationsOptions
	command := &cobra.Command{
		Use:   "escalations",
		Short: "List the signs that drift is out of hand",
		Long: `List the signs that stand now, gravest first, and whether each has been sent:

    overdue        a finding is past its severity's deadline
    recurring      an IAM, network or data resource had 3 findings in 30 days
    repeated_diff  3 plans running had the same diff
    failed_apply   a pipeline's call on a resource failed in 3 runs
    renewed        an exception was renewed 3 times
    expired        an exception expired, and so reopened its finding
    review_due     a break-glass or incident change awaits its review
    requested      an exception awaits its approval
    overwritten    an apply overwrote what an exception covered

--notify sends each once: the last four to the resource's owner, the others to
the escalation channel. It needs SLACK_BOT_TOKEN.
On AWS an hourly job does this.`,
		Example: `  # What is out of hand?
  driftledger escalations

  # From cron, after a scan
  driftledger escalations --notify`,
		RunE: a.action(func(ctx context.Context, _ []string) error { return a.escalations(ctx, o) }),
	}
	a.storeFlags(command, &o.store)
	formatFlag(command, &o.format)
	command.Flags().BoolVar(&o.notify, "notify", false, "send to Slack those that have not been sent")
	return command
}

func (a *application) escalations(ctx context.Context, o escalationsOptions) error {
	client, err := a.slack(o.notify)
	if err != nil {
		return err
	}
	cfg, l, err := a.configured(ctx, o.store)
	if err != nil {
		return err
	}
	escalator := &escalation.Escalator{Ledger: l, Config: cfg, Now: a.env.Now}
	survey, err := escalator.Survey(ctx, outbox.Slack)
	if err != nil {
		return err
	}
	var messages int
	var unsent error
	if o.notify {
		notifier := &notify.Notifier{Ledger: l, Config: cfg, Sink: client, Now: a.env.Now}
		messages, unsent = notifier.Escalate(ctx, survey)
		if unsent != nil {
			unsent = fmt.Errorf("%w\nthe next `driftledger escalations --notify` tries again", unsent)
		}
	}
	count, err := terminal.Escalations().WriteAll(a.out, o.format, survey.Signs)
	finish(&err, a.out.Flush)
	switch {
	case count == 0:
		a.log.note("no escalations: nothing is out of hand")
	case o.notify:
		a.log.note(text.Count(messages, "message") + " posted")
	}
	return errors.Join(err, unsent)
}
