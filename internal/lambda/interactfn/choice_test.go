package interactfn_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	sample "github.com/driftledger/driftledger/events"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/lambda/indexfn"
	"github.com/driftledger/driftledger/internal/lambda/ingestfn"
	"github.com/driftledger/driftledger/internal/lambda/jobevent"
	"github.com/driftledger/driftledger/internal/lambda/jobsfn"
	"github.com/driftledger/driftledger/internal/testkit/interacttest"
	"github.com/driftledger/driftledger/internal/testkit/lambdaenv"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

// catchJobs plays Lambda's part: it takes the events for the jobs function, and runs none.
func (w *world) catchJobs() <-chan jobevent.Event {
	events := make(chan jobevent.Event, 10)
	w.Settings["DRIFTLEDGER_JOBS_FUNCTION"] = "jobs"
	w.start(w.Cloud.Through(w.t, func(call standin.Call, send standin.Send) standin.Reply {
		if call.Service != "lambda" {
			return send(call)
		}
		var event jobevent.Event
		if err := json.Unmarshal(call.Body, &event); err != nil || call.Request.Header.Get("X-Amz-Invocation-Type") != "Event" {
			w.t.Errorf("want an event that is not waited for: %s: %v", call.Body, err)
		}
		events <- event
		return standin.Reply{Status: http.StatusAccepted}
	}))
	return events
}

// runJob gives the one event that was sent to the jobs function.
func (w *world) runJob(events <-chan jobevent.Event) {
	w.t.Helper()
	if len(events) != 1 {
		w.t.Fatalf("%d jobs were started, want 1", len(events))
	}
	if _, err := lambdaenv.Start(w.Deployment, w.Cloud, jobsfn.New)(lambdaenv.ByAlias(w.t.Context(), jobevent.Alias), <-events); err != nil {
		w.t.Fatal(err)
	}
}

func TestKeepIsAnsweredAtOnceAndThenByTheJob(t *testing.T) {
	w := newWorld(t)
	events := w.catchJobs()
	w.told(w.pressing("lee", finding.Undo))
	wantText(t, w.told(w.pressing("sam", finding.Keep)), "Working out the code that keeps")
	w.runJob(events)
	responses := w.Slack.Responses()
	wantText(t, responses[len(responses)-1].String(), "change the code by hand", "Why:")
	if f := w.finding(); f.Undo != nil {
		t.Errorf("Keep left the choice of %s standing", f.Undo.By)
	}

	w.send(interacttest.Submit("lee", w.form("lee", finding.Close), map[string]string{"reason": "retired"}))
	wantText(t, w.told(w.pressing("sam", finding.Keep)), "Not done: this finding is already reconciled")
	if len(events) > 0 {
		t.Error("a job was started for a finding that is closed")
	}
}

func TestKeepSaysWhyItFailed(t *testing.T) {
	w := newWorld(t)
	wantText(t, w.told(w.pressing("sam", finding.Keep)), "That failed") // no function is set

	events := w.catchJobs()
	w.Settings["DRIFTLEDGER_CODE_HOST_SECRET"] = "missing"
	w.told(w.pressing("sam", finding.Keep))
	w.runJob(events)
	responses := w.Slack.Responses()
	wantText(t, responses[len(responses)-1].String(), "Keeping "+w.id+" failed", "read secret missing")
}

func TestUndoShowsTheCommand(t *testing.T) {
	w := newWorld(t)
	const command = `aws ec2 revoke-security-group-ingress --group-id sg-0a1b2c3d4e5f60718 --ip-permissions '[{"IpProtocol":"tcp","FromPort":3389,`
	wantText(t, w.told(w.pressing("lee", finding.Undo)), "is to be undone", "account 111111111111", command)
	wantText(t, w.told(w.pressing("sam", finding.Undo)), "Nothing to do", "as lee@example.com chose", command)
}

func TestARequestReachesItsApproversAtOnce(t *testing.T) {
	w := newWorld(t)
	events := w.catchJobs()
	w.send(interacttest.Submit("lee", w.form("lee", finding.RequestException), map[string]string{"reason": "vendor access"}))
	w.runJob(events)
	var posted strings.Builder
	for _, m := range w.Slack.Messages() {
		posted.WriteString(m.String())
	}
	wantText(t, posted.String(), "Awaiting approval", "<@sam>")
}

func TestHistoryTakesWhatAnAlertShows(t *testing.T) {
	w := newWorld(t)
	w.Put(sample.ConfigFile, w.File(sample.ConfigFile))
	w.start(w.Cloud)
	index := lambdaenv.Start(w.Deployment, w.Cloud, indexfn.New)
	for _, key := range []string{"states/network.tfstate", "states/payments.tfstate"} {
		w.Put(key, w.File(key))
		w.Deliver(index, `{"detail-type":"Object Created","source":"aws.s3","detail":{"bucket":{"name":"`+w.Bucket+`"},"object":{"key":"`+key+`"}}}`)
	}
	w.Deliver(lambdaenv.Start(w.Deployment, w.Cloud, ingestfn.New), w.Sample("cloudshell-attaches-policy"), w.Sample("laptop-terraform"))
	for _, f := range w.Findings() {
		if f.Resource.Address == "" {
			t.Fatalf("no state holds %s", f.Resource.ID)
		}
		for _, name := range []string{f.Resource.ID, f.ID, "`" + f.Resource.Address + "`"} {
			wantText(t, w.command("history "+name).String(), "1 finding and 1 change", f.ID)
		}
	}
	wantText(t, w.command("history aws_vpc.none").String(), "has nothing on")
}
