package slack_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/driftledger/driftledger/internal/adapter/slack"
	"github.com/driftledger/driftledger/internal/notify"
	"github.com/driftledger/driftledger/internal/testkit/slacktest"
	"github.com/driftledger/driftledger/internal/view/message"
)

const token = "xoxb-not-to-be-shown"

var hello = message.Message{Headline: message.Line{{Text: "hello"}}}

func TestFaults(t *testing.T) {
	for failure, want := range map[slacktest.Failure]notify.Fault{
		{Status: http.StatusTooManyRequests, RetryAfter: 3}: notify.Throttled,
		{Status: http.StatusTooManyRequests}:                notify.Throttled,
		{Status: http.StatusServiceUnavailable}:             notify.Unavailable,
		{Status: http.StatusGatewayTimeout}:                 notify.Uncertain,
		{Status: http.StatusOK}:                             notify.Uncertain,
		{Status: http.StatusNotFound}:                       notify.Refused,
		{Code: "rate_limited"}:                              notify.Throttled,
		{Code: "fatal_error"}:                               notify.Uncertain,
		{Code: "restricted_action_thread_only_channel"}:     notify.BadChannel,
		{Code: "missing_scope"}:                             notify.BadToken,
		{Code: "msg_blocks_too_long"}:                       notify.BadPayload,
		{Code: "edit_window_closed"}:                        notify.Gone,
		{Code: "is_inactive"}:                               notify.Gone,
		{Code: "team_added_to_org"}:                         notify.Unavailable,
		{Code: "update_failed"}:                             notify.Uncertain,
		{Code: "ekm_access_denied"}:                         notify.BadChannel,
		{Code: "team_not_found"}:                            notify.BadChannel,
		{Code: "accesslimited"}:                             notify.BadToken,
		{Code: "something_new"}:                             notify.Refused,
	} {
		server := slacktest.New(t)
		server.FailNext(failure)
		_, err := slack.New(token, server.URL).Post(t.Context(), "#ops", hello)
		if got := notify.FaultOf(err); got != want {
			t.Errorf("%+v: fault %d (%v), want %d", failure, got, err, want)
		}
	}
}

func TestARefusedConnectionIsSafeToRetry(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	server.Close()
	if _, err := slack.New(token, server.URL).Post(t.Context(), "#ops", hello); notify.FaultOf(err) != notify.Unavailable {
		t.Errorf("Post = %v", err)
	}
}

func TestAnErrorNeverHoldsTheToken(t *testing.T) {
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, err := fmt.Fprintf(w, `{"ok":false,"error":"blocked %s %s"}`, r.FormValue("token"), r.Header.Get("Authorization")); err != nil {
			t.Error(err)
		}
	}))
	defer echo.Close()
	_, err := slack.New(token, echo.URL).Post(t.Context(), "#ops", hello)
	if err == nil || strings.Contains(err.Error(), token) || !strings.Contains(err.Error(), "[token]") {
		t.Errorf("Post = %v", err)
	}
}

func TestTheStandInKeepsSlacksLimits(t *testing.T) {
	many := hello
	for range 50 {
		many.Paragraphs = append(many.Paragraphs, []message.Line{hello.Headline})
	}
	long := message.Message{Headline: hello.Headline, Paragraphs: [][]message.Line{{{{Text: strings.Repeat("x", 14000)}}}}}
	client := slack.New(token, slacktest.New(t).URL)
	for name, m := range map[string]message.Message{"many": many, "long": long} {
		if _, err := client.Post(t.Context(), "#ops", m); notify.FaultOf(err) != notify.BadPayload {
			t.Errorf("%s: Post = %v", name, err)
		}
	}
}

func TestAHeadlineThatEscapesPastTheLimitIsCutOnlyInTheNotification(t *testing.T) {
	server, headline := slacktest.New(t), strings.Repeat("&", 900)
	if _, err := slack.New(token, server.URL).Post(t.Context(), "#ops", message.Message{Headline: message.Line{{Text: headline}}}); err != nil {
		t.Fatal(err)
	}
	if got := server.Messages()[0]; !strings.HasSuffix(got.Text, "&amp;…") || got.String() != headline {
		t.Errorf("got %+v", got)
	}
}

func TestChannelsCarriesOnFromAThrottledPage(t *testing.T) {
	var throttled atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := `{"ok":true,"channels":[{"id":"C2"}]}`
		if r.FormValue("cursor") == "" {
			body = `{"ok":true,"channels":[{"id":"C1"}],"response_metadata":{"next_cursor":"2"}}`
		} else if !throttled.Swap(true) {
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusTooManyRequests)
		}
		if _, err := fmt.Fprint(w, body); err != nil {
			t.Error(err)
		}
	}))
	defer server.Close()
	if got, err := slack.New(token, server.URL).Channels(t.Context()); err != nil || !slices.Equal(got, []slack.Channel{{ID: "C1"}, {ID: "C2"}}) {
		t.Errorf("got %v, %v", got, err)
	}
}
