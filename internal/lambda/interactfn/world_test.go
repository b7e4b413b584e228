package interactfn_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/aws/aws-lambda-go/events"

	sample "github.com/driftledger/driftledger/events"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/lambda/ingestfn"
	"github.com/driftledger/driftledger/internal/lambda/interactfn"
	"github.com/driftledger/driftledger/internal/testkit/interacttest"
	"github.com/driftledger/driftledger/internal/testkit/lambdaenv"
	"github.com/driftledger/driftledger/internal/testkit/slacktest"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

const configuration = `
version: 1
pipelines: [{name: ci, roles: ["arn:aws:iam::*:role/ci/*"]}]
owners: [{name: platform, slack: "#platform"}, {name: payments, slack: "#payments"}]
default_owner: platform
approvers: [dana@example.com, sam@example.com]
digest: {slack: "#drift", timezone: Asia/Tokyo}
`

// A world has one finding, made by dana. Both dana and sam are approvers.
type world struct {
	*lambdaenv.Deployment
	t      *testing.T
	handle interactfn.Handler
	id     string
}

func newWorld(t *testing.T) *world {
	t.Helper()
	w := &world{Deployment: lambdaenv.New(t, standin.AWS(t)), t: t}
	w.Put(sample.ConfigFile, []byte(configuration))
	for _, name := range []string{"dana", "lee", "sam"} {
		w.Slack.AddUser(name, name+"@example.com")
	}
	w.Deliver(lambdaenv.Start(w.Deployment, w.Cloud, ingestfn.New), w.Sample("console-opens-port"))
	w.id = w.finding().ID
	w.start(w.Cloud)
	return w
}

// start replaces the instance of the function with a cold one.
func (w *world) start(cloud *standin.Cloud) {
	w.t.Helper()
	var err error
	w.handle, err = interactfn.New(w.Host(cloud))
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) finding() *finding.Finding { return w.Findings()[0] }

func (w *world) request(r events.LambdaFunctionURLRequest) events.LambdaFunctionURLResponse {
	w.t.Helper()
	reply, err := w.handle(w.t.Context(), r)
	if err != nil {
		w.t.Fatal(err)
	}
	return reply
}

func (w *world) send(body interacttest.Body) string {
	w.t.Helper()
	reply := w.request(body.Signed(interacttest.Secret, w.Now()))
	if reply.StatusCode != http.StatusOK {
		w.t.Fatalf("reply: %+v", reply)
	}
	return reply.Body
}

func (w *world) pressing(user string, verb finding.Verb) interacttest.Body {
	return interacttest.Press(w.Slack, user, slacktest.Button{Action: string(verb), Value: w.id})
}

// told gives what a request had shown to its user alone.
func (w *world) told(body interacttest.Body) string {
	w.t.Helper()
	before := len(w.Slack.Responses())
	reply, responses := w.send(body), w.Slack.Responses()[before:]
	if reply != "" || len(responses) != 1 || !responses[0].Ephemeral || responses[0].Replaces || len(w.Slack.Messages()) != 0 {
		w.t.Fatalf("want one private response: reply %q, responses %+v, messages %v", reply, responses, w.Slack.Messages())
	}
	return responses[0].String()
}

func (w *world) form(user string, verb finding.Verb) slacktest.Form {
	w.t.Helper()
	before := len(w.Slack.Forms())
	w.send(w.pressing(user, verb))
	forms := w.Slack.Forms()[before:]
	if len(forms) != 1 {
		w.t.Fatalf("%d forms opened; responses: %v", len(forms), w.Slack.Responses())
	}
	return forms[0]
}

func (w *world) command(text string) slacktest.Response {
	w.t.Helper()
	reply, refusal := slacktest.ParseResponse([]byte(w.send(interacttest.Command(text))))
	if refusal != "" || !reply.Ephemeral {
		w.t.Fatalf("Slack would refuse (%s) or publish the reply:\n%s", refusal, reply)
	}
	return reply
}

func wantText(t *testing.T, got string, parts ...string) {
	t.Helper()
	t.Log(got)
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is not in:\n%s", part, got)
		}
	}
}
