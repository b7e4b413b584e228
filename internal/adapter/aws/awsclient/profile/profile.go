// Package profile finds a person's AWS settings. It stands apart so that the functions do not link,
// and set up at each cold start, the SDK's four clients for signing in.
package profile

import (
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"

	"github.com/driftledger/driftledger/internal/adapter/aws/awsclient"
)

// Load loads the SDK's usual settings.
func Load(ctx context.Context) (aws.Config, error) {
	cfg, err := config.LoadDefaultConfig(ctx, config.WithHTTPClient(awsclient.HTTP()))
	if err != nil {
		return aws.Config{}, fmt.Errorf("load AWS settings: %w", err)
	}
	if cfg.Region == "" {
		return aws.Config{}, errors.New("no AWS region is set: set AWS_REGION, or give the profile a region")
	}
	cfg.HTTPClient = awsclient.Steady{HTTPClient: cfg.HTTPClient}
	return cfg, nil
}
