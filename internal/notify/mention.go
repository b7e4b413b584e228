package notify

import (
	"context"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/finding"
)

// lookupTimeout is all that a mention may cost a post. It cannot come later, since Slack notifies
// nobody of an update.
const lookupTimeout = 500 * time.Millisecond

// userOf gives the Slack user who made a change, or "" if that is not known in time.
func (c *courier) userOf(ctx context.Context, a *finding.Alert) string {
	if !strings.Contains(a.Actor.Name, "@") {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	id, err := c.slack.UserByEmail(ctx, a.Actor.Name)
	if err != nil {
		return "" // the alert names the actor all the same
	}
	return id
}
