//go:build integration

package integration

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/deployment"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/testkit/interacttest"
	"github.com/driftledger/driftledger/internal/testkit/slacktest"
)

func (h *hub) aButtonPressUpdatesItsAlert(t *testing.T) {
	w := h.newWorld(t, sampleEstate(t))
	w.slack.AddUser("ULEE", "lee@example.com")
	w.openThePort(time.Minute)
	w.drainStream()
	w.wantThePortAlert()

	press := interacttest.Press(w.slack, "ULEE", w.button(finding.Take))
	unsigned, altered := press.Signed(interacttest.Secret, time.Now()), interacttest.Command("help").Signed(interacttest.Secret, time.Now())
	unsigned.Headers, altered.Body = nil, press.Encoded()
	for name, request := range map[string]events.LambdaFunctionURLRequest{
		"unsigned": unsigned, "altered": altered, "stale": press.Signed(interacttest.Secret, time.Now().Add(-6*time.Minute)),
	} {
		if reply := w.request(request); reply.StatusCode != http.StatusUnauthorized {
			t.Errorf("%s: %+v", name, reply)
		}
	}
	w.wantFinding("assignee", "")

	w.wantReply("open platform", "1 open finding", "module.web.aws_security_group.this")
	w.wantReply("history sg-0a1b2c3d4e5f60718", "1 finding and 1 change", "dana@example.com")

	w.fromSlack(press)
	w.fromSlack(press)
	w.wantFinding("assignee", "lee@example.com")
	if told := w.slack.Responses(); len(told) != 2 || !strings.HasPrefix(told[1].Text, "Nothing to do") {
		t.Errorf("a double click was answered with %v", told)
	}
	w.wantAlertToShow("lee@example.com")

	// moto takes the invocation and runs nothing: the package adopt follows Keep to its end.
	w.fromSlack(interacttest.Press(w.slack, "ULEE", w.button(finding.Keep)))
	if told := w.slack.Responses(); !strings.Contains(told[len(told)-1].String(), "Working out the code") {
		t.Errorf("Keep was answered with %v", told[len(told)-1])
	}

	w.fromSlack(interacttest.Press(w.slack, "ULEE", w.button(finding.Close)))
	forms := w.slack.Forms()
	if len(forms) != 1 {
		t.Fatalf("%d forms opened, and the user was told %v", len(forms), w.slack.Responses())
	}
	if complaint := w.fromSlack(interacttest.Submit("ULEE", forms[0], map[string]string{"reason": "the host is retired"})); complaint != "" {
		t.Fatal(complaint)
	}
	w.wantFinding("how", "manual")
	w.wantAlertToShow("Closed by hand")
}

// request plays the function URL's part.
func (w *world) request(r events.LambdaFunctionURLRequest) (reply events.LambdaFunctionURLResponse) {
	w.t.Helper()
	w.state.One(w.t, "aws_lambda_function_url", "function_name", self.NameOf(deployment.Interact))
	check(w.t, w.function(deployment.Interact).Invoke(r, &reply))
	return reply
}

// fromSlack sends a signed request, and gives the body of its reply.
func (w *world) fromSlack(body interacttest.Body) string {
	w.t.Helper()
	reply := w.request(body.Signed(interacttest.Secret, time.Now()))
	if reply.StatusCode != http.StatusOK {
		w.t.Fatalf("interact: %+v", reply)
	}
	return reply.Body
}

// wantReply runs the slash command.
func (w *world) wantReply(text string, parts ...string) {
	w.t.Helper()
	reply, refusal := slacktest.ParseResponse([]byte(w.fromSlack(interacttest.Command(text))))
	for _, part := range parts {
		if refusal != "" || !strings.Contains(reply.String(), part) {
			w.t.Errorf("/driftledger %s: want %q: %s\n%s", text, part, refusal, reply)
		}
	}
}

// button finds one on the first alert.
func (w *world) button(verb finding.Verb) slacktest.Button {
	w.t.Helper()
	buttons := w.slack.Messages()[0].Buttons()
	i := slices.IndexFunc(buttons, func(b slacktest.Button) bool { return b.Action == string(verb) })
	if i < 0 {
		w.t.Fatalf("the alert has no button to %s: %v", verb, buttons)
	}
	return buttons[i]
}

// wantAlertToShow lets the stream update the one alert.
func (w *world) wantAlertToShow(text string) {
	w.t.Helper()
	w.drainStream()
	if messages := w.slack.Messages(); len(messages) != 1 || !strings.Contains(messages[0].String(), text) {
		w.t.Errorf("want one message, with %q: %v", text, messages)
	}
}

// wantFinding checks a field of the one finding.
func (w *world) wantFinding(field, want string) {
	w.t.Helper()
	if findings := w.list("findings"); len(findings) != 1 || gjson.Get(findings[0], field).Str != want {
		w.t.Fatalf("want one finding, with %s %q: %v", field, want, findings)
	}
}
