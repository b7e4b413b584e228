//go:build integration

package integration

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"github.com/driftledger/driftledger/internal/adapter/aws/awsclient"
	"github.com/driftledger/driftledger/internal/deployment"
)

// empty removes all that a scenario left in the buckets, the queues and the table.
func (h *hub) empty(t *testing.T) {
	t.Helper()
	h.emptyBucket(t, stateBucket)
	h.emptyBucket(t, trailBucket)
	h.emptyBucket(t, sealBucket)
	h.emptyFolder(t, self.Bucket(), "reports/")
	for _, part := range []deployment.Part{deployment.Ingest, deployment.Sweep, deployment.Backfill, deployment.Index, deployment.Inspect} {
		h.take(t, self.NameOf(part))
	}
	h.emptyTable(t)
}

func (h *hub) emptyBucket(t *testing.T, bucket string) {
	t.Helper()
	h.emptyFolder(t, bucket, "")
}

func (h *hub) emptyFolder(t *testing.T, bucket, prefix string) {
	t.Helper()
	client := awsclient.S3(h.cloud.Config())
	listed, err := client.ListObjectVersions(t.Context(), &s3.ListObjectVersionsInput{Bucket: &bucket, Prefix: &prefix})
	check(t, err)
	for _, version := range listed.Versions {
		_, err := client.DeleteObject(t.Context(), &s3.DeleteObjectInput{
			Bucket: &bucket, Key: version.Key, VersionId: version.VersionId, BypassGovernanceRetention: new(true),
		})
		check(t, err)
	}
}

// take removes a queue's messages, and gives their bodies.
func (h *hub) take(t *testing.T, queue string) (bodies []string) {
	t.Helper()
	client, url := sqs.NewFromConfig(h.cloud.Config()), h.state.One(t, "aws_sqs_queue", "name", queue).Get("url").Str
	for {
		received, err := client.ReceiveMessage(t.Context(), &sqs.ReceiveMessageInput{QueueUrl: &url, MaxNumberOfMessages: 10})
		check(t, err)
		if len(received.Messages) == 0 {
			return bodies
		}
		for _, message := range received.Messages {
			bodies = append(bodies, *message.Body)
			_, err := client.DeleteMessage(t.Context(), &sqs.DeleteMessageInput{QueueUrl: &url, ReceiptHandle: message.ReceiptHandle})
			check(t, err)
		}
	}
}

// emptyTable makes the table again as the module defined it. Deleting the items would not do:
// moto copies a table's whole stream for each item of each transaction.
func (h *hub) emptyTable(t *testing.T) {
	t.Helper()
	ctx, client := t.Context(), dynamodb.NewFromConfig(h.cloud.Config())
	described, err := client.DescribeTable(ctx, &dynamodb.DescribeTableInput{TableName: &self.Name})
	check(t, err)
	table := described.Table
	again := &dynamodb.CreateTableInput{
		TableName: table.TableName, BillingMode: types.BillingModePayPerRequest,
		AttributeDefinitions: table.AttributeDefinitions, KeySchema: table.KeySchema, StreamSpecification: table.StreamSpecification,
	}
	for _, index := range table.GlobalSecondaryIndexes {
		again.GlobalSecondaryIndexes = append(again.GlobalSecondaryIndexes, types.GlobalSecondaryIndex{
			IndexName: index.IndexName, KeySchema: index.KeySchema, Projection: index.Projection,
		})
	}
	_, err = client.UpdateTable(ctx, &dynamodb.UpdateTableInput{TableName: table.TableName, DeletionProtectionEnabled: new(false)})
	check(t, err)
	_, err = client.DeleteTable(ctx, &dynamodb.DeleteTableInput{TableName: table.TableName})
	check(t, err)
	_, err = client.CreateTable(ctx, again)
	check(t, err)
}
