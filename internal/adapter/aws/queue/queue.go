// Package queue finds SQS queues and measures them.
package queue

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
)

// URL finds a queue of the caller's account by its name.
func URL(ctx context.Context, client *sqs.Client, name string) (string, error) {
	out, err := client.GetQueueUrl(ctx, &sqs.GetQueueUrlInput{QueueName: &name})
	if err != nil {
		return "", fmt.Errorf("find queue %s: %w", name, err)
	}
	return aws.ToString(out.QueueUrl), nil
}

// Depth is SQS's count of a queue's messages, which can be a minute behind.
type Depth struct {
	Waiting int
	Taken   int // by a reader that has not yet deleted them
}

// Total counts every message.
func (d Depth) Total() int { return d.Waiting + d.Taken }

// DepthOf measures a queue.
func DepthOf(ctx context.Context, client *sqs.Client, url string) (Depth, error) {
	const waiting, taken = types.QueueAttributeNameApproximateNumberOfMessages, types.QueueAttributeNameApproximateNumberOfMessagesNotVisible
	var depth Depth
	out, err := client.GetQueueAttributes(ctx, &sqs.GetQueueAttributesInput{QueueUrl: &url, AttributeNames: []types.QueueAttributeName{waiting, taken}})
	if err == nil {
		var errWaiting, errTaken error
		depth.Waiting, errWaiting = strconv.Atoi(out.Attributes[string(waiting)])
		depth.Taken, errTaken = strconv.Atoi(out.Attributes[string(taken)])
		err = errors.Join(errWaiting, errTaken)
	}
	if err != nil {
		return Depth{}, fmt.Errorf("count the messages in %s: %w", url, err)
	}
	return depth, nil
}
