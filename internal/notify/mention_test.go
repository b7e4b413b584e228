package notify_test

import (
	"net/http"
	"testing"

	"github.com/driftledger/driftledger/internal/notify"
	"github.com/driftledger/driftledger/internal/testkit/slacktest"
)

func TestTheActorIsMentionedAfterOneLookup(t *testing.T) {
	w := inMemory(t)
	w.slack.AddUser("U1", "Dana@example.com")
	w.queue(change("a", 0), change("b", 20), change("c", 40, by("lee@example.com")), change("d", 60, by("lee@example.com")), change("e", 80, by("scaler")))
	w.delivers(notify.Sent{Alerts: 5, Posted: 5})
	w.queue(change("f", 1))
	w.delivers(notify.Sent{Alerts: 1, Updated: 1})
	for i, actor := range []string{"<@U1>", "<@U1>", "lee@example.com", "lee@example.com", "scaler"} {
		contains(t, w.slack.Messages()[i].String(), "by **"+actor+"** via")
	}
	contains(t, w.slack.Messages()[0].Text, "by dana@example.com via")
	if got := w.slack.Lookups(); got != 2 {
		t.Errorf("two addresses took %d look-ups", got)
	}
}

func TestAFailedLookupStopsNoAlert(t *testing.T) {
	for name, failure := range map[string]slacktest.Failure{
		"no scope":   {Code: "missing_scope"},
		"rate limit": {Status: http.StatusTooManyRequests, RetryAfter: 30},
		"no reply":   {Hang: true},
	} {
		t.Run(name, func(t *testing.T) {
			w := inMemory(t)
			w.slack.FailLookups(failure)
			w.queue(change("a", 0), change("b", 1, by("lee@example.com")))
			w.delivers(notify.Sent{Alerts: 2, Posted: 2})
			contains(t, w.slack.Messages()[0].String(), "by **dana@example.com** via")
			if got := w.slack.Lookups(); got > 1 {
				t.Errorf("%d look-ups, though the first failed", got)
			}
		})
	}
}
