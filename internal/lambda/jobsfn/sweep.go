package jobsfn

import (
	"context"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"github.com/driftledger/driftledger/internal/adapter/aws/awsclient"
	"github.com/driftledger/driftledger/internal/adapter/aws/metrics"
	"github.com/driftledger/driftledger/internal/adapter/aws/trail"
	"github.com/driftledger/driftledger/internal/adapter/aws/trailqueue/trailsqs"
	"github.com/driftledger/driftledger/internal/app/sweep"
	"github.com/driftledger/driftledger/internal/lambda"
)

func sweepJob(rt *lambda.Runtime) job {
	return func(ctx, stop context.Context) error {
		location := strings.TrimSpace(rt.Getenv("DRIFTLEDGER_TRAIL"))
		if location == "" {
			rt.Log.InfoContext(ctx, "no trail to sweep")
			return nil
		}
		layout, err := trail.NewLayout(awsclient.S3(rt.AWS), location)
		if err != nil {
			return err
		}
		queue, err := rt.Setting("DRIFTLEDGER_BACKFILL_QUEUE")
		if err != nil {
			return err
		}
		sender := trailsqs.Sender{SQS: sqs.NewFromConfig(rt.AWS), Queue: queue}
		result, err := sweep.Sweeper{Trail: layout, Ledger: rt.Ledger, Send: sender.Send, Now: rt.Now}.Run(ctx, stop)
		if err == nil || result.Lag > 0 {
			rt.Metrics().Put(ctx, metrics.SweepLagSeconds, result.Lag.Seconds())
		}
		rt.Log.InfoContext(ctx, "trail swept", "folders", result.Folders, "files", result.Files, "folders_left", result.Left)
		return err
	}
}
