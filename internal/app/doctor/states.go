package doctor

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/deployment"
)

// Configuration reads the configuration in the hub's bucket, for the checks that need it. It is nil unless the check passes.
func Configuration(ctx context.Context, files app.Files, hub deployment.Deployment) (*config.Config, Check) {
	cfg, results := readConfiguration(ctx, files, hub.Configuration())
	return cfg, Check{"configuration", func(context.Context) []Result { return results }}
}

func readConfiguration(ctx context.Context, files app.Files, location string) (*config.Config, []Result) {
	const fix = "Correct the file until `driftledger config check` passes, and apply the module. Till then the functions keep the last good one, if there was one."
	text, _, err := app.ConfigText(ctx, files, location)
	switch {
	case errors.Is(err, fs.ErrNotExist), hasCode(err, "NoSuchKey"):
		return nil, fault(reapply, "%s is missing.", location)
	case err != nil:
		return nil, unread(location, "s3:GetObject", err)
	}
	cfg, err := app.ParseDeployedConfig(location, text)
	if err != nil {
		return nil, fault(fix, "%s", strings.ReplaceAll(err.Error(), "\n", "; "))
	}
	return cfg, pass("The configuration in the hub's bucket is valid.")
}

func needsConfiguration(subject string) []Result {
	return unchecked("See the configuration's result.", "Could not check %s without the configuration.", subject)
}

// Buckets is the part of S3 that says where a bucket's events go.
type Buckets interface {
	GetBucketNotificationConfiguration(context.Context, *s3.GetBucketNotificationConfigurationInput, ...func(*s3.Options)) (*s3.GetBucketNotificationConfigurationOutput, error)
}

// StateEvents checks that each state bucket sends its events to EventBridge.
func StateEvents(client Buckets, buckets []string) Check {
	return Check{"state events", func(ctx context.Context) []Result {
		if len(buckets) == 0 {
			return pass("The module lists no state bucket, so none should send events.")
		}
		return orPass(each(buckets, 8, func(bucket string) []Result {
			reply, err := client.GetBucketNotificationConfiguration(ctx, &s3.GetBucketNotificationConfigurationInput{Bucket: &bucket})
			switch {
			case hasCode(err, "NoSuchBucket"):
				return fault("Correct the module's state buckets.", "Bucket %s does not exist.", bucket)
			case err != nil:
				return unread("the events of bucket "+bucket, "s3:GetBucketNotification", err)
			case reply.EventBridgeConfiguration == nil:
				return warn("Set eventbridge = true in the bucket's aws_s3_bucket_notification.",
					"Bucket %s sends no events. Its states are polled, up to 15 minutes late.", bucket)
			}
			return nil
		}), "Events are on in %s.", strings.Join(buckets, ", "))
	}}
}
