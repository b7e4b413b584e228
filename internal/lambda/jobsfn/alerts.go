package jobsfn

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/driftledger/driftledger/internal/adapter/aws/metrics"
	"github.com/driftledger/driftledger/internal/lambda"
	"github.com/driftledger/driftledger/internal/lambda/slackenv"
	"github.com/driftledger/driftledger/internal/notify"
	"github.com/driftledger/driftledger/internal/outbox"
)

// alertsJob measures the backlog whatever fails: that is when it matters.
func alertsJob(rt *lambda.Runtime) job {
	notifiers, setUpErr := slackenv.New(rt)
	deliver := func(ctx context.Context) error {
		service, err := rt.Service(ctx)
		if err != nil {
			return err
		}
		tally, resumeErr := service.Ingester().Resume(ctx)
		if setUpErr != nil {
			return errors.Join(resumeErr, setUpErr)
		}
		notifier, err := notifiers(ctx)
		if err == nil {
			err = notify.WaitOut(ctx, func() error {
				_, err := notifier.DeliverAll(ctx, slices.Sorted(maps.Keys(tally.Conversations))...)
				return err
			})
		}
		return errors.Join(resumeErr, err)
	}
	return func(ctx, stop context.Context) error {
		deliverErr := deliver(stop)
		if stop.Err() != nil && errors.Is(deliverErr, stop.Err()) {
			deliverErr = nil // the rest stay queued
		}
		count, oldest, err := rt.Ledger.Outbox(outbox.Slack).Backlog(ctx)
		if err == nil {
			var age float64
			if count > 0 {
				age = max(0, rt.Now().Sub(oldest).Seconds())
			}
			rt.Metrics().Put(ctx, metrics.UnsentAlerts, float64(count))
			rt.Metrics().Put(ctx, metrics.OldestUnsentAlertSeconds, age)
		}
		return errors.Join(deliverErr, err)
	}
}
