package hcp

import (
	"context"
	"net/http"
	"time"

	"github.com/hashicorp/go-cleanhttp"
	"github.com/hashicorp/go-retryablehttp"
)

const (
	replyTimeout    = 30 * time.Second
	transferTimeout = 10 * time.Minute
)

// httpClient tries a request twice more after a server's error. go-tfe retries only a 429, or else
// everything 30 times, which in an outage would spend minutes on each workspace.
func httpClient() *http.Client {
	transport := cleanhttp.DefaultPooledTransport()
	transport.ResponseHeaderTimeout = replyTimeout
	retrying := &retryablehttp.Client{
		HTTPClient: &http.Client{
			Transport: transport,
			// The outer client follows redirects, and knows which of them may see the token.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		RetryMax: 2, RetryWaitMin: 250 * time.Millisecond, RetryWaitMax: time.Second,
		Backoff:      retryablehttp.DefaultBackoff,
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
		CheckRetry: func(_ context.Context, reply *http.Response, err error) (bool, error) {
			return err == nil && reply.StatusCode >= http.StatusInternalServerError, err
		},
	}
	return &http.Client{Transport: &retryablehttp.RoundTripper{Client: retrying}, Timeout: transferTimeout}
}
