package slack

import (
	"context"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/notify"
)

const (
	userTerm = time.Hour   // for which an answer is kept
	userRest = time.Minute // the least time without look-ups after one fails
	maxUsers = 10000
)

// A userCache holds recent answers to UserByEmail. The Client's mutex guards it.
type userCache struct {
	ids       map[string]string // by lower-case address; "" for nobody
	expires   time.Time
	failure   *notify.Error
	restUntil time.Time
}

// EmailOf gives a user's e-mail address. It is "" for a bot, or if the token lacks users:read.email.
// It needs the scope users:read. Its error is a *notify.Error.
func (c *Client) EmailOf(ctx context.Context, userID string) (string, error) {
	user, err := c.api.GetUserInfoContext(ctx, userID)
	if err != nil {
		return "", c.describe("look up a user", err)
	}
	return user.Profile.Email, nil
}

// UserByEmail gives the id of the user with an address, or "" if there is none. Answers are kept for
// up to an hour, and a failure is repeated for a minute, with no call. It needs the scope
// users:read.email. Its error is a *notify.Error.
func (c *Client) UserByEmail(ctx context.Context, email string) (string, error) {
	if c.token == "" {
		return "", newError("look up an e-mail address", notify.BadToken, "not_authed")
	}
	email = strings.ToLower(email)
	if id, known, err := c.cachedUser(email); known {
		return id, err
	}
	user, err := c.api.GetUserByEmailContext(ctx, email)
	c.mu.Lock()
	defer c.mu.Unlock()
	var id string
	if err == nil {
		id = user.ID
	} else if failure := c.describe("look up an e-mail address", err); failure.Code != "users_not_found" {
		c.users.failure, c.users.restUntil = failure, time.Now().Add(max(userRest, failure.RetryAfter))
		return "", failure
	}
	c.users.ids[email] = id
	return id, nil
}

func (c *Client) cachedUser(email string) (id string, known bool, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	if now.After(c.users.expires) || len(c.users.ids) >= maxUsers {
		c.users.ids, c.users.expires = map[string]string{}, now.Add(userTerm)
	}
	id, known = c.users.ids[email]
	if !known && now.Before(c.users.restUntil) {
		return "", true, c.users.failure
	}
	return id, known, nil
}
