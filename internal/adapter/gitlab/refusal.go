package gitlab

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	gl "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/driftledger/driftledger/internal/trace"
)

const (
	pageSize = 100 // the most that the API allows
	// longestWait is how long a rate limit is waited out. After a longer one, the rest is asked another time.
	longestWait = 90 * time.Second
)

// errForbidden means that the token's role or scope is too small, or that the project has the feature turned off.
var errForbidden = errors.New("GITLAB_TOKEN needs the scope read_api and the role Reporter")

// project is what a lookup reads from.
type project struct {
	api  *gl.Client
	path string
}

// options are those of one request.
type options = []gl.RequestOptionFunc

// once turns off the client's own retries, which wait for as long as a reply tells them to.
func once(ctx context.Context) options {
	never := func(context.Context, *http.Response, error) (bool, error) { return false, nil }
	return options{gl.WithContext(ctx), gl.WithRequestRetry(never)}
}

// ask makes a read, once more after waiting out a short rate limit, and tells its failures apart.
func ask[T any](ctx context.Context, p project, read func(options) (T, *gl.Response, error)) (T, error) {
	value, _, err := read(once(ctx))
	if wait, limited := rateLimit(err); limited && wait <= longestWait {
		select {
		case <-time.After(wait):
			value, _, err = read(once(ctx))
		case <-ctx.Done():
		}
	}
	if err == nil {
		return value, nil
	}
	return value, p.explain(ctx, err)
}

// askAll is ask for every page of a list.
func askAll[T any](ctx context.Context, p project, read func(options) ([]T, *gl.Response, error)) ([]T, error) {
	return ask(ctx, p, func(o options) ([]T, *gl.Response, error) {
		all, err := gl.ScanAndCollect(func(page gl.PaginationOptionFunc) ([]T, *gl.Response, error) { return read(append(o, page)) })
		return all, nil, err
	})
}

// rateLimit gives the wait that the reply names, or else a minute.
func rateLimit(err error) (wait time.Duration, limited bool) {
	refusal, ok := errors.AsType[*gl.ErrorResponse](err)
	if !ok || refusal.StatusCode != http.StatusTooManyRequests {
		return 0, false
	}
	if after, err := time.ParseDuration(refusal.Response.Header.Get("Retry-After") + "s"); err == nil {
		return after, true
	}
	return time.Minute, true
}

func (p project) explain(ctx context.Context, err error) error {
	if errors.Is(err, gl.ErrNotFound) {
		// GitLab also says "not found" of a project that the token may not see.
		_, _, err = p.api.Projects.GetProject(p.path, nil, once(ctx)...)
	}
	refusal, refused := errors.AsType[*gl.ErrorResponse](err)
	switch {
	case err == nil:
		return trace.ErrNotFound
	case errors.Is(err, gl.ErrNotFound):
		return fmt.Errorf("GITLAB_TOKEN cannot read %s: there is no such project, or the token may not see it", p.path)
	case refused && refusal.StatusCode == http.StatusForbidden:
		return fmt.Errorf("%w in %s", errForbidden, p.path)
	}
	return fmt.Errorf("%w: %w", trace.ErrUnavailable, err)
}
