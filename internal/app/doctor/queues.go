package doctor

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"github.com/driftledger/driftledger/internal/adapter/aws/queue"
	"github.com/driftledger/driftledger/internal/app/redrive"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/deployment"
)

// DeadLetters checks that the hub's dead-letter queues are there, and empty.
func DeadLetters(client *sqs.Client, hub deployment.Deployment, manifest deployment.Manifest) Check {
	parts := slices.DeleteFunc(redrive.Parts(), manifest.Lacks)
	return Check{"dead letters", func(ctx context.Context) []Result {
		return orPass(each(parts, len(parts), func(part deployment.Part) []Result {
			name := hub.DeadLetters(part)
			switch n, err := depth(ctx, client, name); {
			case hasCode(err, "QueueDoesNotExist", "AWS.SimpleQueueService.NonExistentQueue"):
				return fault(reapply, "Queue %s does not exist, or is hidden from these credentials.", name)
			case err != nil:
				return unread("queue "+name, "sqs:GetQueueUrl and sqs:GetQueueAttributes", err)
			case n > 0:
				return fault("Mend the cause, which the function's log names. Then run: driftledger redrive --table "+hub.Name,
					"Queue %s holds %s.", name, text.Count(n, "message"))
			}
			return nil
		}), "The hub's %d dead-letter queues are empty.", len(parts))
	}}
}

// depth counts a queue's messages, with those that someone is looking at.
func depth(ctx context.Context, client *sqs.Client, name string) (int, error) {
	url, err := queue.URL(ctx, client, name)
	if err != nil {
		return 0, err
	}
	found, err := queue.DepthOf(ctx, client, url)
	return found.Total(), err
}

// Mappings checks that each queue, and the table's stream, feeds its function.
func Mappings(client lambda.ListEventSourceMappingsAPIClient, hub deployment.Deployment, manifest deployment.Manifest) Check {
	feeds := []feed{
		{hub.NameOf(deployment.Ingest), hub.NameOf(deployment.Ingest)},
		{hub.NameOf(deployment.Ingest), hub.NameOf(deployment.Sweep)},
		{hub.NameOf(deployment.Ingest), hub.NameOf(deployment.Backfill)},
		{hub.NameOf(deployment.Index), hub.NameOf(deployment.Index)},
		{hub.NameOf(deployment.Notify), ""},
	}
	if manifest.Inspection {
		inspect := hub.NameOf(deployment.Inspect)
		feeds = append(feeds, feed{inspect, ""}, feed{inspect, inspect})
	}
	return Check{"mappings", func(ctx context.Context) []Result {
		return orPass(each(feeds, len(feeds), func(f feed) []Result { return f.examine(ctx, client, hub) }),
			"The queues and the table's stream feed their functions.")
	}}
}

// A feed is a function and its queue. With no queue, it reads the table's stream.
type feed struct{ function, queue string }

func (f feed) examine(ctx context.Context, client lambda.ListEventSourceMappingsAPIClient, hub deployment.Deployment) []Result {
	source, reads := "queue "+f.queue, func(arn string) bool { return strings.HasSuffix(arn, ":"+f.queue) }
	if f.queue == "" {
		source, reads = "the table's stream", func(arn string) bool { return strings.Contains(arn, ":table/"+hub.Name+"/stream/") }
	}
	problem := fault(reapply, "Function %s does not read %s.", f.function, source)
	for pages := lambda.NewListEventSourceMappingsPaginator(client, &lambda.ListEventSourceMappingsInput{FunctionName: &f.function}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if hasCode(err, "ResourceNotFoundException") {
			break
		}
		if err != nil {
			return unread("the mapping of "+source, "lambda:ListEventSourceMappings", err)
		}
		for i := range page.EventSourceMappings {
			mapping := &page.EventSourceMappings[i]
			if !reads(aws.ToString(mapping.EventSourceArn)) {
				continue
			}
			switch state := aws.ToString(mapping.State); state {
			case "Enabled":
				// Lambda leaves a stream's mapping enabled when it cannot read it, or its function fails.
				if why, failed := strings.CutPrefix(aws.ToString(mapping.LastProcessingResult), "PROBLEM:"); failed {
					return warn("Read /aws/lambda/"+f.function+". If that shows nothing, apply the Terraform module again.",
						"The mapping of %s failed at its last attempt: %s.", source, strings.Trim(why, " ."))
				}
				return nil
			case "Creating", "Enabling", "Updating":
				problem = unchecked("Run again in a minute.", "The mapping of %s is still %s.", source, strings.ToLower(state))
			default:
				problem = fault("aws lambda update-event-source-mapping --enabled --region "+hub.Region+" --uuid "+aws.ToString(mapping.UUID),
					"The mapping of %s to %s is %s.", source, f.function, strings.ToLower(state))
			}
		}
	}
	return problem
}
