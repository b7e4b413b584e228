// Package slack posts and updates messages, and says what each failure means for the caller.
package slack

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	api "github.com/slack-go/slack"
)

// Client is a bot's connection to Slack. Only Channels retries or sleeps: errors say whether and
// when to try again. It is safe for concurrent use.
type Client struct {
	api   *api.Client
	token string

	mu         sync.Mutex
	quietUntil time.Time // the end of the last Retry-After
	users      userCache
}

// New returns a client for a bot token. An empty apiURL means Slack's own.
func New(token, apiURL string) *Client {
	token = strings.TrimSpace(token)
	var options []api.Option
	if apiURL != "" {
		options = append(options, api.OptionAPIURL(strings.TrimSuffix(apiURL, "/")+"/"))
	}
	return &Client{api: api.New(token, options...), token: token}
}

// Ref identifies a posted message.
type Ref struct{ ChannelID, TS string }

// Post sends a message to a channel, given by name or id. Its error is an *Error.
func (c *Client) Post(ctx context.Context, channel string, m Message) (Ref, error) {
	return c.send(ctx, "post to "+channel, channel, m.options())
}

// Update replaces a message. Its error is an *Error.
func (c *Client) Update(ctx context.Context, ref Ref, m Message) error {
	_, err := c.send(ctx, "update a message in "+ref.ChannelID, ref.ChannelID, append(m.options(), api.MsgOptionUpdate(ref.TS)))
	return err
}

// Broadcast replies in a message's thread, and shows the reply in its channel too. Its error is an *Error.
func (c *Client) Broadcast(ctx context.Context, ref Ref, m Message) error {
	_, err := c.send(ctx, "reply in "+ref.ChannelID, ref.ChannelID, append(m.options(), api.MsgOptionTS(ref.TS), api.MsgOptionBroadcast()))
	return err
}

func (c *Client) send(ctx context.Context, op, channel string, options []api.MsgOption) (Ref, error) {
	if c.token == "" {
		return Ref{}, &Error{Op: op, Fault: BadToken, Code: "not_authed"}
	}
	if wait := c.quietFor(0); wait > 0 {
		return Ref{}, &Error{Op: op, Fault: Throttled, Code: "ratelimited", RetryAfter: wait}
	}
	id, ts, _, err := c.api.SendMessageContext(ctx, channel, options...)
	if err == nil && ts == "" {
		err = errors.New("the reply names no message")
	}
	if err == nil {
		return Ref{ChannelID: id, TS: ts}, nil
	}
	failure := c.describe(op, err)
	c.quietFor(failure.RetryAfter) // other methods have limits of their own, and hold no message back
	return Ref{}, failure
}

func (c *Client) describe(op string, err error) *Error {
	failure := classify(err)
	failure.Op = op
	// A proxy's error may be long, and may echo the request.
	if c.token != "" {
		failure.Code = strings.ReplaceAll(failure.Code, c.token, "[token]")
	}
	failure.Code = fmt.Sprintf("%.200s", strings.Join(strings.Fields(failure.Code), " "))
	return failure
}

// quietFor holds calls back for at least d, and gives how long they are now held back.
func (c *Client) quietFor(d time.Duration) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	if until := now.Add(d); until.After(c.quietUntil) {
		c.quietUntil = until
	}
	return c.quietUntil.Sub(now)
}
