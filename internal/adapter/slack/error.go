package slack

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	api "github.com/slack-go/slack"
)

// Fault is what a failure means for the caller.
type Fault uint8

// The faults. Only after Uncertain may Slack have acted.
const (
	Refused     Fault = iota + 1 // for a reason that has no remedy here
	Throttled                    // try again after RetryAfter
	Unavailable                  // try again
	Uncertain                    // trying a post again may show it twice
	BadChannel                   // unknown, private, archived or read-only
	BadToken                     // no call will work
	BadPayload                   // a smaller message may work
	Gone                         // the message can no longer be updated
)

// Error is a failed call. It never holds the token.
type Error struct {
	Op         string
	Fault      Fault
	Code       string // Slack's error code, or what went wrong on the way
	RetryAfter time.Duration
}

func (e *Error) Error() string {
	text := fmt.Sprintf("slack: %s: %s", e.Op, e.Code)
	switch e.Fault {
	case Throttled:
		return fmt.Sprintf("%s; try again in %s", text, max(e.RetryAfter.Round(time.Second), time.Second))
	case BadToken:
		if e.Code == "accesslimited" {
			return text + "; the workspace or the app does not allow calls from this IP address"
		}
		return text + "; set SLACK_BOT_TOKEN to a bot token with chat:write and the other scopes of the app's manifest"
	default:
		return text
	}
}

// FaultOf gives the fault of the *Error in err's chain, or 0.
func FaultOf(err error) Fault {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Fault
	}
	return 0
}

func classify(err error) *Error {
	if limit, ok := errors.AsType[*api.RateLimitedError](err); ok {
		return &Error{Fault: Throttled, Code: "ratelimited", RetryAfter: limit.RetryAfter}
	}
	failure := &Error{Fault: Uncertain, Code: err.Error()}
	if reply, ok := errors.AsType[api.SlackErrorResponse](err); ok {
		failure.Fault, failure.Code = faultOfCode(reply.Err), reply.Err
	} else if status, ok := errors.AsType[api.StatusCodeError](err); ok {
		failure.Fault, failure.Code = faultOfStatus(status.Code), "HTTP "+status.Status
	} else if op, ok := errors.AsType[*net.OpError](err); ok && (op.Op == "dial" || op.Op == "proxyconnect") {
		failure.Fault, failure.Code = Unavailable, op.Error()
	} else if errors.Is(err, context.DeadlineExceeded) {
		failure.Code = "no reply in time"
	}
	if failure.Fault == Throttled {
		failure.RetryAfter = time.Second // Slack named no time; this is its rate for one channel
	}
	return failure
}

func faultOfStatus(status int) Fault {
	switch {
	case status == http.StatusTooManyRequests:
		return Throttled
	case status == http.StatusServiceUnavailable, status == http.StatusRequestTimeout:
		return Unavailable
	case status == http.StatusRequestEntityTooLarge:
		return BadPayload
	case status >= http.StatusInternalServerError:
		return Uncertain
	}
	return Refused
}

func faultOfCode(code string) Fault {
	switch code {
	case "ratelimited", "rate_limited":
		return Throttled
	case "service_unavailable", "request_timeout", "message_limit_exceeded",
		"org_login_required", "team_added_to_org", "external_channel_migrating": // these three last as long as a migration
		return Unavailable
	case "fatal_error", "internal_error", "update_failed":
		return Uncertain
	case "channel_not_found", "not_in_channel", "is_archived", "no_permission", "access_denied", "ekm_access_denied", "team_access_not_granted":
		return BadChannel
	case "not_authed", "invalid_auth", "token_revoked", "token_expired", "account_inactive", "missing_scope", "not_allowed_token_type", "accesslimited":
		return BadToken
	case "invalid_blocks", "invalid_blocks_format", "msg_blocks_too_long", "msg_too_long", "no_text", "metadata_too_large":
		return BadPayload
	case "message_not_found", "cant_update_message", "edit_window_closed",
		"is_inactive": // how chat.update says that the channel is archived
		return Gone
	}
	if strings.HasPrefix(code, "restricted_action") {
		return BadChannel
	}
	return Refused
}
