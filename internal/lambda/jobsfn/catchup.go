package jobsfn

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/go-json-experiment/json"

	"github.com/driftledger/driftledger/internal/adapter/aws/metrics"
	"github.com/driftledger/driftledger/internal/adapter/aws/trail"
	"github.com/driftledger/driftledger/internal/adapter/aws/trailqueue/trailsqs"
	"github.com/driftledger/driftledger/internal/app/statepoll"
	"github.com/driftledger/driftledger/internal/app/sweep"
	"github.com/driftledger/driftledger/internal/lambda"
	"github.com/driftledger/driftledger/internal/lambda/bucketenv"
	"github.com/driftledger/driftledger/internal/lambda/hcpenv"
)

func sweepJob(rt *lambda.Runtime) job {
	files := bucketenv.Files(rt)
	return func(ctx, stop context.Context) error {
		location := strings.TrimSpace(rt.Getenv("DRIFTLEDGER_TRAIL"))
		if location == "" {
			rt.Log.InfoContext(ctx, "no trail to sweep")
			return nil
		}
		client, err := files.S3(ctx)
		if err != nil {
			return err
		}
		layout, err := trail.NewLayout(client, location)
		if err != nil {
			return err
		}
		queue, err := rt.Setting("DRIFTLEDGER_SWEEP_QUEUE")
		if err != nil {
			return err
		}
		sender := trailsqs.Sender{SQS: sqs.NewFromConfig(rt.AWS), Queue: queue}
		result, err := sweep.Sweeper{Trail: layout, Ledger: rt.Ledger, Send: sender.Send, Now: rt.Now}.Run(ctx, stop)
		if err == nil || result.Lag > 0 {
			rt.Metrics().Put(ctx, metrics.SweepLagSeconds, result.Lag.Seconds())
		}
		if result.Waiting != nil {
			rt.Log.WarnContext(ctx, "the trail cannot be read yet", "reason", result.Waiting)
			return err
		}
		rt.Log.InfoContext(ctx, "trail swept", "folders", result.Folders, "files", result.Files, "folders_left", result.Left)
		return err
	}
}

// statesJob polls the states, and then does what a changed configuration or a dropped resource calls for.
// It counts a bad source as a configuration error. To fail would only have every source polled again.
func statesJob(rt *lambda.Runtime) job {
	loader, client := hcpenv.Loader(rt), sqs.NewFromConfig(rt.AWS)
	return func(ctx, stop context.Context) error {
		queue, err := rt.Setting("DRIFTLEDGER_INDEX_QUEUE")
		if err != nil {
			return err
		}
		service, err := rt.Service(ctx)
		if err != nil {
			return err
		}
		send := func(ctx context.Context, location string) error {
			body, err := json.Marshal(map[string]map[string]string{"driftledger": {"state": location}})
			if err == nil {
				_, err = client.SendMessage(ctx, &sqs.SendMessageInput{QueueUrl: &queue, MessageBody: new(string(body))})
			}
			if err != nil {
				return fmt.Errorf("queue %s: %w", location, err)
			}
			return nil
		}
		result, err := statepoll.Poller{Service: service, Loader: loader, Queue: send}.Run(ctx, stop)
		for _, fault := range result.Faults {
			rt.Log.ErrorContext(ctx, "state cannot be polled", "error", fault)
		}
		if len(result.Faults) > 0 {
			rt.Metrics().Put(ctx, metrics.ConfigurationErrors, float64(len(result.Faults)))
		}
		rt.Log.InfoContext(ctx, "states polled", "queued", result.Queued, "retired", result.Retired)
		tally, settleErr := service.Ingester().Settle(ctx, stop, false)
		rt.Log.InfoContext(ctx, "ledger settled", "amended", tally.Amended, "findings_opened", tally.Opened, "findings_withdrawn", tally.Withdrawn)
		return errors.Join(err, settleErr)
	}
}
