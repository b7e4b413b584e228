package slack

import (
	"context"
	"strings"

	api "github.com/slack-go/slack"

	"github.com/driftledger/driftledger/internal/notify"
)

// Installation is what a token is good for.
type Installation struct {
	Workspace string
	Scopes    []string
}

// Installation tests the token. It needs no scope. Its error is a *notify.Error.
func (c *Client) Installation(ctx context.Context) (Installation, error) {
	reply, err := c.api.AuthTestContext(ctx)
	if err != nil {
		return Installation{}, c.describe("test the token", err)
	}
	return Installation{reply.Team, strings.Fields(strings.ReplaceAll(reply.Header.Get("X-OAuth-Scopes"), ",", " "))}, nil
}

// Channel is a channel that the bot can see.
type Channel struct {
	ID, Name string
	Member   bool
}

// Channels lists the public channels and the bot's private ones, less those archived. Slack gives
// about 20 pages a minute, so it waits when told to. It needs the scopes channels:read and
// groups:read. Its error is a *notify.Error.
func (c *Client) Channels(ctx context.Context) ([]Channel, error) {
	var channels []Channel
	query := api.GetConversationsParameters{Types: []string{"public_channel", "private_channel"}, ExcludeArchived: true, Limit: 999}
	err := notify.WaitOut(ctx, func() error {
		for {
			page, next, err := c.api.GetConversationsContext(ctx, &query)
			if err != nil {
				return c.describe("list channels", err)
			}
			for i := range page {
				channels = append(channels, Channel{ID: page[i].ID, Name: page[i].Name, Member: page[i].IsMember})
			}
			query.Cursor = next
			if next == "" {
				return nil
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return channels, nil
}
