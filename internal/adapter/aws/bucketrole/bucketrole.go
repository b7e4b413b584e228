// Package bucketrole reads some S3 buckets under roles of their own. It stands apart so that only the
// functions that read a trail or states link an STS client.
package bucketrole

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/middleware"

	"github.com/driftledger/driftledger/internal/adapter/aws/awsclient"
)

// Roles gives, by a bucket's name, the ARN of the role to assume.
type Roles map[string]string

// S3 makes a client that lists and reads each of the buckets under its role. Any other call has cfg's own credentials.
func (r Roles) S3(cfg aws.Config) *s3.Client {
	if len(r) == 0 {
		return awsclient.S3(cfg)
	}
	own, client := cfg.Credentials, sts.NewFromConfig(cfg)
	sessions := map[string]aws.CredentialsProvider{}
	for _, role := range r {
		sessions[role] = aws.NewCredentialsCache(stscreds.NewAssumeRoleProvider(client, role, named), renewEarly)
	}
	cfg.Credentials = aws.CredentialsProviderFunc(func(ctx context.Context) (aws.Credentials, error) {
		bucket, _ := ctx.Value(bucketKey{}).(string)
		role, ok := r[bucket]
		if !ok {
			return own.Retrieve(ctx)
		}
		keys, err := sessions[role].Retrieve(ctx)
		if err != nil {
			return keys, fmt.Errorf("assume %s: %w", role, err)
		}
		return keys, nil
	})
	cfg.APIOptions = append(slices.Clip(cfg.APIOptions), func(stack *middleware.Stack) error {
		return stack.Initialize.Add(middleware.InitializeMiddlewareFunc("NoteBucket", noteBucket), middleware.Before)
	})
	return awsclient.S3(cfg)
}

func named(o *stscreds.AssumeRoleOptions) { o.RoleSessionName = "driftledger" }

// renewEarly keeps a call from being signed with keys that expire on its way.
func renewEarly(o *aws.CredentialsCacheOptions) { o.ExpiryWindow = time.Minute }

type bucketKey struct{}

// noteBucket puts a read's bucket in its context, which is all that a provider of credentials is given.
func noteBucket(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
	var bucket *string
	switch input := in.Parameters.(type) {
	case *s3.GetObjectInput:
		bucket = input.Bucket
	case *s3.HeadObjectInput:
		bucket = input.Bucket
	case *s3.ListObjectsV2Input:
		bucket = input.Bucket
	}
	return next.HandleInitialize(context.WithValue(ctx, bucketKey{}, aws.ToString(bucket)), in)
}
