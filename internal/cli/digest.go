package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/digest"
	"github.com/driftledger/driftledger/internal/export"
	"github.com/driftledger/driftledger/internal/notify"
	"github.com/driftledger/driftledger/internal/view/markdown"
	"github.com/driftledger/driftledger/internal/view/terminal"
)

type digestFormat string

const (
	digestText     digestFormat = "text"
	digestJSON     digestFormat = "json"
	digestMarkdown digestFormat = "markdown"
)

type digestOptions struct {
	store  storeFlags
	week   day
	format digestFormat
	owner  string
	notify bool
	all    bool
}

func (a *application) digestCommand() *cobra.Command {
	o := digestOptions{format: digestText}
	command := &cobra.Command{
		Use:   "digest",
		Short: "Sum up a week: what needs action, and the trends",
		Long: `Sum up an ISO week, in the configuration's digest.timezone: whether control is
improving, any gaps in the records, what needs action, and the main figures with
their trends over 8 weeks. --all, Markdown and JSON have every figure.

--notify sends the organisation's digest and each owner's to Slack, or with
--owner only that one. Each is sent once, so a second run sends only what
failed. It needs SLACK_BOT_TOKEN, and uses SLACK_API_URL if it is set.

` + dateForms,
		Example: `  # Last week, for the organisation
  driftledger digest

  # One team's week, for a wiki
  driftledger digest --week 2026-W49 --owner payments --format markdown`,
		RunE: a.action(func(ctx context.Context, _ []string) error { return a.digest(ctx, o) }),
	}
	a.storeFlags(command, &o.store)
	a.dayFlag(command, &o.week, "week", "the week that `DATE` starts in (default the last complete one)")
	choiceFlag(command, &o.format, "format", "write `FORMAT`", digestText, digestJSON, digestMarkdown)
	a.textFlag(command, &o.owner, "owner", "the digest of the owner `NAME`", ownerNames)
	command.Flags().BoolVar(&o.notify, "notify", false, "also send it to Slack, once")
	command.Flags().BoolVar(&o.all, "all", false, "print every figure, and not only what fits on a screen")
	takeOnce(command, "owner")
	return command
}

func (a *application) digest(ctx context.Context, o digestOptions) (err error) {
	cfg, err := a.config(ctx)
	if err != nil {
		return err
	}
	now := a.env.Now()
	week := digest.LastComplete(now, cfg.Zone())
	switch {
	case o.week.isTime():
		week = digest.WeekOf(o.week.start, cfg.Zone())
	case !o.week.start.IsZero():
		week = digest.WeekOf(o.week.start, time.UTC) // a day is the same day in any zone
	}
	client, err := a.slack(o.notify)
	if err != nil {
		return err
	}
	l, err := a.openLedger(ctx, o.store)
	if err != nil {
		return err
	}
	set, err := digest.Compute(ctx, l, cfg, week, now)
	if err != nil {
		return err
	}
	d := set[o.owner]
	if d == nil {
		return fmt.Errorf("there is no owner named %q\nthe owners are: %s", o.owner, cmp.Or(strings.Join(set[""].Owners, ", "), "none"))
	}
	if err := a.writeDigest(d, cfg, o); err != nil || !o.notify {
		return err
	}
	if err := set.Save(ctx, l); err != nil {
		return err
	}
	if o.owner != "" {
		set = digest.Set{o.owner: d}
	}
	connect := func(context.Context) (notify.Sink, error) { return client, nil }
	sender := notify.DigestSender{Ledger: l, Config: cfg, SinkName: client.Name(), Connect: connect}
	posted, err := sender.Send(ctx, set)
	if posted > 0 {
		a.log.note("sent " + text.Count(posted, "digest") + " to Slack")
	} else if err == nil {
		a.log.note("nothing to send: the digest of " + week.String() + " has already gone")
	}
	return err
}

func (a *application) writeDigest(d *digest.Digest, cfg *config.Config, o digestOptions) error {
	switch o.format {
	case digestJSON:
		if err := export.WriteJSON(a.out, d); err != nil {
			return fmt.Errorf("write the digest: %w", err)
		}
	case digestMarkdown:
		a.out.Line(strings.TrimSuffix(markdown.Digest(d, cfg), "\n"))
	default:
		terminal.WriteDigest(a.out, d, cfg, o.all)
	}
	return a.out.Flush()
}
