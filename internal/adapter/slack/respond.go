package slack

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"

	api "github.com/slack-go/slack"
)

// Ephemeral gives the JSON body of a reply to a slash command, which only its user sees.
func (m Message) Ephemeral() ([]byte, error) {
	body, err := json.Marshal(m.ephemeral())
	if err != nil {
		return nil, fmt.Errorf("encode a reply: %w", err)
	}
	return body, nil
}

// Respond shows a message only to the user whose action gave the response_url, and leaves alone the
// message that was acted on. Its error is an *Error, and never holds the URL, which is a secret.
func (c *Client) Respond(ctx context.Context, responseURL string, m Message) error {
	err := api.PostWebhookContext(ctx, responseURL, m.ephemeral())
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	return c.describe("respond", err)
}

func (m Message) ephemeral() *api.WebhookMessage {
	return &api.WebhookMessage{
		ResponseType: api.ResponseTypeEphemeral,
		Text:         m.notification(),
		Blocks:       &api.Blocks{BlockSet: m.blocks()},
	}
}
