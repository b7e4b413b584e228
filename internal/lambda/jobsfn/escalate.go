package jobsfn

import (
	"context"
	"errors"

	"github.com/driftledger/driftledger/internal/escalation"
	"github.com/driftledger/driftledger/internal/lambda"
	"github.com/driftledger/driftledger/internal/lambda/slackenv"
)

// escalateReadLimit spreads the reading of a large backfill over several runs.
const escalateReadLimit = 100_000

func escalateJob(rt *lambda.Runtime) job {
	apps, setUpErr := slackenv.NewApp(rt.Host)
	return func(ctx, stop context.Context) error {
		cfg, err := rt.Config.Get(ctx)
		if err := errors.Join(setUpErr, err); err != nil {
			return err
		}
		app, err := apps.Get(ctx)
		if err != nil {
			return err
		}
		escalator := &escalation.Escalator{Ledger: rt.Ledger, Config: cfg, Now: rt.Now, ReadLimit: escalateReadLimit}
		survey, err := escalator.Survey(stop)
		if err != nil {
			return err
		}
		messages, err := escalator.Send(ctx, app.Client, survey)
		rt.Log.InfoContext(ctx, "escalated", "signs", len(survey.Signs), "messages", messages)
		return err
	}
}
