package dynamo

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
)

const attempts = 10

// backoff is random up to a bound that doubles, so that writers who collided part. All of a
// call's waits come to under five seconds.
func backoff(attempt int) time.Duration {
	return rand.N(min(10*time.Millisecond<<min(attempt, attempts), time.Second))
}

// newRetryer adds to the SDK's retries the collisions with transactions, which it leaves to callers.
func newRetryer() aws.Retryer {
	return retry.NewStandard(func(o *retry.StandardOptions) {
		o.MaxAttempts = attempts
		o.RateLimiter = ratelimit.None
		o.Backoff = retry.BackoffDelayerFunc(func(attempt int, _ error) (time.Duration, error) { return backoff(attempt), nil })
		o.Retryables = append(o.Retryables, retry.IsErrorRetryableFunc(func(err error) aws.Ternary {
			passing := errorCode(err) == "TransactionConflictException" ||
				cancelledFor(err, "TransactionConflict", "ThrottlingError", "ProvisionedThroughputExceeded")
			if passing && !conditionFailed(err) {
				return aws.TrueTernary
			}
			return aws.UnknownTernary
		}))
	})
}

func conditionFailed(err error) bool {
	return errorCode(err) == "ConditionalCheckFailedException" || cancelledFor(err, "ConditionalCheckFailed")
}

func cancelledFor(err error, codes ...string) bool {
	cancelled, ok := errors.AsType[*types.TransactionCanceledException](err)
	return ok && slices.ContainsFunc(cancelled.CancellationReasons, func(r types.CancellationReason) bool {
		return slices.Contains(codes, aws.ToString(r.Code))
	})
}

// drain sends a batch, then whatever DynamoDB left unprocessed, for as long as that gets it anywhere.
func drain[T any](ctx context.Context, batch []T, send func([]T) (left []T, err error)) error {
	for round, stalls := 1, 0; ; round++ {
		left, err := send(batch)
		if err != nil || len(left) == 0 {
			return err
		}
		if len(left) >= len(batch) {
			stalls++
			if stalls == attempts {
				return fmt.Errorf("%d items are still unprocessed after %d tries: the table is throttled", len(left), round)
			}
		}
		batch = left
		select {
		case <-time.After(backoff(round)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
