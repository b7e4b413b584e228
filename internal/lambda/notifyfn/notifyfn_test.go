package notifyfn_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/lambda/ingestfn"
	"github.com/driftledger/driftledger/internal/lambda/notifyfn"
	"github.com/driftledger/driftledger/internal/testkit/lambdaenv"
	"github.com/driftledger/driftledger/internal/testkit/slacktest"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

// alertFilter is the event filter on the stream. The module's tests check that it is the one deployed.
const alertFilter = `{"dynamodb":{"NewImage":{"queue":{"S":["alert"]}}}}`

// alerting is a deployment with two people's alerts queued, and a stream batch that shows every
// item in its table. kumo's own stream leaves out transactions.
func alerting(t *testing.T) (d *lambdaenv.Deployment, batch events.DynamoDBEvent) {
	t.Helper()
	d = lambdaenv.New(t, standin.AWS(t))
	return d, ingestTwoChanges(t, d)
}

func ingestTwoChanges(t *testing.T, d *lambdaenv.Deployment) (batch events.DynamoDBEvent) {
	t.Helper()
	dana := d.Sample("console-opens-port")
	lee := strings.NewReplacer("dana@", "lee@", "DANA", "LEEX", "ca02135e", "00000000", "sg-0a1b", "sg-0fff").Replace(dana)
	d.Deliver(lambdaenv.Start(d, d.Cloud, ingestfn.New), dana, lee)

	table, err := dynamodb.NewFromConfig(d.Cloud.Config()).Scan(t.Context(), &dynamodb.ScanInput{TableName: &d.Table})
	if err != nil {
		t.Fatal(err)
	}
	for i, item := range table.Items {
		image := map[string]events.DynamoDBAttributeValue{}
		for name, value := range item {
			if text, ok := value.(*types.AttributeValueMemberS); ok {
				image[name] = events.NewStringAttribute(text.Value)
			}
		}
		batch.Records = append(batch.Records, events.DynamoDBEventRecord{Change: events.DynamoDBStreamRecord{
			SequenceNumber: fmt.Sprint(i), NewImage: image, Keys: map[string]events.DynamoDBAttributeValue{"pk": image["pk"], "sk": image["sk"]},
		}})
	}
	return batch
}

func TestAFailedConversationIsReportedAndThenSentOnce(t *testing.T) {
	d, batch := alerting(t)
	var alerts []string // as the mapping's filter would choose them
	for name, pattern := range gjson.Get(alertFilter, "dynamodb.NewImage").Map() {
		for _, record := range batch.Records {
			if value, ok := record.Change.NewImage[name]; ok && value.String() == pattern.Get("S.0").Str {
				alerts = append(alerts, record.Change.SequenceNumber)
			}
		}
	}
	if len(alerts) != 2 {
		t.Fatalf("the filter passes records %v", alerts)
	}
	handle := lambdaenv.Start(d, d.Cloud, notifyfn.New)

	d.Slack.FailNext(slacktest.Failure{Code: "invalid_auth"})
	reply, err := handle(t.Context(), batch)
	if failed := reply.BatchItemFailures; err != nil || len(failed) != 1 || failed[0].ItemIdentifier != alerts[0] || len(d.Slack.Messages()) != 1 {
		t.Fatalf("got %+v, %v and %d messages", reply, err, len(d.Slack.Messages()))
	}
	for range 2 {
		reply, err = handle(t.Context(), batch)
		if err != nil || len(reply.BatchItemFailures) != 0 || len(d.Slack.Messages()) != 2 || d.Slack.Calls() != 3 {
			t.Errorf("got %+v, %v and %d messages from %d calls", reply, err, len(d.Slack.Messages()), d.Slack.Calls())
		}
	}
}

func TestNoWorkingChannelDoesNotHoldUpTheStream(t *testing.T) {
	d, batch := alerting(t)
	d.Slack.Refuse("#platform-infra", "is_archived")
	handle := lambdaenv.Start(d, d.Cloud, notifyfn.New)
	reply, err := handle(t.Context(), batch)
	if err != nil || len(reply.BatchItemFailures) != 0 || len(d.Slack.Messages()) != 0 {
		t.Fatalf("got %+v, %v and %d messages", reply, err, len(d.Slack.Messages()))
	}

	d.Slack = slacktest.New(t)
	d.Settings["SLACK_API_URL"] = d.Slack.URL
	if _, err := lambdaenv.Start(d, d.Cloud, notifyfn.New)(t.Context(), batch); err != nil || len(d.Slack.Messages()) != 2 {
		t.Errorf("the alerts did not stay queued: got %v and %d messages", err, len(d.Slack.Messages()))
	}
}

func TestAMalformedSecretIsNamedButNotShown(t *testing.T) {
	d, batch := alerting(t)
	_, err := secretsmanager.NewFromConfig(d.Cloud.Config()).PutSecretValue(t.Context(), &secretsmanager.PutSecretValueInput{
		SecretId: new(d.Settings["DRIFTLEDGER_SLACK_SECRET"]), SecretString: new("xoxb-bare"),
	})
	if err != nil {
		t.Fatal(err)
	}
	_, err = lambdaenv.Start(d, d.Cloud, notifyfn.New)(t.Context(), batch)
	if err == nil || !strings.Contains(err.Error(), "bot_token") || strings.Contains(err.Error(), "xoxb-bare") {
		t.Errorf("got %v", err)
	}
}

// The server fails the test if it is called within a Retry-After.
func TestARateLimitIsWaitedOut(t *testing.T) {
	d, batch := alerting(t)
	d.Slack.FailNext(slacktest.Failure{Status: http.StatusTooManyRequests, RetryAfter: 6}) // the least that a notifier gives up on
	reply, err := lambdaenv.Start(d, d.Cloud, notifyfn.New)(t.Context(), batch)
	if err != nil || len(reply.BatchItemFailures) != 0 || len(d.Slack.Messages()) != 2 {
		t.Errorf("got %+v, %v and %d messages", reply, err, len(d.Slack.Messages()))
	}
}

func TestARateLimitOutlastsTheReloadingOfTheSecret(t *testing.T) {
	d, batch := alerting(t)
	d.Slack.FailNext(slacktest.Failure{Status: http.StatusTooManyRequests, RetryAfter: 600})
	handle := lambdaenv.Start(d, d.Cloud, notifyfn.New)
	for range 2 {
		if reply, err := handle(t.Context(), batch); err != nil || len(reply.BatchItemFailures) != 2 || d.Slack.Calls() != 1 {
			t.Errorf("got %+v and %v from %d calls", reply, err, d.Slack.Calls())
		}
		d.Skip(2 * time.Minute)
	}
}
