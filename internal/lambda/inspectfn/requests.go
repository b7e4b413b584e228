package inspectfn

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"github.com/driftledger/driftledger/internal/app/inspectjob"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store/dynamo"
)

// longestDelay is SQS's limit.
const longestDelay = 15 * time.Minute

// requestWritten makes a request for each finding that a batch shows. A repeated request reads nothing,
// so the batch may fail as a whole.
func (h *handler) requestWritten(ctx context.Context, batch events.DynamoDBEvent) (reply events.DynamoDBEventResponse, err error) {
	latest := map[string]*finding.Finding{}
	for i := range batch.Records {
		switch f, err := findingIn(&batch.Records[i]); {
		case err != nil: // no retry would mend it
			h.Log.ErrorContext(ctx, "stream record cannot be read", "error", err)
		case f != nil:
			latest[f.ID] = f
		}
	}
	for _, f := range latest {
		if err := h.request(ctx, f); err != nil {
			return reply, err
		}
	}
	return reply, nil
}

func findingIn(record *events.DynamoDBEventRecord) (*finding.Finding, error) {
	item, err := dynamo.Written(record)
	if err != nil {
		return nil, err
	}
	return ledger.UnreconciledIn(item)
}

func (h *handler) requestUnread(ctx context.Context) error {
	for f, err := range h.Ledger.Findings(ctx, ledger.FindingFilter{Statuses: finding.UnreconciledStatuses(), Brief: true}) {
		if err == nil {
			err = h.request(ctx, f)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// request queues the request that a finding calls for, if it does, to be delivered when it is due.
func (h *handler) request(ctx context.Context, f *finding.Finding) error {
	request, due, ok := inspectjob.RequestFor(f)
	if !ok {
		return nil
	}
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	delay := min(max(due.Sub(h.Now()), 0), longestDelay)
	message := &sqs.SendMessageInput{QueueUrl: &h.queue, MessageBody: new(string(body)), DelaySeconds: int32(math.Ceil(delay.Seconds()))}
	if _, err := h.sqs.SendMessage(ctx, message); err != nil {
		return fmt.Errorf("queue a reading of %s: %w", f.ID, err)
	}
	return nil
}

// serve answers a batch of requests. A state that cannot be read fails only its own.
func (h *handler) serve(ctx context.Context, batch events.SQSEvent) (reply events.SQSEventResponse, err error) {
	w, err := h.worker(ctx)
	if err != nil {
		return reply, err
	}
	var requests []inspectjob.Request
	var messageIDs []string
	for i := range batch.Records {
		message := &batch.Records[i]
		var request inspectjob.Request
		if err := json.Unmarshal([]byte(message.Body), &request); err != nil || request.Finding == "" {
			h.Fail(ctx, &reply, message.MessageId, errors.New("the message names no finding"))
			continue
		}
		requests, messageIDs = append(requests, request), append(messageIDs, message.MessageId)
	}
	failures := w.Serve(ctx, requests)
	for i, request := range requests {
		if err := failures[request]; err != nil {
			h.Fail(ctx, &reply, messageIDs[i], err)
		}
	}
	return reply, nil
}
