package jobsfn

import (
	"context"

	"github.com/driftledger/driftledger/internal/digest"
	"github.com/driftledger/driftledger/internal/lambda"
	"github.com/driftledger/driftledger/internal/lambda/slackenv"
	"github.com/driftledger/driftledger/internal/notify"
	"github.com/driftledger/driftledger/internal/outbox"
)

// digestJob runs hourly, since the time zone is the configuration's and the schedule cannot know it.
func digestJob(rt *lambda.Runtime) job {
	apps, setUpErr := slackenv.NewApp(rt.Host)
	connect := func(ctx context.Context) (notify.Sink, error) {
		if setUpErr != nil {
			return nil, setUpErr
		}
		app, err := apps.Get(ctx)
		return app.Client, err
	}
	link := func(ctx context.Context, week digest.Week) (string, error) { return reportLink(ctx, rt, week) }
	return func(_, stop context.Context) error {
		cfg, err := rt.Config.Get(stop)
		if err != nil {
			return err
		}
		sender := notify.DigestSender{Ledger: rt.Ledger, Config: cfg, SinkName: outbox.Slack, Connect: connect, Report: link}
		_, err = sender.Weekly(stop, rt.Now())
		return err
	}
}
