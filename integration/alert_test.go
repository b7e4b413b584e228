//go:build integration

package integration

import (
	"strings"
	"testing"

	"github.com/driftledger/driftledger/internal/deployment"
	"github.com/driftledger/driftledger/internal/testkit/slacktest"
)

func (h *hub) aConsoleEditReachesItsOwnerOnce(t *testing.T) {
	w := h.newWorld(t, sampleEstate(t))
	w.indexStates()

	// At first Slack refuses the token: the change is recorded all the same, and its alert waits.
	w.slack.FailNext(slacktest.Failure{Code: "invalid_auth"})
	for round, refusals := range []int{1, 0} {
		w.happen(sample(t, "console-opens-port"))
		w.work(deployment.Ingest)
		if first, second := w.drainStream(), w.drainStream(); first.Failed != refusals || second.Failed != 0 {
			t.Fatalf("round %d: notify: %+v, then %+v", round, first, second)
		}
		if changes, findings := w.list("changes"), w.list("findings"); len(changes) != 1 || len(findings) != 1 || w.slack.Calls() != 2 {
			t.Fatalf("round %d: %d changes, %d findings, %d calls to Slack", round, len(changes), len(findings), w.slack.Calls())
		}
	}
	w.wantThePortAlert()
	if log := w.function(deployment.Notify).Log(); !strings.Contains(log, `"msg":"alerts delivered"`) || !strings.Contains(log, `"request_id"`) || strings.Contains(log, "xoxb-test") {
		t.Error("notify's log does not record the delivery, or shows the token")
	}
}

// wantThePortAlert expects Slack to have the alert of console-opens-port, and no other.
func (w *world) wantThePortAlert() {
	w.t.Helper()
	messages := w.slack.Messages()
	if len(messages) != 1 {
		w.t.Fatalf("Slack has %d messages, want 1: %v", len(messages), messages)
	}
	for _, want := range []string{"#platform-infra", "dana@example.com", "aws_security_group.", "network"} {
		if !strings.Contains(messages[0].Channel+messages[0].String(), want) {
			w.t.Errorf("the message does not have %q:\n%s", want, messages[0])
		}
	}
}
