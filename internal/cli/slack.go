package cli

import (
	"errors"

	"github.com/driftledger/driftledger/internal/adapter/slack"
)

// slack gives the client for --notify, or nil without it. Ask before any work, so that a missing
// token is found first.
func (a *application) slack(notify bool) (*slack.Client, error) {
	if !notify {
		return nil, nil
	}
	token := a.env.Getenv("SLACK_BOT_TOKEN")
	if token == "" {
		return nil, errors.New("--notify needs SLACK_BOT_TOKEN: set it to the Slack app's bot token")
	}
	return slack.New(token, a.env.Getenv("SLACK_API_URL")), nil
}
