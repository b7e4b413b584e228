package lambdatest

import (
	"encoding/json"
	"slices"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodbstreams"
	"github.com/aws/aws-sdk-go-v2/service/dynamodbstreams/types"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	sqstypes "github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/testkit/standin"
)

// Moved counts the messages or records that a function was given, and the batches that a queue gave.
type Moved struct{ Done, Failed, Batches int }

// DrainQueue gives the function every visible message. Those that it reports as failed stay on the
// queue until their visibility timeout ends. A failed invocation fails the test.
func (f *Function) DrainQueue(cloud *standin.Cloud, queueURL string) (moved Moved) {
	f.t.Helper()
	ctx, client := f.t.Context(), sqs.NewFromConfig(cloud.Config())
	queue, err := client.GetQueueAttributes(ctx, &sqs.GetQueueAttributesInput{
		QueueUrl: &queueURL, AttributeNames: []sqstypes.QueueAttributeName{sqstypes.QueueAttributeNameQueueArn},
	})
	check(f.t, err)
	for {
		received, err := client.ReceiveMessage(ctx, &sqs.ReceiveMessageInput{QueueUrl: &queueURL, MaxNumberOfMessages: 10})
		check(f.t, err)
		if len(received.Messages) == 0 {
			return moved
		}
		moved.Batches++
		var batch events.SQSEvent
		for _, m := range received.Messages {
			batch.Records = append(batch.Records, events.SQSMessage{
				MessageId: *m.MessageId, ReceiptHandle: *m.ReceiptHandle, Body: *m.Body,
				EventSource: "aws:sqs", EventSourceARN: queue.Attributes["QueueArn"],
			})
		}
		var reply events.SQSEventResponse
		check(f.t, f.Invoke(batch, &reply))
		for _, m := range received.Messages {
			if slices.Contains(reply.BatchItemFailures, events.SQSBatchItemFailure{ItemIdentifier: *m.MessageId}) {
				moved.Failed++
				continue
			}
			_, err := client.DeleteMessage(ctx, &sqs.DeleteMessageInput{QueueUrl: &queueURL, ReceiptHandle: m.ReceiptHandle})
			check(f.t, err)
			moved.Done++
		}
	}
}

// A Stream is a reader's place in a table's stream, of which moto makes one shard.
type Stream struct {
	function *Function
	client   *dynamodbstreams.Client
	iterator *string
	filters  []string
	backlog  []events.DynamoDBEventRecord
}

// Follow starts the function at the beginning of a table's stream. Given filter patterns, it passes
// on only the records that match one.
func (f *Function) Follow(cloud *standin.Cloud, table string, filters ...string) *Stream {
	f.t.Helper()
	ctx, client := f.t.Context(), dynamodbstreams.NewFromConfig(cloud.Config())
	described, err := dynamodb.NewFromConfig(cloud.Config()).DescribeTable(ctx, &dynamodb.DescribeTableInput{TableName: &table})
	check(f.t, err)
	arn := described.Table.LatestStreamArn
	stream, err := client.DescribeStream(ctx, &dynamodbstreams.DescribeStreamInput{StreamArn: arn})
	check(f.t, err)
	start, err := client.GetShardIterator(ctx, &dynamodbstreams.GetShardIteratorInput{
		StreamArn: arn, ShardId: stream.StreamDescription.Shards[0].ShardId, ShardIteratorType: types.ShardIteratorTypeTrimHorizon,
	})
	check(f.t, err)
	return &Stream{function: f, client: client, iterator: start.ShardIterator, filters: filters}
}

// Drain gives the function the stream's records, up to the first that it reports as failed.
// The next Drain starts with that one.
func (s *Stream) Drain() (moved Moved) {
	t := s.function.t
	t.Helper()
	for {
		for len(s.backlog) == 0 {
			if !s.read() {
				return moved
			}
		}
		var reply events.DynamoDBEventResponse
		check(t, s.function.Invoke(events.DynamoDBEvent{Records: s.backlog}, &reply))
		for ; len(s.backlog) > 0; s.backlog = s.backlog[1:] {
			if slices.Contains(reply.BatchItemFailures, events.DynamoDBBatchItemFailure{ItemIdentifier: s.backlog[0].Change.SequenceNumber}) {
				moved.Failed++
				return moved
			}
			moved.Done++
		}
	}
}

// read takes a page, and reports whether there was one.
func (s *Stream) read() bool {
	t := s.function.t
	t.Helper()
	page, err := s.client.GetRecords(t.Context(), &dynamodbstreams.GetRecordsInput{ShardIterator: s.iterator, Limit: new(int32(100))})
	check(t, err)
	s.iterator = page.NextShardIterator
	for _, r := range page.Records {
		record := events.DynamoDBEventRecord{
			EventID: *r.EventID, EventName: string(r.EventName), EventSource: "aws:dynamodb",
			Change: events.DynamoDBStreamRecord{SequenceNumber: *r.Dynamodb.SequenceNumber, Keys: image(r.Dynamodb.Keys), NewImage: image(r.Dynamodb.NewImage)},
		}
		text, err := json.Marshal(record)
		check(t, err)
		passes := func(filter string) bool { return matches(t, gjson.Parse(filter), gjson.ParseBytes(text)) }
		if len(s.filters) == 0 || slices.ContainsFunc(s.filters, passes) {
			s.backlog = append(s.backlog, record)
		}
	}
	return len(page.Records) > 0
}

// image converts the types of attribute that a ledger has.
func image(attributes map[string]types.AttributeValue) map[string]events.DynamoDBAttributeValue {
	converted := map[string]events.DynamoDBAttributeValue{}
	for name, attribute := range attributes {
		switch a := attribute.(type) {
		case *types.AttributeValueMemberS:
			converted[name] = events.NewStringAttribute(a.Value)
		case *types.AttributeValueMemberN:
			converted[name] = events.NewNumberAttribute(a.Value)
		case *types.AttributeValueMemberB:
			converted[name] = events.NewBinaryAttribute(a.Value)
		}
	}
	return converted
}
