package jobsfn

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go"
	"github.com/go-json-experiment/json"

	"github.com/driftledger/driftledger/internal/adapter/aws/awsclient"
	"github.com/driftledger/driftledger/internal/adapter/aws/kmskey"
	"github.com/driftledger/driftledger/internal/evidence/seal"
	"github.com/driftledger/driftledger/internal/lambda"
)

// sealJob seals what is new, and copies each seal to a bucket where it cannot be replaced.
func sealJob(rt *lambda.Runtime) job {
	return func(ctx, stop context.Context) error {
		bucket, err := rt.Setting("DRIFTLEDGER_SEAL_BUCKET")
		if err != nil {
			return err
		}
		// Seals that are already made are published even if no more can be.
		return errors.Join(sealNew(stop, rt), publishSeals(ctx, rt, bucket))
	}
}

func sealNew(stop context.Context, rt *lambda.Runtime) error {
	id, err := rt.Setting("DRIFTLEDGER_SEAL_KEY")
	if err != nil {
		return err
	}
	key, err := kmskey.Open(stop, rt.AWS, id)
	if err != nil {
		return err
	}
	made, err := seal.LogOf(rt.Ledger).Seal(stop, key, seal.Options{})
	for _, s := range made {
		rt.Log.InfoContext(stop, "sealed", "number", s.Number, "entries", s.Entries(), "hash", s.Hash())
	}
	if errors.Is(err, seal.ErrOtherSealer) || stop.Err() != nil && len(made) > 0 {
		return nil
	}
	return err
}

func publishSeals(ctx context.Context, rt *lambda.Runtime, bucket string) error {
	client := awsclient.S3(rt.AWS)
	return seal.LogOf(rt.Ledger).PublishSeals(ctx, bucket, func(s seal.Signed) error {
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
			rt.Log.WarnContext(ctx, "a seal of this number was already in the bucket", "number", s.Number, "hash", s.Hash())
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
