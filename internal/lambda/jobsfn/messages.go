package jobsfn

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/adapter/aws/metrics"
	"github.com/driftledger/driftledger/internal/digest"
	"github.com/driftledger/driftledger/internal/escalation"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/lambda"
	"github.com/driftledger/driftledger/internal/lambda/jobevent"
	"github.com/driftledger/driftledger/internal/lambda/sinkenv"
	"github.com/driftledger/driftledger/internal/lambda/slackenv"
	"github.com/driftledger/driftledger/internal/notify"
	"github.com/driftledger/driftledger/internal/outbox"
)

// unlessNotSetUp lets a job pass if all that stopped it is that Slack has no token yet. A later run sends what it left.
func unlessNotSetUp(ctx context.Context, rt *lambda.Runtime, err error) error {
	if !slackenv.NotSetUp(err) {
		return err
	}
	rt.Log.WarnContext(ctx, "messages wait for Slack's secret to be given a value")
	return nil
}

// alertsJob measures the backlog whatever fails: that is when it matters.
func alertsJob(rt *lambda.Runtime) job {
	notifiers, setUpErr := slackenv.New(rt)
	sinks := sinkenv.New(rt.Host)
	deliver := func(ctx context.Context) error {
		service, err := rt.Service(ctx)
		if err != nil {
			return err
		}
		tally, resumeErr := service.Ingester().Resume(ctx)
		resumeErr = errors.Join(resumeErr, sinks.NoteIfEmpty(ctx, rt.Ledger))
		wait := sinks.Sinks(service).Start(ctx, slices.Sorted(maps.Keys(tally.Conversations))...)
		defer func() { sinks.Log(ctx, wait()...) }()
		if !service.Config.UsesSlack() {
			return resumeErr
		}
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
		return errors.Join(resumeErr, unlessNotSetUp(ctx, rt, err))
	}
	return func(ctx, stop context.Context) error {
		deliverErr := deliver(stop)
		if stop.Err() != nil && errors.Is(deliverErr, stop.Err()) {
			deliverErr = nil // the rest stay queued
		}
		cfg, _ := rt.Config.Get(ctx) // deliver has told of a failure; without one, Slack's backlog is measured
		count, oldest, err := rt.Ledger.Under(cfg).Backlog(ctx)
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
		// A new deployment has nothing to say of the week before it.
		weekEnd := digest.LastComplete(rt.Now(), cfg.Zone()).Add(1).Start(cfg.Zone())
		if isNew, err := gap.BeganAfter(stop, rt.Ledger, weekEnd.Add(-time.Second)); isNew || err != nil {
			return err
		}
		sender := notify.DigestSender{Ledger: rt.Ledger, Config: cfg, SinkName: outbox.Slack, Connect: connect, Report: link}
		_, err = sender.Weekly(stop, rt.Now())
		return unlessNotSetUp(stop, rt, err)
	}
}

// escalateReadLimit spreads the reading of a large backfill over several runs.
const escalateReadLimit = 100_000

func escalateJob(rt *lambda.Runtime) job {
	notifiers, setUpErr := slackenv.New(rt)
	return func(ctx, stop context.Context) error {
		if cfg, err := rt.Config.Get(ctx); err != nil || !cfg.UsesSlack() {
			return err
		}
		if setUpErr != nil {
			return setUpErr
		}
		notifier, err := notifiers(ctx)
		if err != nil {
			return err
		}
		escalator := &escalation.Escalator{Ledger: rt.Ledger, Config: notifier.Config, Now: rt.Now, ReadLimit: escalateReadLimit, OnlyNews: true}
		survey, err := escalator.Survey(stop, outbox.Slack)
		if err != nil {
			return err
		}
		messages, err := notifier.Escalate(ctx, survey)
		rt.Log.InfoContext(ctx, "escalated", "signs", len(survey.Signs), "messages", messages)
		return unlessNotSetUp(ctx, rt, err)
	}
}

// tellApproversJob posts a request for an exception ahead of the next run of escalateJob.
func tellApproversJob(rt *lambda.Runtime) func(jobevent.Press) job {
	notifiers, setUpErr := slackenv.New(rt)
	return func(press jobevent.Press) job {
		return func(ctx, _ context.Context) error {
			if setUpErr != nil {
				return setUpErr
			}
			notifier, err := notifiers(ctx)
			if err != nil {
				return err
			}
			escalator := &escalation.Escalator{Ledger: rt.Ledger, Config: notifier.Config, Now: rt.Now}
			survey, err := escalator.SurveyRequest(ctx, outbox.Slack, press.Finding)
			if err != nil {
				return err
			}
			_, err = notifier.Escalate(ctx, survey)
			return err
		}
	}
}
