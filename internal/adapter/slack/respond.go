package slack

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"

	api "github.com/slack-go/slack"

	"github.com/driftledger/driftledger/internal/view/message"
)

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
