// Package teams posts messages to a Microsoft Teams workflow, as Adaptive Cards.
package teams

import (
	"context"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/driftledger/driftledger/internal/adapter/endpoint"
	"github.com/driftledger/driftledger/internal/notify"
	"github.com/driftledger/driftledger/internal/view/message"
)

// maxSize leaves the workflow room for what it adds, under Teams' limit of 28 KB.
const maxSize = 24_000

// Client is a notify.SummarySink.
type Client struct{ Endpoint *endpoint.Endpoint }

// Post hands a message to the workflow. That accepts it before it posts it, so one that is too large is refused here.
func (c *Client) Post(ctx context.Context, m message.Message) error {
	body, err := json.Marshal(envelopeOf(m), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return fmt.Errorf("write a card: %w", err)
	}
	if len(body) > maxSize {
		return c.Endpoint.Fail(notify.BadPayload, "the card is too large for Teams")
	}
	return c.Endpoint.Post(ctx, nil, body)
}

// Test posts a card that is of no finding.
func (c *Client) Test(ctx context.Context) error {
	return c.Post(ctx, message.Plain("Test alert from driftledger. Nothing has changed, and there is nothing to do."))
}
