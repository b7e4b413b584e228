package jobsfn_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"github.com/driftledger/driftledger/events"
	"github.com/driftledger/driftledger/internal/lambda"
	"github.com/driftledger/driftledger/internal/lambda/indexfn"
	"github.com/driftledger/driftledger/internal/lambda/ingestfn"
	"github.com/driftledger/driftledger/internal/lambda/jobevent"
	"github.com/driftledger/driftledger/internal/lambda/jobsfn"
	"github.com/driftledger/driftledger/internal/testkit/lambdaenv"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fire runs a job twice, expects so many messages of it, and gives them.
func fire(t *testing.T, d *lambdaenv.Deployment, job string, want int) (bodies []string) {
	t.Helper()
	client := sqs.NewFromConfig(d.Cloud.Config())
	queue, err := client.CreateQueue(t.Context(), &sqs.CreateQueueInput{QueueName: new(standin.Name("jobs"))})
	must(t, err)
	d.Settings["DRIFTLEDGER_SWEEP_QUEUE"], d.Settings["DRIFTLEDGER_INDEX_QUEUE"] = *queue.QueueUrl, *queue.QueueUrl
	for range 2 {
		_, err := lambdaenv.Start(d, d.Cloud, jobsfn.New)(t.Context(), jobsfn.Event{Job: job})
		must(t, err)
	}
	out, err := client.ReceiveMessage(t.Context(), &sqs.ReceiveMessageInput{QueueUrl: queue.QueueUrl, MaxNumberOfMessages: 10})
	must(t, err)
	for _, message := range out.Messages {
		bodies = append(bodies, *message.Body)
	}
	if len(bodies) != want {
		t.Fatalf("%s queued %q, want %d", job, bodies, want)
	}
	return bodies
}

func TestAnUnknownJobFails(t *testing.T) {
	d := lambdaenv.New(t, standin.AWS(t))
	if _, err := lambdaenv.Start(d, d.Cloud, jobsfn.New)(t.Context(), jobsfn.Event{Job: "swep"}); err == nil || !strings.Contains(err.Error(), "sweep") {
		t.Errorf("got %v", err)
	}
}

func TestAlertsAreSentOnce(t *testing.T) {
	d := lambdaenv.New(t, standin.AWS(t))
	d.Deliver(lambdaenv.Start(d, d.Cloud, ingestfn.New), d.Sample("console-opens-port"))
	fire(t, d, "alerts", 0)
	if len(d.Slack.Messages()) != 1 {
		t.Errorf("got %d messages", len(d.Slack.Messages()))
	}
}

func TestSettledFilesAreSweptOnceAndOutliveAFailedSend(t *testing.T) {
	d := lambdaenv.New(t, standin.AWS(t))
	d.Settings["DRIFTLEDGER_TRAIL"] = "s3://" + d.Bucket
	put := func(folder string, age time.Duration) {
		d.Put("AWSLogs/"+folder+d.Now().Add(-age).UTC().Format("/eu-west-1/2006/01/02/1504.json.gz"), []byte("{}"))
	}
	put("111111111111/CloudTrail", 72*time.Hour)
	fire(t, d, "sweep", 0)
	put("111111111111/CloudTrail", 11*time.Hour)
	put("111111111111/CloudTrail-Digest", 0)
	put("o-abcdefghij/222222222222/CloudTrail", 0)
	fire(t, d, "sweep", 0)
	d.Skip(15 * time.Minute)
	refusing := d.Cloud.Through(t, standin.On(standin.Refuse("AccessDeniedException"), "SendMessageBatch"))
	if _, err := lambdaenv.Start(d, refusing, jobsfn.New)(t.Context(), jobsfn.Event{Job: "sweep"}); err == nil {
		t.Fatal("the sweep hid a refused send")
	}
	fire(t, d, "sweep", 2)
	d.Skip(15 * time.Minute)
	fire(t, d, "sweep", 0)
}

func TestAStateIsPolledRetiredAndRevivedBesideABadSource(t *testing.T) {
	d := lambdaenv.New(t, standin.AWS(t))
	d.Put("states/network.tfstate", d.File("states/network.tfstate"))
	rt := lambdaenv.Start(d, d.Cloud, func(rt *lambda.Runtime) (*lambda.Runtime, error) { return rt, nil })
	const entry = `{source: "states/{x}.tfstate", code: "absent/{x}", account: "111111111111", region: eu-west-1}`
	for i, step := range []struct {
		entry  string
		queued int
		claims bool
	}{{entry, 1, true}, {entry, 0, true}, {"", 0, false}, {entry, 1, true}, {entry, 0, true}} {
		d.Put(events.ConfigFile, fmt.Appendf(nil, `states: [{source: "s3://no-such-bucket/a"}, %s]`, step.entry))
		d.Skip(2 * time.Hour)
		failed := d.Deliver(lambdaenv.Start(d, d.Cloud, indexfn.New), fire(t, d, "states", step.queued)...)
		latest, _, err := rt.Ledger.LatestVersion(t.Context(), "network")
		if err != nil || len(failed) > 0 || (latest.Instances > 0) != step.claims {
			t.Fatalf("step %d: got %+v, %v, and %v failed", i, latest, err, failed)
		}
	}
}

func TestSlacksAliasStartsNoScheduledJob(t *testing.T) {
	d := lambdaenv.New(t, standin.AWS(t))
	d.Deliver(lambdaenv.Start(d, d.Cloud, ingestfn.New), d.Sample("console-opens-port"))
	_, err := lambdaenv.Start(d, d.Cloud, jobsfn.New)(lambdaenv.ByAlias(t.Context(), jobevent.Alias), jobsfn.Event{Job: "alerts"})
	if err == nil || len(d.Slack.Messages()) > 0 {
		t.Errorf("want a refusal and nothing sent, got %v and %v", d.Slack.Messages(), err)
	}
}
