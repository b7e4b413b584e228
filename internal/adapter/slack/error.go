package slack

import (
	"context"
	"errors"
	"net"
	"net/http"
	"strings"
	"time"

	api "github.com/slack-go/slack"

	"github.com/driftledger/driftledger/internal/notify"
)

// The codes that callers tell apart.
const (
	// NoToken is the code of a call by a client that has no token.
	NoToken = "not_authed"
	// NeedsChannelID is Slack's answer when a token for a whole Enterprise organisation posts to a channel's name.
	NeedsChannelID = "team_not_found"
)

// newError describes a failed call, with advice where there is some.
func newError(op string, fault notify.Fault, code string) *notify.Error {
	failure := &notify.Error{Op: "slack: " + op, Fault: fault, Code: code}
	switch {
	case code == "accesslimited":
		failure.Advice = "the workspace or the app does not allow calls from this IP address"
	case code == NeedsChannelID:
		failure.Advice = "the app is installed for a whole Enterprise organisation, so give the channel by its id, such as C0123456789, not its name"
	case fault == notify.BadToken:
		failure.Advice = "set SLACK_BOT_TOKEN to a bot token with chat:write and the other scopes of the app's manifest"
	}
	return failure
}

func classify(op string, err error) *notify.Error {
	if limit, ok := errors.AsType[*api.RateLimitedError](err); ok {
		return throttled(op, limit.RetryAfter)
	}
	fault, code := notify.Uncertain, err.Error()
	if reply, ok := errors.AsType[api.SlackErrorResponse](err); ok {
		fault, code = faultOfCode(reply.Err), reply.Err
	} else if status, ok := errors.AsType[api.StatusCodeError](err); ok {
		fault, code = faultOfStatus(status.Code), "HTTP "+status.Status
	} else if op, ok := errors.AsType[*net.OpError](err); ok && (op.Op == "dial" || op.Op == "proxyconnect") {
		fault, code = notify.Unavailable, op.Error()
	} else if errors.Is(err, context.DeadlineExceeded) {
		code = "no reply in time"
	}
	failure := newError(op, fault, code)
	if fault == notify.Throttled {
		failure.RetryAfter = time.Second // Slack named no time; this is its rate for one channel
	}
	return failure
}

func throttled(op string, retryAfter time.Duration) *notify.Error {
	return &notify.Error{Op: "slack: " + op, Fault: notify.Throttled, Code: "ratelimited", RetryAfter: retryAfter}
}

func faultOfStatus(status int) notify.Fault {
	switch {
	case status == http.StatusTooManyRequests:
		return notify.Throttled
	case status == http.StatusServiceUnavailable, status == http.StatusRequestTimeout:
		return notify.Unavailable
	case status == http.StatusRequestEntityTooLarge:
		return notify.BadPayload
	case status >= http.StatusInternalServerError:
		return notify.Uncertain
	}
	return notify.Refused
}

func faultOfCode(code string) notify.Fault {
	switch code {
	case "ratelimited", "rate_limited":
		return notify.Throttled
	case "service_unavailable", "request_timeout", "message_limit_exceeded",
		"org_login_required", "team_added_to_org", "external_channel_migrating": // these three last as long as a migration
		return notify.Unavailable
	case "fatal_error", "internal_error", "update_failed":
		return notify.Uncertain
	case "channel_not_found", "not_in_channel", "is_archived", "no_permission", "access_denied", "ekm_access_denied", "team_access_not_granted", NeedsChannelID:
		return notify.BadChannel
	case NoToken, "invalid_auth", "token_revoked", "token_expired", "account_inactive", "missing_scope", "not_allowed_token_type", "accesslimited":
		return notify.BadToken
	case "invalid_blocks", "invalid_blocks_format", "msg_blocks_too_long", "msg_too_long", "no_text", "metadata_too_large":
		return notify.BadPayload
	case "message_not_found", "cant_update_message", "edit_window_closed",
		"is_inactive": // how chat.update says that the channel is archived
		return notify.Gone
	}
	if strings.HasPrefix(code, "restricted_action") {
		return notify.BadChannel
	}
	return notify.Refused
}
