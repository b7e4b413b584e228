//go:build integration

package integration

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/deployment"
)

// openThePort indexes the states, and records console-opens-port as of some time ago.
func (w *world) openThePort(ago time.Duration) {
	w.t.Helper()
	w.indexStates()
	w.happen(sampleAt(w.t, "console-opens-port", time.Now().Add(-ago)))
	w.work(deployment.Ingest)
}

// postedOnce fires a job twice, and expects one message in a channel.
func (w *world) postedOnce(job, channel, text string) {
	w.t.Helper()
	w.runJob(job)
	calls := w.slack.Calls()
	w.runJob(job)
	var posted []string
	for _, m := range w.slack.Messages() {
		if m.Channel == channel {
			posted = append(posted, m.String())
		}
	}
	if again := w.slack.Calls() - calls; again != 0 || len(posted) != 1 || !strings.Contains(posted[0], text) {
		w.t.Fatalf("job %s: want one message with %q in %s, which has %q; the second run made %d calls", job, text, channel, posted, again)
	}
}

func estateWithADigestDue(t *testing.T) estate {
	t.Helper()
	// None is due in a Monday's first eight hours, so then take a zone where it is still Sunday.
	zone := "UTC"
	if soon := time.Now().UTC().Add(time.Hour); soon.Weekday() == time.Monday && soon.Hour() < 10 {
		zone = "Etc/GMT+12"
	}
	e := sampleEstate(t)
	e.config = fmt.Appendf(e.config, "\ndigest: {slack: \"#drift-weekly\", timezone: %q}\n", zone)
	return e
}

func (h *hub) theDigestGoesOutOnce(t *testing.T) {
	w := h.newWorld(t, estateWithADigestDue(t))
	w.openThePort(16 * 24 * time.Hour)

	w.postedOnce("digest", "#drift-weekly", "module.web.aws_security_group.this")
	w.wantReply("digest", "module.web.aws_security_group.this")
}

func (h *hub) anOverdueFindingIsEscalatedOnce(t *testing.T) {
	e := sampleEstate(t)
	e.config = append(e.config, "\nescalation: {slack: \"#drift-escalations\"}\n"...)
	w := h.newWorld(t, e)
	w.openThePort(8 * 24 * time.Hour)

	w.postedOnce("escalate", "#drift-escalations", "module.web.aws_security_group.this")
}

func (h *hub) aPlanInTheInboxClosesAFinding(t *testing.T) {
	w := h.newWorld(t, sampleEstate(t))
	w.openThePort(time.Minute)
	w.drainStream()

	// The rule has gone with no record, and the plan finds the group as the code has it. With -target it would prove nothing.
	const group = `{"id": "sg-0a1b2c3d4e5f60718", "ingress": [{"protocol": "tcp", "from_port": 443, "to_port": 443, "cidr_blocks": ["10.20.0.0/16"]}]}`
	putPlan := func(name string, complete bool) {
		w.put(self.Bucket(), "plans/network/"+name, fmt.Appendf(nil, `{
			"format_version": "1.2", "timestamp": %q, "complete": %t,
			"resource_changes": [{"address": "module.web.aws_security_group.this", "mode": "managed", "change": {"actions": ["no-op"], "before": %[3]s, "after": %[3]s}}],
			"configuration": {"root_module": {"module_calls": {"web": {"module": {"resources": [
				{"address": "aws_security_group.this", "expressions": {"ingress": {"references": ["var.rules"]}}}
			]}}}}}
		}`, time.Now().UTC().Format(time.RFC3339), complete, group))
		w.work(deployment.Index)
	}
	putPlan("targeted.json", false)
	w.wantFinding("status", "open")
	putPlan("whole.json", true)
	w.wantFinding("how", "plan_clean")
	w.wantAlertToShow("Reconciled")
}
