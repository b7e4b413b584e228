package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/adapter/aws/bucketrole"
	"github.com/driftledger/driftledger/internal/adapter/aws/queue"
	"github.com/driftledger/driftledger/internal/adapter/aws/trailqueue/trailsqs"
	"github.com/driftledger/driftledger/internal/app/backfill"
	"github.com/driftledger/driftledger/internal/app/scan"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/deployment"
)

type backfillOptions struct {
	table, account, region, trail string
	since, until                  day
	again, noWait                 bool
}

func (a *application) backfillCommand() *cobra.Command {
	var o backfillOptions
	command := &cobra.Command{
		Use:   "backfill --table NAME --since DATE",
		Short: "Load the trail's history into a deployment",
		Long: `Queue the trail's files for the ingest function, then wait until it has read
them. Old changes open findings, but do not reach Slack. After an interruption,
the same command goes on from where it stopped.`,
		Example: `  # Everything since October
  driftledger backfill --table driftledger --since 2026-10-01

  # One account's last week, without waiting
  driftledger backfill --table driftledger --since 7d \
    --account 111122223333 --no-wait`,
		RunE: a.action(func(ctx context.Context, _ []string) error { return a.backfill(ctx, o) }),
	}
	a.textFlag(command, &o.table, "table", "use the deployment whose table is `NAME`", nil)
	a.dayFlag(command, &o.since, "since", "start with the files of `DATE`")
	a.dayFlag(command, &o.until, "until", "end with the files of `DATE` (default today)")
	a.textFlag(command, &o.account, "account", "queue only the files of `ACCOUNT`, an id or a configured name", accountNames)
	a.textFlag(command, &o.region, "region", "queue only the files of `REGION`", nil)
	a.textFlag(command, &o.trail, "trail", "list this s3:// `FOLDER`, which holds AWSLogs/ and lies within the deployment's trail", nil)
	command.Flags().BoolVar(&o.again, "again", false, "start from the beginning, even if files were queued before")
	command.Flags().BoolVar(&o.noWait, "no-wait", false, "stop once the files are queued")
	takeOnce(command, "account", "region")
	must(command.MarkFlagRequired("table"))
	must(command.MarkFlagRequired("since"))
	return command
}

func (o backfillOptions) scope(deployed string) (backfill.Scope, error) {
	trail, err := backfill.Folder(deployed, o.trail)
	if err != nil {
		return backfill.Scope{}, err
	}
	_, _, err = period(o.since, o.until)
	return backfill.Scope{
		Trail: trail, Since: o.since.first(), Until: o.until.last(),
		Account: o.account, Region: strings.ToLower(strings.TrimSpace(o.region)),
	}, err
}

func (a *application) backfill(ctx context.Context, o backfillOptions) (err error) {
	if o.region != "" && !config.IsRegion(strings.ToLower(strings.TrimSpace(o.region))) {
		return fmt.Errorf("--region %q is not a region code, such as eu-west-1", o.region)
	}
	if o.account != "" {
		cfg, err := a.config(ctx)
		if err != nil {
			return err
		}
		o.account, err = accountID(cfg, strings.TrimSpace(o.account))
		if err != nil {
			return err
		}
	}
	hub, manifest, err := a.findDeployment(ctx, o.table)
	if err != nil {
		return err
	}
	scope, err := o.scope(manifest.Trail)
	if err != nil {
		return err
	}
	l, err := a.openLedger(ctx, storeFlags{table: o.table})
	if err != nil {
		return err
	}
	cfg, err := a.aws()
	if err != nil {
		return err
	}
	sender := trailsqs.Sender{SQS: sqs.NewFromConfig(cfg)}
	sender.Queue, err = queue.URL(ctx, sender.SQS, hub.NameOf(deployment.Backfill))
	if err != nil {
		return err
	}
	if o.again {
		if err := backfill.Bookmarks(l.Store, scope.Run()).Clear(ctx); err != nil {
			return err
		}
	}

	advance, done := a.log.progress("queueing files", 0, scan.Items)
	count, err := backfill.Backfill{Scope: scope, Ledger: l, S3: trailRoles(manifest).S3(cfg), Sender: sender, Now: a.env.Now()}.Queue(ctx, advance)
	done()
	switch {
	case err != nil:
		return fmt.Errorf("%w\nthe same command, with --since %s and no --again, goes on from here", err, &o.since)
	case count == backfill.Count{}:
		return fmt.Errorf("no file of the trail at %s matches\ncheck --since, --until, --account and --region", scope.Trail)
	}
	a.sayQueued(count)
	if o.noWait {
		return nil
	}
	return a.awaitBackfill(ctx, hub, sender)
}

// trailRoles has the trail listed under the role with which the functions read it, if there is one.
func trailRoles(manifest deployment.Manifest) bucketrole.Roles {
	if manifest.TrailRole == "" {
		return nil
	}
	bucket, _, _ := strings.Cut(strings.TrimPrefix(manifest.Trail, "s3://"), "/")
	return bucketrole.Roles{bucket: manifest.TrailRole}
}

func (a *application) sayQueued(count backfill.Count) {
	a.log.note(text.Count(count.Queued, "file") + " queued")
	if count.Earlier > 0 {
		a.log.note(text.Count(count.Earlier, "file") + " queued by an earlier run; --again starts from the beginning")
	}
}

func (a *application) awaitBackfill(ctx context.Context, hub deployment.Deployment, sender trailsqs.Sender) error {
	a.log.note("waiting for the queue to empty; if you interrupt, the function carries on")
	depth := func(ctx context.Context) (queue.Depth, error) { return queue.DepthOf(ctx, sender.SQS, sender.Queue) }
	start, err := depth(ctx)
	if err != nil {
		return err
	}
	advance, done := a.log.progress("reading files", int64(start.Total()), scan.Items)
	err = backfill.Drain(ctx, depth, advance)
	done()
	if err != nil {
		return err
	}
	url, err := queue.URL(ctx, sender.SQS, hub.DeadLetters(deployment.Backfill))
	if err != nil {
		return err
	}
	dead, err := queue.DepthOf(ctx, sender.SQS, url)
	if err != nil {
		return err
	}
	if dead.Total() > 0 {
		return fmt.Errorf("%s holds %s that could not be read in full\nthe log of %s says why; then run `driftledger redrive --table %s`",
			hub.DeadLetters(deployment.Backfill), text.Count(dead.Total(), "file"), hub.NameOf(deployment.Ingest), hub.Name)
	}
	_, err = fmt.Fprintf(a.out, "The queue is empty. Next: driftledger findings --table %s\n", hub.Name)
	return err
}
