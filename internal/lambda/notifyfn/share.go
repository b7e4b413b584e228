package notifyfn

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-lambda-go/lambdacontext"
	awslambda "github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/lambda/types"

	"github.com/driftledger/driftledger/internal/base/parallel"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/store/dynamo"
)

// handedOver is the source of the records that the function sends itself. It never hands those on.
const handedOver = "driftledger:notify"

// A share is one sink's conversations in a batch, each with its first record.
type share struct {
	conversations []outbox.Conversation
	records       []events.DynamoDBEventRecord
}

func sharesOf(batch events.DynamoDBEvent) map[outbox.Sink]share {
	shares := map[outbox.Sink]share{}
	for i := range batch.Records {
		conversation, ok := dynamo.UnsentAlert(&batch.Records[i])
		s := shares[conversation.Sink()]
		if ok && !slices.Contains(s.conversations, conversation) {
			shares[conversation.Sink()] = share{append(s.conversations, conversation), append(s.records, batch.Records[i])}
		}
	}
	return shares
}

// handOver invokes this function again for each share, and waits for none of them. What such an
// invocation cannot send stays queued for the alerts job.
func (h handler) handOver(ctx context.Context, shares map[outbox.Sink]share) error {
	invocation, ok := lambdacontext.FromContext(ctx)
	if !ok {
		return errors.New("the function does not know its own name")
	}
	sinks := slices.Collect(maps.Keys(shares))
	return parallel.Each(ctx, len(sinks), func(ctx context.Context, i int) error {
		records := shares[sinks[i]].records
		for j := range records {
			records[j].EventSource = handedOver
		}
		payload, err := json.Marshal(events.DynamoDBEvent{Records: records})
		if err != nil {
			return err
		}
		input := &awslambda.InvokeInput{FunctionName: &invocation.InvokedFunctionArn, InvocationType: types.InvocationTypeEvent, Payload: payload}
		if _, err := h.invoker().Invoke(ctx, input); err != nil {
			return fmt.Errorf("start the delivery to %s: %w", sinks[i], err)
		}
		return nil
	})
}
