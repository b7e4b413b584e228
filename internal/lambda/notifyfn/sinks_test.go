package notifyfn_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	lambdaevents "github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"github.com/driftledger/driftledger/events"
	"github.com/driftledger/driftledger/internal/lambda/jobsfn"
	"github.com/driftledger/driftledger/internal/lambda/notifyfn"
	"github.com/driftledger/driftledger/internal/testkit/lambdaenv"
	"github.com/driftledger/driftledger/internal/testkit/sinktest"
	"github.com/driftledger/driftledger/internal/testkit/slacktest"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

const sinks = `
sinks:
  - {name: pager, type: webhook, url_env: PAGER_URL, secret_env: PAGER_SECRET}
  - {name: chat, type: teams, url_env: CHAT_URL}
`

// withSinks is a deployment whose configuration gains a webhook and a Teams workflow.
func withSinks(t *testing.T, configure func(sample string) string) (d *lambdaenv.Deployment, pager, chat *sinktest.Server) {
	d, pager, chat = lambdaenv.New(t, standin.AWS(t)), sinktest.Webhook(t), sinktest.Teams(t)
	d.Put(events.ConfigFile, []byte(configure(string(d.File(events.ConfigFile)))+sinks))
	d.Settings["DRIFTLEDGER_SINKS_SECRET"] = standin.Name("sinks")
	_, err := secretsmanager.NewFromConfig(d.Cloud.Config()).CreateSecret(t.Context(), &secretsmanager.CreateSecretInput{
		Name:         new(d.Settings["DRIFTLEDGER_SINKS_SECRET"]),
		SecretString: new(fmt.Sprintf(`{"PAGER_URL": %q, "PAGER_SECRET": %q, "CHAT_URL": %q}`, pager.URL, sinktest.SigningSecret, chat.URL)),
	})
	if err != nil {
		t.Fatal(err)
	}
	return d, pager, chat
}

// stream gives notify a batch, and then each event that it invoked itself with. It counts those.
func stream(t *testing.T, d *lambdaenv.Deployment, batch lambdaevents.DynamoDBEvent) int {
	t.Helper()
	var mu sync.Mutex
	var invocations [][]byte
	cloud := d.Cloud.Through(t, func(call standin.Call, send standin.Send) standin.Reply {
		if !strings.HasSuffix(call.Request.URL.Path, "/invocations") {
			return send(call)
		}
		if kind := call.Request.Header.Get("X-Amz-Invocation-Type"); kind != "Event" {
			t.Errorf("an invocation of type %q holds up the stream", kind)
		}
		mu.Lock()
		defer mu.Unlock()
		invocations = append(invocations, call.Body)
		return standin.Reply{Status: http.StatusAccepted}
	})
	handle, ctx := lambdaenv.Start(d, cloud, notifyfn.New), lambdaenv.ByAlias(t.Context(), "$LATEST")
	if reply, err := handle(ctx, batch); err != nil || len(reply.BatchItemFailures) > 0 || d.Slack.Calls() > 0 {
		t.Fatalf("the stream got %+v and %v, after %d calls to Slack", reply, err, d.Slack.Calls())
	}
	for _, payload := range invocations {
		var event lambdaevents.DynamoDBEvent
		if err := json.Unmarshal(payload, &event); err != nil {
			t.Fatal(err)
		}
		if _, err := handle(ctx, event); err != nil {
			t.Error(err)
		}
	}
	return len(invocations)
}

func runJob(t *testing.T, d *lambdaenv.Deployment, name string) {
	t.Helper()
	if _, err := lambdaenv.Start(d, d.Cloud, jobsfn.New)(t.Context(), jobsfn.Event{Job: name}); err != nil {
		t.Fatal(err)
	}
}

func TestEachSinkHasItsOwnInvocationAndTheJobSendsWhatIsLeft(t *testing.T) {
	d, pager, chat := withSinks(t, func(sample string) string { return sample })
	d.Slack.FailAll(slacktest.Failure{Code: "invalid_auth"})
	chat.FailAll(http.StatusServiceUnavailable)
	if n := stream(t, d, ingestTwoChanges(t, d)); n != 3 || len(pager.Accepted()) != 2 {
		t.Fatalf("%d invocations sent %d events", n, len(pager.Accepted()))
	}
	d.Slack.FailAll(slacktest.Failure{})
	chat.FailAll(0)
	runJob(t, d, "alerts")
	if len(pager.Tried()) != 2 || len(chat.Accepted()) != 1 || len(d.Slack.Messages()) != 2 {
		t.Errorf("got %d events, %d cards and %d messages", len(pager.Tried()), len(chat.Accepted()), len(d.Slack.Messages()))
	}
}

func TestAHubNeedsNoSlack(t *testing.T) {
	d, pager, chat := withSinks(t, func(string) string { return `pipelines: [{name: ci, roles: ["arn:aws:iam::*:role/ci"]}]` })
	d.Settings["DRIFTLEDGER_SLACK_SECRET"] = "never-filled"
	if n := stream(t, d, ingestTwoChanges(t, d)); n != 2 || len(pager.Accepted()) != 2 || len(chat.Accepted()) != 1 {
		t.Errorf("%d invocations sent %d events and %d cards", n, len(pager.Accepted()), len(chat.Accepted()))
	}
	for _, job := range []string{"alerts", "escalate", "digest"} {
		runJob(t, d, job)
	}
}
