package lambda

import (
	"context"

	"github.com/aws/aws-lambda-go/events"
)

// QueueHandler answers a batch from SQS. Its mapping must have ReportBatchItemFailures set.
type QueueHandler = Handler[events.SQSEvent, events.SQSEventResponse]

// Fail logs why a message failed, and adds it to those that SQS is to deliver again.
func (rt *Runtime) Fail(ctx context.Context, reply *events.SQSEventResponse, messageID string, err error) {
	rt.Log.ErrorContext(ctx, "message failed", "message_id", messageID, "error", err)
	reply.BatchItemFailures = append(reply.BatchItemFailures, events.SQSBatchItemFailure{ItemIdentifier: messageID})
}
