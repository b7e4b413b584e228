package jobsfn

import (
	"context"

	"github.com/driftledger/driftledger/internal/escalation"
	"github.com/driftledger/driftledger/internal/lambda"
	"github.com/driftledger/driftledger/internal/lambda/slackenv"
	"github.com/driftledger/driftledger/internal/outbox"
)

// escalateReadLimit spreads the reading of a large backfill over several runs.
const escalateReadLimit = 100_000

func escalateJob(rt *lambda.Runtime) job {
	notifiers, setUpErr := slackenv.New(rt)
	return func(ctx, stop context.Context) error {
		if setUpErr != nil {
			return setUpErr
		}
		notifier, err := notifiers(ctx)
		if err != nil {
			return err
		}
		escalator := &escalation.Escalator{Ledger: rt.Ledger, Config: notifier.Config, Now: rt.Now, ReadLimit: escalateReadLimit}
		survey, err := escalator.Survey(stop, outbox.Slack)
		if err != nil {
			return err
		}
		messages, err := notifier.Escalate(ctx, survey)
		rt.Log.InfoContext(ctx, "escalated", "signs", len(survey.Signs), "messages", messages)
		return err
	}
}
