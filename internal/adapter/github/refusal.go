package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	gh "github.com/google/go-github/v93/github"

	"github.com/driftledger/driftledger/internal/trace"
)

// ask makes a read, once more after waiting out a short rate limit, and tells its failures apart.
func ask[T any](ctx context.Context, repo repository, read func() (T, error)) (T, error) {
	value, err := read()
	if wait, limited := rateLimit(err); limited && wait <= longestWait {
		select {
		case <-time.After(wait):
			value, err = read()
		case <-ctx.Done():
		}
	}
	if err == nil {
		return value, nil
	}
	return value, repo.explain(ctx, err)
}

// rateLimit gives the wait that GitHub's manual asks for: until the time that the reply names, or else a minute.
func rateLimit(err error) (wait time.Duration, limited bool) {
	if primary, ok := errors.AsType[*gh.RateLimitError](err); ok {
		return time.Until(primary.Rate.Reset.Time) + time.Second, true
	}
	if secondary, ok := errors.AsType[*gh.AbuseRateLimitError](err); ok && secondary.RetryAfter != nil {
		return secondary.GetRetryAfter(), true
	} else if ok {
		return time.Minute, true
	}
	refusal, ok := errors.AsType[*gh.ErrorResponse](err)
	if !ok {
		return 0, false
	}
	if after, err := time.ParseDuration(refusal.Response.Header.Get("Retry-After") + "s"); err == nil {
		return after, true
	}
	return time.Minute, refusal.Response.StatusCode == http.StatusTooManyRequests
}

func (repo repository) explain(ctx context.Context, err error) error {
	name := repo.owner + "/" + repo.name
	refusal, refused := errors.AsType[*gh.ErrorResponse](err)
	if _, limited := rateLimit(err); limited || !refused {
		return fmt.Errorf("%w: %w", trace.ErrUnavailable, err)
	}
	switch refusal.Response.StatusCode {
	case http.StatusNotFound, http.StatusUnprocessableEntity: // the second is for a commit that it lacks
		// GitHub also says "not found" of a repository that the token may not see.
		if _, _, err := repo.api.Repositories.Get(ctx, repo.owner, repo.name); err != nil {
			return fmt.Errorf("GITHUB_TOKEN cannot read %s: %w", name, err)
		}
		return trace.ErrNotFound
	case http.StatusUnauthorized:
		return fmt.Errorf("%w: GITHUB_TOKEN was refused: %s", trace.ErrUnavailable, refusal.Message)
	case http.StatusForbidden:
		return fmt.Errorf("GITHUB_TOKEN needs to read the actions and the pull requests of %s: %s", name, refusal.Message)
	}
	return fmt.Errorf("%w: %w", trace.ErrUnavailable, err)
}
