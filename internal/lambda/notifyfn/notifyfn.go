// Package notifyfn sends the alerts that the ledger's stream shows.
package notifyfn

import (
	"context"

	"github.com/aws/aws-lambda-go/events"

	"github.com/driftledger/driftledger/internal/lambda"
	"github.com/driftledger/driftledger/internal/lambda/slackenv"
	"github.com/driftledger/driftledger/internal/notify"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/store/dynamo"
)

// StreamHandler answers a batch from the table's stream. Its mapping must have ReportBatchItemFailures set.
type StreamHandler = lambda.Handler[events.DynamoDBEvent, events.DynamoDBEventResponse]

type handler struct {
	*lambda.Runtime
	notifier slackenv.Notifiers
}

// New returns the stream's handler. A record only says which conversation to look at: what is
// unsent is read from the table, so a record that comes again sends nothing.
func New(rt *lambda.Runtime) (StreamHandler, error) {
	notifier, err := slackenv.New(rt)
	if err != nil {
		return nil, err
	}
	return handler{rt, notifier}.handle, nil
}

// handle goes on past a conversation that fails. Lambda then resumes from that one's first record,
// which holds up the shard, so a failure that no retry can mend is only logged. Its alerts stay queued.
func (h handler) handle(ctx context.Context, batch events.DynamoDBEvent) (reply events.DynamoDBEventResponse, err error) {
	tried := map[outbox.Conversation]bool{}
	for i := range batch.Records {
		record := &batch.Records[i]
		conversation, ok := dynamo.UnsentAlert(record)
		if !ok || tried[conversation] {
			continue
		}
		tried[conversation] = true
		notifier, err := h.notifier(ctx)
		if err != nil {
			return reply, err
		}
		// Lambda's few retries would all be spent within one Retry-After, and leave a dead letter.
		err = notify.WaitOut(ctx, func() error {
			return lambda.Contain(func() error { return h.deliver(ctx, notifier, conversation) })
		})
		switch {
		case notify.Permanent(err):
			h.Log.ErrorContext(ctx, "conversation cannot be delivered", "conversation", conversation, "error", err)
		case err != nil:
			h.Log.ErrorContext(ctx, "conversation failed", "conversation", conversation, "error", err)
			reply.BatchItemFailures = append(reply.BatchItemFailures, events.DynamoDBBatchItemFailure{ItemIdentifier: record.Change.SequenceNumber})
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
