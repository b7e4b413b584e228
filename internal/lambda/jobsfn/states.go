package jobsfn

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/go-json-experiment/json"

	"github.com/driftledger/driftledger/internal/adapter/aws/metrics"
	"github.com/driftledger/driftledger/internal/app/statepoll"
	"github.com/driftledger/driftledger/internal/lambda"
	"github.com/driftledger/driftledger/internal/lambda/hcpenv"
)

// statesJob counts a bad source as a configuration error. To fail would only have every source polled again.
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
		return err
	}
}
