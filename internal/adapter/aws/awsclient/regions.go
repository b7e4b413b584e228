package awsclient

import (
	"context"
	"errors"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	endpoints "github.com/aws/smithy-go/endpoints"
	"github.com/aws/smithy-go/middleware"
)

// bucketRegions sends each call to its bucket's region, which it learns from S3's first refusal.
// The SDK does not follow those, and a trail and its states are seldom all where the hub is.
type bucketRegions struct {
	s3.EndpointResolverV2
	known sync.Map // bucket name to region
}

// destination is where one call was sent.
type destination struct{ bucket, region string }

type destinationKey struct{}

// ResolveEndpoint also decides the region that the call is signed for.
func (b *bucketRegions) ResolveEndpoint(ctx context.Context, params s3.EndpointParameters) (endpoints.Endpoint, error) {
	bucket := aws.ToString(params.Bucket)
	if region, ok := b.known.Load(bucket); ok {
		params.Region = region.(*string)
	}
	if sent, ok := ctx.Value(destinationKey{}).(*destination); ok {
		*sent = destination{bucket, aws.ToString(params.Region)}
	}
	return b.EndpointResolverV2.ResolveEndpoint(ctx, params)
}

func (b *bucketRegions) follow(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
	var sent destination
	ctx = context.WithValue(ctx, destinationKey{}, &sent)
	out, metadata, err := next.HandleInitialize(ctx, in)
	refusal, refused := errors.AsType[*awshttp.ResponseError](err)
	if _, spent := in.Parameters.(*s3.PutObjectInput); spent || !refused || refusal.Response.Response == nil {
		return out, metadata, err
	}
	region := refusal.Response.Header.Get("X-Amz-Bucket-Region")
	if region == "" || region == sent.region {
		return out, metadata, err
	}
	b.known.Store(sent.bucket, &region)
	return next.HandleInitialize(ctx, in)
}

func followRegions(o *s3.Options) {
	regions := &bucketRegions{EndpointResolverV2: s3.NewDefaultEndpointResolverV2()}
	o.EndpointResolverV2 = regions
	o.APIOptions = append(o.APIOptions, func(stack *middleware.Stack) error {
		return stack.Initialize.Add(middleware.InitializeMiddlewareFunc("FollowBucketRegion", regions.follow), middleware.After)
	})
}
