// Package notifyfn sends the alerts and updates that the ledger's stream shows.
package notifyfn

import (
	"context"
	"sync"

	"github.com/aws/aws-lambda-go/events"
	awslambda "github.com/aws/aws-sdk-go-v2/service/lambda"

	"github.com/driftledger/driftledger/internal/lambda"
	"github.com/driftledger/driftledger/internal/lambda/sinkenv"
	"github.com/driftledger/driftledger/internal/lambda/slackenv"
	"github.com/driftledger/driftledger/internal/notify"
	"github.com/driftledger/driftledger/internal/outbox"
)

// StreamHandler answers a batch from the table's stream. Its mapping must have ReportBatchItemFailures set.
type StreamHandler = lambda.Handler[events.DynamoDBEvent, events.DynamoDBEventResponse]

type handler struct {
	*lambda.Runtime
	notifier slackenv.Notifiers
	sinks    sinkenv.Env
	invoker  func() *awslambda.Client
}

// New returns the stream's handler. A record only says which conversation to look at: what is
// unsent is read from the table, so a record that comes again sends nothing.
func New(rt *lambda.Runtime) (StreamHandler, error) {
	notifier, err := slackenv.New(rt)
	if err != nil {
		return nil, err
	}
	client := sync.OnceValue(func() *awslambda.Client { return awslambda.NewFromConfig(rt.AWS) })
	return handler{rt, notifier, sinkenv.New(rt.Host), client}.handle, nil
}

// handle sends to Slack itself only if there is no other sink. Otherwise each gets an invocation of
// its own, so that one that is slow or down does not hold up the stream for the rest.
func (h handler) handle(ctx context.Context, batch events.DynamoDBEvent) (reply events.DynamoDBEventResponse, err error) {
	shares := sharesOf(batch)
	if len(shares) == 0 {
		return reply, nil
	}
	service, err := h.Service(ctx)
	if err != nil {
		return reply, err
	}
	if len(service.Config.Sinks) > 0 && batch.Records[0].EventSource != handedOver {
		return reply, h.handOver(ctx, shares)
	}
	for _, sink := range service.Config.Sinks {
		h.sinks.Log(ctx, h.sinks.Sinks(service).Deliver(ctx, sink, shares[outbox.Sink(sink.Name)].conversations))
	}
	if !service.Config.UsesSlack() {
		return reply, nil
	}
	return h.tellSlack(ctx, shares[outbox.Slack])
}

// tellSlack goes on past a conversation that fails. Lambda then resumes from that one's first record,
// which holds up the shard, so a failure that no retry can mend is only logged. Its alerts stay queued.
func (h handler) tellSlack(ctx context.Context, s share) (reply events.DynamoDBEventResponse, err error) {
	for i, conversation := range s.conversations {
		notifier, err := h.notifier(ctx)
		if err != nil {
			return reply, err
		}
		// Lambda's few retries would all be spent within one Retry-After, and leave a dead letter.
		err = notify.WaitOut(ctx, func() error {
			return lambda.Contain(func() error { return h.deliver(ctx, notifier, conversation) })
		})
		switch {
		case slackenv.NotSetUp(err): // the alerts job sends them once it is
			h.Log.WarnContext(ctx, "alerts wait for Slack's secret to be given a value", "conversation", conversation)
		case notify.Permanent(err):
			h.Log.ErrorContext(ctx, "conversation cannot be delivered", "conversation", conversation, "error", err)
		case err != nil:
			h.Log.ErrorContext(ctx, "conversation failed", "conversation", conversation, "error", err)
			reply.BatchItemFailures = append(reply.BatchItemFailures, events.DynamoDBBatchItemFailure{ItemIdentifier: s.records[i].Change.SequenceNumber})
		}
	}
	return reply, nil
}

func (h handler) deliver(ctx context.Context, notifier *notify.Notifier, conversation outbox.Conversation) error {
	sent, err := notifier.Deliver(ctx, conversation)
	if sent != (notify.Sent{}) {
		h.Log.InfoContext(ctx, "alerts delivered", "conversation", conversation,
			"alerts", sent.Alerts, "posted", sent.Posted, "updated", sent.Updated, "cancelled", sent.Cancelled, "held", sent.Held)
	}
	return err
}
