package notify_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/notify"
	"github.com/driftledger/driftledger/internal/testkit/slacktest"
)

func TestARefusedChannelFallsBack(t *testing.T) {
	for code, fix := range map[string]string{
		"channel_not_found":                   "is private or does not exist. Add this app to it with /invite",
		"not_in_channel":                      "Add the app with /invite",
		"is_archived":                         "is archived. Unarchive it",
		"restricted_action_read_only_channel": "does not let this app post",
	} {
		t.Run(code, func(t *testing.T) {
			w := inMemory(t)
			w.slack.Refuse("#payments", code)
			w.queue(change("a", 0))
			w.delivers(notify.Sent{Alerts: 1, Posted: 1})
			w.queue(change("b", 1))
			w.delivers(notify.Sent{Alerts: 1, Updated: 1})
			w.shows("#platform a b")
			contains(t, w.slack.Messages()[0].String(), `#payments, the channel of the owner "payments"`, fix)
		})
	}
}

func TestAChannelArchivedMidBurstFallsBack(t *testing.T) {
	w := inMemory(t)
	w.queue(change("a", 0))
	w.delivers(notify.Sent{Alerts: 1, Posted: 1})
	w.slack.Refuse("#payments", "is_archived")
	w.queue(change("b", 1))
	w.delivers(notify.Sent{Alerts: 1, Posted: 1})
	w.shows("#payments a", "#platform a b")
}

func TestWithNoChannelAlertsStayQueuedAndOthersGo(t *testing.T) {
	onEachStore(t, func(_ *testing.T, w *world) {
		w.Config.DefaultOwner = ""
		w.queue(change("a", 0, ownedBy("data")), change("b", 1, ownedBy("")), change("c", 2))
		w.fails(`"data" has no Slack channel. Set its "slack"`, "set default_owner")
		w.shows("#payments c")

		w.Config.DefaultOwner = "platform"
		w.slack.Refuse("#platform", "is_archived")
		w.fails("the default owner's channel failed too", "#platform: is_archived")

		w.Config.Owners = []config.Owner{{Name: "platform", Slack: "#ops"}, {Name: "data", Slack: "#data"}}
		w.delivers(notify.Sent{Alerts: 2, Posted: 2})
		w.shows("#payments c", "#data a", "#ops b")
	})
}

func TestAnOutageLosesNothing(t *testing.T) {
	for name, tc := range map[string]struct {
		failure  slacktest.Failure
		says     string
		maxCalls int
	}{
		"down":      {slacktest.Failure{Status: http.StatusServiceUnavailable}, "503", 9},
		"broken":    {slacktest.Failure{Status: http.StatusBadGateway}, "502", 3},
		"hanging":   {slacktest.Failure{Hang: true}, "no reply in time", 1},
		"bad token": {slacktest.Failure{Code: "invalid_auth"}, "set SLACK_BOT_TOKEN", 1},
	} {
		t.Run(name, func(t *testing.T) {
			onEachStore(t, func(t *testing.T, w *world) {
				for i := range 10 {
					w.queue(change("a", i, by(fmt.Sprint("user", i))))
				}
				w.Patience = 500 * time.Millisecond
				w.slack.FailAll(tc.failure)
				w.fails("alerts stay queued", tc.says)
				if calls := w.slack.Calls(); calls > tc.maxCalls {
					t.Errorf("made %d calls before giving up, want at most %d", calls, tc.maxCalls)
				}

				w.Patience = 0
				w.slack.FailAll(slacktest.Failure{})
				w.delivers(notify.Sent{Alerts: 10, Posted: 10})
			})
		})
	}
}

// The server fails the test if it is called within a Retry-After.
func TestRetryAfter(t *testing.T) {
	w := inMemory(t)
	w.queue(change("a", 0))
	w.slack.FailNext(slacktest.Failure{Status: http.StatusTooManyRequests, RetryAfter: 1})
	w.delivers(notify.Sent{Alerts: 1, Posted: 1})

	w.queue(change("b", 1), change("c", 2, by("lee")))
	w.slack.FailNext(slacktest.Failure{Status: http.StatusTooManyRequests, RetryAfter: 60})
	w.fails("try again in 1m0s")
	w.fails("ratelimited")
	w.wantCalls(3)
}

func TestOnlyAnUpdateIsRetriedAfterItMayHaveWorked(t *testing.T) {
	w := inMemory(t)
	w.queue(change("a", 0), change("b", 1, by("lee")))
	w.slack.FailNext(slacktest.Failure{Code: "fatal_error", Acts: true})
	w.fails("fatal_error")
	w.shows("#payments a", "#payments b")

	w = inMemory(t)
	w.queue(change("a", 0))
	w.delivers(notify.Sent{Alerts: 1, Posted: 1})
	w.queue(change("b", 1))
	w.slack.FailNext(slacktest.Failure{Code: "fatal_error"})
	w.delivers(notify.Sent{Alerts: 1, Updated: 1})
	w.shows("#payments a b")
}

func TestAMessageThatSlackFindsTooLongIsCutDown(t *testing.T) {
	w := inMemory(t)
	w.slack.LimitSize(1000)
	for i := range 12 {
		w.queue(change(fmt.Sprint("q", i), i))
	}
	w.delivers(notify.Sent{Alerts: 12, Posted: 1})
	w.shows("#payments q0 q1 q2")
	contains(t, w.slack.Messages()[0].String(), "9 more changes not shown")
}
