// Package slack posts and updates messages, and says what each failure means for the caller.
package slack

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"time"

	api "github.com/slack-go/slack"

	"github.com/driftledger/driftledger/internal/notify"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/view/message"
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

// Name names Slack's queue in the outbox.
func (*Client) Name() outbox.Sink { return outbox.Slack }

// Post sends a message to a channel, given by name or id. Its error is a *notify.Error.
func (c *Client) Post(ctx context.Context, channel string, m message.Message) (notify.Ref, error) {
	return c.send(ctx, "post to "+channel, channel, options(m))
}

// Update replaces a message. Its error is a *notify.Error.
func (c *Client) Update(ctx context.Context, ref notify.Ref, m message.Message) error {
	_, err := c.send(ctx, "update a message in "+ref.ChannelID, ref.ChannelID, append(options(m), api.MsgOptionUpdate(ref.TS)))
	return err
}

// Broadcast replies in a message's thread, and shows the reply in its channel too. Its error is a *notify.Error.
func (c *Client) Broadcast(ctx context.Context, ref notify.Ref, m message.Message) error {
	_, err := c.send(ctx, "reply in "+ref.ChannelID, ref.ChannelID, append(options(m), api.MsgOptionTS(ref.TS), api.MsgOptionBroadcast()))
	return err
}

func (c *Client) send(ctx context.Context, op, channel string, options []api.MsgOption) (notify.Ref, error) {
	if c.token == "" {
		return notify.Ref{}, newError(op, notify.BadToken, NoToken)
	}
	if wait := c.quietFor(0); wait > 0 {
		return notify.Ref{}, throttled(op, wait)
	}
	id, ts, _, err := c.api.SendMessageContext(ctx, channel, options...)
	if err == nil && ts == "" {
		err = errors.New("the reply names no message")
	}
	if err == nil {
		return notify.Ref{ChannelID: id, TS: ts}, nil
	}
	failure := c.describe(op, err)
	c.quietFor(failure.RetryAfter) // other methods have limits of their own, and delay no message
	return notify.Ref{}, failure
}

func (c *Client) describe(op string, err error) *notify.Error {
	failure := classify(op, err)
	// A proxy's error may be long, and may echo the request.
	if c.token != "" {
		failure.Code = strings.ReplaceAll(failure.Code, c.token, "[token]")
	}
	failure.Code = fmt.Sprintf("%.200s", strings.Join(strings.Fields(failure.Code), " "))
	return failure
}

// quietFor blocks calls for at least d, and gives how long they are now blocked.
func (c *Client) quietFor(d time.Duration) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	if until := now.Add(d); until.After(c.quietUntil) {
		c.quietUntil = until
	}
	return c.quietUntil.Sub(now)
}

// Ephemeral gives the JSON body of a reply to a slash command, which only its user sees.
func Ephemeral(m message.Message) ([]byte, error) {
	body, err := json.Marshal(ephemeral(m))
	if err != nil {
		return nil, fmt.Errorf("encode a reply: %w", err)
	}
	return body, nil
}

// Respond shows a message only to the user whose action gave the response_url, and leaves alone the
// message that was acted on. Its error is an *Error, and never holds the URL, which is a secret.
func (c *Client) Respond(ctx context.Context, responseURL string, m message.Message) error {
	err := api.PostWebhookContext(ctx, responseURL, ephemeral(m))
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	return c.describe("respond", err)
}

func ephemeral(m message.Message) *api.WebhookMessage {
	return &api.WebhookMessage{
		ResponseType: api.ResponseTypeEphemeral,
		Text:         notification(m),
		Blocks:       &api.Blocks{BlockSet: blocks(m)},
	}
}
