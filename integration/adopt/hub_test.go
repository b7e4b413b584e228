//go:build integration

package adopt

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	lambdaevents "github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/go-json-experiment/json"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/events"
	"github.com/driftledger/driftledger/internal/cli"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/lambda/indexfn"
	"github.com/driftledger/driftledger/internal/lambda/ingestfn"
	"github.com/driftledger/driftledger/internal/lambda/interactfn"
	"github.com/driftledger/driftledger/internal/lambda/jobevent"
	"github.com/driftledger/driftledger/internal/lambda/jobsfn"
	"github.com/driftledger/driftledger/internal/lambda/notifyfn"
	"github.com/driftledger/driftledger/internal/testkit/codehost"
	"github.com/driftledger/driftledger/internal/testkit/interacttest"
	"github.com/driftledger/driftledger/internal/testkit/lambdaenv"
	"github.com/driftledger/driftledger/internal/testkit/slacktest"
	"github.com/driftledger/driftledger/internal/testkit/standin"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

// A hub runs the five functions' handlers in this process. It plays the parts of their queues, of the table's stream and of Lambda.
type hub struct {
	*lambdaenv.Deployment
	t *testing.T
	// watched is the cloud as the functions reach it. What they queue for one another goes to alerts and jobs.
	watched *standin.Cloud
	alerts  chan string
	jobs    chan []byte
}

func newHub(t *testing.T, cloud *standin.Cloud, host *codehost.Server, config string) *hub {
	t.Helper()
	h := &hub{Deployment: lambdaenv.New(t, cloud), t: t, alerts: make(chan string, 100), jobs: make(chan []byte, 100)}
	h.watched = cloud.Through(t, standin.Chain(standin.Alerts(func(partition string) { h.alerts <- partition }), h.catchJobs))
	h.Put(events.ConfigFile, []byte(config))
	h.Slack.AddUser("ULEE", "lee@example.com")

	secret := standin.Name("token")
	_, err := secretsmanager.NewFromConfig(cloud.Config()).CreateSecret(t.Context(), &secretsmanager.CreateSecretInput{
		Name: &secret, SecretString: new(host.Env()["GITHUB_TOKEN"]),
	})
	check(t, err)
	h.Settings["DRIFTLEDGER_CODE_HOST_SECRET"] = secret
	h.Settings["DRIFTLEDGER_CODE_HOST_API"] = host.Env()["GITHUB_API_URL"]
	h.Settings["DRIFTLEDGER_JOBS_FUNCTION"] = "jobs:" + jobevent.Alias
	return h
}

func (h *hub) catchJobs(call standin.Call, send standin.Send) standin.Reply {
	if call.Service != "lambda" {
		return send(call)
	}
	h.jobs <- call.Body
	return standin.Reply{Status: http.StatusAccepted}
}

// upload puts a state or a plan in the bucket, and tells the index function.
func (h *hub) upload(key string, data []byte) {
	h.t.Helper()
	h.Put(key, data)
	event := fmt.Sprintf(`{"detail-type":"Object Created","source":"aws.s3","detail":{"bucket":{"name":%q},"object":{"key":%q}}}`, h.Bucket, key)
	if failed := h.Deliver(lambdaenv.Start(h.Deployment, h.watched, indexfn.New), event); len(failed) > 0 {
		h.t.Fatalf("index failed on %s", key)
	}
}

// record gives the ingest function a call, as EventBridge would.
func (h *hub) record(r *cloudtrail.Record) {
	h.t.Helper()
	logged, err := json.Marshal(r)
	check(h.t, err)
	event := fmt.Sprintf(`{"detail-type":"AWS API Call via CloudTrail","source":"aws.logs","account":%q,"detail":%s}`, story.Account, logged)
	if failed := h.Deliver(lambdaenv.Start(h.Deployment, h.watched, ingestfn.New), strings.ReplaceAll(event, story.Account, account)); len(failed) > 0 {
		h.t.Fatalf("ingest failed on %s", event)
	}
}

// alert has the notify function send what is queued, and gives Slack's one message.
func (h *hub) alert() slacktest.Message {
	h.t.Helper()
	var batch lambdaevents.DynamoDBEvent
	for i := range len(h.alerts) {
		batch.Records = append(batch.Records, standin.AlertRecord(i, <-h.alerts))
	}
	_, err := lambdaenv.Start(h.Deployment, h.Cloud, notifyfn.New)(h.t.Context(), batch)
	check(h.t, err)
	messages := h.Slack.Messages()
	if len(messages) != 1 {
		h.t.Fatalf("want one message in Slack, got %v", messages)
	}
	return messages[0]
}

// press sends the interact function the signed request of an alert's button, and runs the job that it starts.
func (h *hub) press(alert slacktest.Message, verb finding.Verb) {
	h.t.Helper()
	buttons := alert.Buttons()
	i := slices.IndexFunc(buttons, func(b slacktest.Button) bool { return b.Action == string(verb) })
	if i < 0 {
		h.t.Fatalf("the alert has no button to %s: %v", verb, buttons)
	}
	interact, err := interactfn.New(h.Host(h.watched))
	check(h.t, err)
	reply, err := interact(h.t.Context(), interacttest.Press(h.Slack, "ULEE", buttons[i]).Signed(interacttest.Secret, time.Now()))
	if err != nil || len(h.jobs) != 1 {
		h.t.Fatalf("interact started %d jobs, replied %+v, %v, and said %v", len(h.jobs), reply, err, h.Slack.Responses())
	}
	var event jobsfn.Event
	check(h.t, json.Unmarshal(<-h.jobs, &event))
	_, err = lambdaenv.Start(h.Deployment, h.watched, jobsfn.New)(lambdaenv.ByAlias(h.t.Context(), jobevent.Alias), event)
	check(h.t, err)
}

// gate checks what CI is told of a plan of the state shop, which has one finding.
func (h *hub) gate(plan []byte, wantStatus int, wantOutcome string) {
	h.t.Helper()
	var out strings.Builder
	status := cli.Run(h.t.Context(), []string{"gate", "--table", h.Table, "--name", "shop", "--format", "json", "-"}, cli.Env{
		Stdin: bytes.NewReader(plan), Stdout: &out, Stderr: h.t.Output(), Now: time.Now, Getenv: h.Host(h.Cloud).Getenv,
		AWS: func(context.Context) (aws.Config, error) { return h.Cloud.Config(), nil },
	})
	got := gjson.Get(out.String(), fmt.Sprintf("findings.#(id==%q).outcome", h.Findings()[0].ID)).Str
	if status != wantStatus || got != wantOutcome {
		h.t.Fatalf("want the status %d and %s, got %d: %s", wantStatus, wantOutcome, status, &out)
	}
}
