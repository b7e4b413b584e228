// Package redrive replays a deployment's dead letters.
package redrive

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	lambdatypes "github.com/aws/aws-sdk-go-v2/service/lambda/types"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/go-json-experiment/json"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/adapter/aws/queue"
	"github.com/driftledger/driftledger/internal/app/inspectjob"
	"github.com/driftledger/driftledger/internal/deployment"
)

// hiddenFor is how many seconds a letter that was taken but not deleted stays out of sight.
const hiddenFor = 60

// Parts lists those whose dead letters can be replayed. A forwarder's are left to the sweep: they
// lie in another account, whose word the hub does not take for what CloudTrail recorded.
func Parts() []deployment.Part {
	return []deployment.Part{deployment.Ingest, deployment.Sweep, deployment.Backfill, deployment.Index, deployment.Notify, deployment.Jobs, deployment.Inspect}
}

// Redriver replays one deployment's dead letters.
type Redriver struct {
	Hub    deployment.Deployment
	SQS    *sqs.Client
	Lambda *lambda.Client
}

// Letters is a dead-letter queue as it was found.
type Letters struct {
	queue.Depth
	part deployment.Part
	url  string
}

// Find counts a part's dead letters, and touches none.
func (r Redriver) Find(ctx context.Context, part deployment.Part) (Letters, error) {
	url, err := queue.URL(ctx, r.SQS, r.Hub.DeadLetters(part))
	if err != nil {
		return Letters{}, err
	}
	depth, err := queue.DepthOf(ctx, r.SQS, url)
	return Letters{depth, part, url}, err
}

// Replay sends each letter on and only then deletes it. It takes no more than were found, so one
// that fails again cannot keep it going. It goes on past a letter that cannot be sent, which stays,
// and returns the first such error. moved is called for each that left the queue.
func (r Redriver) Replay(ctx context.Context, letters Letters, moved func()) error {
	send, err := r.sender(ctx, letters.part)
	if err != nil {
		return err
	}
	var first error
	for left := letters.Waiting; left > 0; {
		// Only a long poll asks all of SQS's servers, so that an empty answer can be believed.
		got, err := r.SQS.ReceiveMessage(ctx, &sqs.ReceiveMessageInput{
			QueueUrl: &letters.url, MaxNumberOfMessages: int32(min(left, 10)), WaitTimeSeconds: 2, VisibilityTimeout: hiddenFor,
		})
		if err != nil {
			return errors.Join(first, fmt.Errorf("receive: %w", err))
		}
		if len(got.Messages) == 0 {
			break
		}
		left -= len(got.Messages)
		for i := range got.Messages {
			message := &got.Messages[i]
			if err := r.move(ctx, letters.url, message, send); err != nil {
				first = cmp.Or(first, fmt.Errorf("message %s: %w", aws.ToString(message.MessageId), err))
				continue
			}
			moved()
		}
	}
	return first
}

type sendFunc func(ctx context.Context, body string) error

func (r Redriver) move(ctx context.Context, from string, message *types.Message, send sendFunc) error {
	if err := send(ctx, aws.ToString(message.Body)); err != nil {
		return err
	}
	if _, err := r.SQS.DeleteMessage(ctx, &sqs.DeleteMessageInput{QueueUrl: &from, ReceiptHandle: message.ReceiptHandle}); err != nil {
		return fmt.Errorf("replayed, but not deleted: %w", err)
	}
	return nil
}

func (r Redriver) sender(ctx context.Context, part deployment.Part) (sendFunc, error) {
	switch part {
	case deployment.Notify: // a letter only points into the stream, but the alerts are still in the ledger
		return r.starter(deployment.Jobs, func(string) string { return "alerts" }), nil
	case deployment.Jobs:
		return r.starter(deployment.Jobs, jobOf), nil
	case deployment.Inspect:
		return r.inspectSender(ctx)
	default:
		return r.requeuer(ctx, part)
	}
}

func (r Redriver) requeuer(ctx context.Context, part deployment.Part) (sendFunc, error) {
	url, err := queue.URL(ctx, r.SQS, r.Hub.NameOf(part))
	return func(ctx context.Context, body string) error {
		_, err := r.SQS.SendMessage(ctx, &sqs.SendMessageInput{QueueUrl: &url, MessageBody: &body})
		return err
	}, err
}

// inspectSender takes three kinds of letter: a request for a reading, a job, and a stretch of the table's stream.
func (r Redriver) inspectSender(ctx context.Context) (sendFunc, error) {
	requeue, err := r.requeuer(ctx, deployment.Inspect)
	start := r.starter(deployment.Inspect, func(body string) string { return cmp.Or(jobOf(body), string(inspectjob.Unread)) })
	return func(ctx context.Context, body string) error {
		if gjson.Get(body, "finding").Exists() {
			return requeue(ctx, body)
		}
		return start(ctx, body)
	}, err
}

// starter starts each job once, as one run does all that is due. Lambda queues the invocation, and
// makes a new dead letter if it fails.
func (r Redriver) starter(function deployment.Part, jobOf func(body string) string) sendFunc {
	started := map[string]bool{}
	return func(ctx context.Context, body string) error {
		job := jobOf(body)
		if job == "" {
			return errors.New("it names no job")
		}
		if started[job] {
			return nil
		}
		payload, err := json.Marshal(map[string]string{"job": job})
		if err == nil {
			_, err = r.Lambda.Invoke(ctx, &lambda.InvokeInput{
				FunctionName: new(r.Hub.NameOf(function)), InvocationType: lambdatypes.InvocationTypeEvent, Payload: payload,
			})
		}
		started[job] = err == nil
		return err
	}
}

// jobOf reads the bare event, the record of Lambda's on-failure destination, or Scheduler's failed request.
func jobOf(body string) string {
	return cmp.Or(gjson.Get(body, "job").Str, gjson.Get(body, "requestPayload.job").Str, gjson.Get(body, "Payload.@fromstr.job").Str)
}
