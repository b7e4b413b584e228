// Package lambdaenv sets up, on a stand-in, what the functions expect to find on AWS.
package lambdaenv

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	lambdaevents "github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-lambda-go/lambdacontext"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"github.com/driftledger/driftledger/events"
	"github.com/driftledger/driftledger/internal/adapter/aws/awsclient"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/lambda"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/testkit/slacktest"
	"github.com/driftledger/driftledger/internal/testkit/standin"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
)

// A Deployment is an empty ledger, a Slack with its secret, and a bucket that holds the sample
// estate's configuration but not yet its states.
type Deployment struct {
	Cloud    *standin.Cloud
	Slack    *slacktest.Server
	Bucket   string
	Table    string
	Settings map[string]string // the functions' environment

	t       *testing.T
	estate  string
	ledger  *ledger.Ledger
	skipped atomic.Int64
}

// New makes a deployment that lasts as long as the test.
func New(t *testing.T, cloud *standin.Cloud) *Deployment {
	t.Helper()
	d := &Deployment{Cloud: cloud, Slack: slacktest.New(t), Bucket: standin.Name("estate"), Table: storetest.Table(t, cloud), t: t, estate: t.TempDir()}
	d.ledger = ledger.New(storetest.Open(t, cloud, d.Table), d.Now)
	secret := standin.Name("slack")
	d.Settings = map[string]string{
		"DRIFTLEDGER_TABLE":        d.Table,
		"DRIFTLEDGER_CONFIG":       "s3://" + d.Bucket + "/" + events.ConfigFile,
		"DRIFTLEDGER_SLACK_SECRET": secret,
		"SLACK_API_URL":            d.Slack.URL,
	}
	_, err := secretsmanager.NewFromConfig(cloud.Config()).CreateSecret(t.Context(), &secretsmanager.CreateSecretInput{
		Name: &secret, SecretString: new(`{"bot_token": "xoxb-test", "signing_secret": "test"}`),
	})
	d.check(err)
	_, err = awsclient.S3(cloud.Config()).CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &d.Bucket})
	d.check(err)
	d.check(events.WriteEstate(d.estate))
	d.Put(events.ConfigFile, d.File(events.ConfigFile))
	return d
}

func (d *Deployment) check(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

// Now is the time for handlers that run in this process.
func (d *Deployment) Now() time.Time { return time.Now().Add(time.Duration(d.skipped.Load())) }

// Skip moves Now on.
func (d *Deployment) Skip(by time.Duration) { d.skipped.Add(int64(by)) }

// File gives a file of the sample estate.
func (d *Deployment) File(name string) []byte {
	d.t.Helper()
	data, err := os.ReadFile(filepath.Join(d.estate, name))
	d.check(err)
	return data
}

// Sample gives one of the sample EventBridge events.
func (d *Deployment) Sample(name string) string {
	d.t.Helper()
	data, err := events.Sample(name)
	d.check(err)
	return string(data)
}

// Put writes an object to the bucket, and gives its version.
func (d *Deployment) Put(key string, data []byte) string {
	d.t.Helper()
	out, err := awsclient.S3(d.Cloud.Config()).PutObject(d.t.Context(), &s3.PutObjectInput{Bucket: &d.Bucket, Key: &key, Body: bytes.NewReader(data)})
	d.check(err)
	return aws.ToString(out.VersionId)
}

// Host is the host of a new instance of a function, which reaches AWS at cloud and logs to the test.
func (d *Deployment) Host(cloud *standin.Cloud) lambda.Host {
	return lambda.Host{
		AWS: cloud.Config(), Now: d.Now, Log: slog.New(slog.NewJSONHandler(d.t.Output(), nil)),
		Getenv: func(name string) string { return d.Settings[name] },
	}
}

// Start starts an instance of a function in this process.
func Start[H any](d *Deployment, cloud *standin.Cloud, build func(*lambda.Runtime) (H, error)) H {
	d.t.Helper()
	rt, err := lambda.Connect(d.t.Context(), d.Host(cloud))
	d.check(err)
	handler, err := build(rt)
	d.check(err)
	return handler
}

// ByAlias gives the context of an invocation that names one of the function's aliases.
func ByAlias(ctx context.Context, alias string) context.Context {
	return lambdacontext.NewContext(ctx, &lambdacontext.LambdaContext{InvokedFunctionArn: "arn:aws:lambda:us-east-1:123456789012:function:test:" + alias})
}

// Deliver gives a handler one batch of messages, and returns the ids of those that failed.
// A message's id is its place in the batch.
func (d *Deployment) Deliver(handle lambda.QueueHandler, bodies ...string) (failed []string) {
	d.t.Helper()
	var batch lambdaevents.SQSEvent
	for i, body := range bodies {
		batch.Records = append(batch.Records, lambdaevents.SQSMessage{MessageId: fmt.Sprint(i), Body: body})
	}
	reply, err := handle(d.t.Context(), batch)
	d.check(err)
	for _, failure := range reply.BatchItemFailures {
		failed = append(failed, failure.ItemIdentifier)
	}
	return failed
}

// Changes lists the ledger's changes.
func (d *Deployment) Changes() (all []*judge.Change) {
	d.t.Helper()
	for change, err := range d.ledger.Changes(d.t.Context(), ledger.Filter{}) {
		d.check(err)
		all = append(all, change)
	}
	return all
}

// Findings lists the ledger's findings.
func (d *Deployment) Findings() (all []*finding.Finding) {
	d.t.Helper()
	for finding, err := range d.ledger.Findings(d.t.Context(), ledger.FindingFilter{}) {
		d.check(err)
		all = append(all, finding)
	}
	return all
}
