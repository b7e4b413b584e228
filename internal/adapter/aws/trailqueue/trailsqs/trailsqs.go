// Package trailsqs sends trailqueue's messages. It stands apart so that ingest, which only reads them, links no SQS client.
package trailsqs

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"github.com/driftledger/driftledger/internal/adapter/aws/trailqueue"
)

const (
	batchSize = 10 // SQS's limit
	attempts  = 5
	firstWait = 50 * time.Millisecond
)

// Sender queues messages. It is safe for concurrent use.
type Sender struct {
	SQS   *sqs.Client
	Queue string // its URL
}

// Send queues every message, in order and ten to a call. After an error some may be queued: to
// send them again does no harm.
func (s Sender) Send(ctx context.Context, messages ...trailqueue.Message) error {
	for batch := range slices.Chunk(messages, batchSize) {
		if err := s.send(ctx, batch); err != nil {
			return fmt.Errorf("send to %s: %w", s.Queue, err)
		}
	}
	return nil
}

// send retries the entries that SQS fails in a call that succeeds, which the SDK does not.
func (s Sender) send(ctx context.Context, batch []trailqueue.Message) error {
	entries := make([]types.SendMessageBatchRequestEntry, len(batch))
	for i, message := range batch {
		body, err := message.Body()
		if err != nil {
			return err
		}
		entries[i] = types.SendMessageBatchRequestEntry{Id: new(strconv.Itoa(i)), MessageBody: &body}
	}
	for attempt := 1; ; attempt++ {
		out, err := s.SQS.SendMessageBatch(ctx, &sqs.SendMessageBatchInput{QueueUrl: &s.Queue, Entries: entries})
		if err != nil || len(out.Failed) == 0 {
			return err
		}
		failed := map[string]bool{}
		for _, entry := range out.Failed {
			if entry.SenderFault || attempt == attempts {
				return fmt.Errorf("%s: %s", aws.ToString(entry.Code), aws.ToString(entry.Message))
			}
			failed[aws.ToString(entry.Id)] = true
		}
		entries = slices.DeleteFunc(entries, func(e types.SendMessageBatchRequestEntry) bool { return !failed[*e.Id] })
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(firstWait << (attempt - 1)):
		}
	}
}
