// Package awsclient makes AWS clients the same way for the CLI and the functions.
package awsclient

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// HTTP makes the client that carries calls to AWS.
func HTTP() *awshttp.BuildableClient {
	return awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) {
		t.MaxIdleConnsPerHost = 64
		// The SDK would wait for ever on a connection that has gone silent, and so never retry.
		t.ResponseHeaderTimeout = 20 * time.Second
	})
}

// InLambda gives the region and the role's keys that Lambda puts in a function's environment, where
// they hold for the instance's life. It also heeds AWS_ENDPOINT_URL.
func InLambda(getenv func(string) string) (aws.Config, error) {
	keys := aws.Credentials{
		AccessKeyID: getenv("AWS_ACCESS_KEY_ID"), SecretAccessKey: getenv("AWS_SECRET_ACCESS_KEY"), SessionToken: getenv("AWS_SESSION_TOKEN"),
	}
	cfg := aws.Config{
		Region:                     getenv("AWS_REGION"),
		Credentials:                aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) { return keys, nil }),
		HTTPClient:                 Steady{HTTP()},
		RequestChecksumCalculation: aws.RequestChecksumCalculationWhenSupported,
		ResponseChecksumValidation: aws.ResponseChecksumValidationWhenSupported,
	}
	if cfg.Region == "" || !keys.HasKeys() {
		return aws.Config{}, errors.New("AWS_REGION, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY must be set, as they are in Lambda")
	}
	if endpoint := getenv("AWS_ENDPOINT_URL"); endpoint != "" {
		cfg.BaseEndpoint = &endpoint
	}
	return cfg, nil
}

// S3 makes an S3 client. At a custom endpoint, which seldom has a host for each bucket, it names buckets in the path.
func S3(cfg aws.Config) *s3.Client {
	return s3.NewFromConfig(cfg, followRegions, func(o *s3.Options) {
		o.UsePathStyle = o.BaseEndpoint != nil
		// Objects stored without a checksum are common, and each would print a warning.
		o.DisableLogOutputChecksumValidationSkipped = true
	})
}

// Steady keeps a very quick reply from being lost. The SDK closes a request's body as soon as the
// reply starts. If net/http has yet to check that the body is spent, the body's WriteTo then fails,
// the connection is dropped, and the SDK repeats a call that has already taken effect.
type Steady struct{ aws.HTTPClient }

// Do sends the request with a body that has no WriteTo.
func (s Steady) Do(r *http.Request) (*http.Response, error) {
	if r.Body != nil && r.Body != http.NoBody {
		r.Body = struct{ io.ReadCloser }{r.Body}
	}
	return s.HTTPClient.Do(r)
}
