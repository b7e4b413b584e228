// Package sealing keeps copies of the ledger's seals where no writer of the ledger can alter them.
package sealing

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go"
	"github.com/go-json-experiment/json"

	"github.com/driftledger/driftledger/internal/evidence/seal"
	"github.com/driftledger/driftledger/internal/ledger"
)

// Publish copies each seal that is not there yet to a bucket, and never replaces one.
func Publish(ctx context.Context, l *ledger.Ledger, client *s3.Client, bucket string, log *slog.Logger) error {
	return seal.LogOf(l).PublishSeals(ctx, bucket, func(s seal.Signed) error {
		body, err := json.Marshal(s)
		if err != nil {
			return fmt.Errorf("encode seal %d: %w", s.Number, err)
		}
		_, err = client.PutObject(ctx, &s3.PutObjectInput{
			Bucket: &bucket, Key: new(fmt.Sprintf("seals/%010d.json", s.Number)), Body: bytes.NewReader(append(body, '\n')),
			ContentType: new("application/json"), IfNoneMatch: new("*"),
			ChecksumAlgorithm: types.ChecksumAlgorithmSha256, // Object Lock needs one
		}, retryConflicts)
		if refusal, ok := errors.AsType[smithy.APIError](err); ok && refusal.ErrorCode() == "PreconditionFailed" {
			log.WarnContext(ctx, "a seal of this number was already in the bucket", "number", s.Number, "hash", s.Hash())
			return nil
		}
		if err != nil {
			return fmt.Errorf("write seal %d to bucket %s: %w", s.Number, bucket, err)
		}
		return nil
	})
}

// retryConflicts retries a conditional put that met another, as S3 asks and the SDK does not.
func retryConflicts(o *s3.Options) {
	o.Retryer = retry.AddWithErrorCodes(o.Retryer, "ConditionalRequestConflict")
}
