// Package endpoint posts JSON to a URL that is itself a secret. No error of its holds any part of the URL, or of a reply's body.
package endpoint

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/notify"
)

// longestReply is how much of a reply is read, so that its connection can be used again.
const longestReply = 64 << 10

var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// Endpoint is the URL of a sink.
type Endpoint struct{ op, url string }

// New checks a sink's URL. Its error can follow the name of whatever held that.
func New(sink, address string) (*Endpoint, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	switch {
	case err != nil || u.Hostname() == "":
		return nil, errors.New("is not a URL")
	case u.Scheme != "https" && (u.Scheme != "http" || !isLoopback(u.Hostname())):
		return nil, errors.New("must start with https://")
	}
	return &Endpoint{op: "sink " + sink, url: u.String()}, nil
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}

// Post sends a body with some headers, and fails with a *notify.Error unless the reply is a 2xx.
func (e *Endpoint) Post(ctx context.Context, header http.Header, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url, bytes.NewReader(body))
	if err != nil {
		return e.Fail(notify.BadToken, "its URL cannot be used")
	}
	maps.Copy(request.Header, header)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "driftledger")
	reply, err := client.Do(request)
	if err != nil {
		return e.unreached(err)
	}
	defer func() { _ = reply.Body.Close() }()
	_, _ = io.Copy(io.Discard, io.LimitReader(reply.Body, longestReply)) // the status is the answer
	if reply.StatusCode/100 == 2 {
		return nil
	}
	return e.refusal(reply)
}

// Fail gives an error of the sink's.
func (e *Endpoint) Fail(fault notify.Fault, code string) *notify.Error {
	return &notify.Error{Op: e.op, Fault: fault, Code: code}
}

// unreached says what went wrong in words of its own: those of net/http name the URL, and those of net and tls the host.
func (e *Endpoint) unreached(err error) *notify.Error {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return e.Fail(notify.BadToken, "its TLS certificate is not trusted")
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return e.Fail(notify.Unavailable, "its host name could not be looked up")
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok && (failure.Op == "dial" || failure.Op == "proxyconnect") {
		return e.Fail(notify.Unavailable, "no connection")
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return e.Fail(notify.Uncertain, "no reply in time")
	}
	return e.Fail(notify.Uncertain, "the connection ended without a reply")
}

func (e *Endpoint) refusal(reply *http.Response) *notify.Error {
	status := reply.StatusCode
	failure := e.Fail(notify.Refused, fmt.Sprintf("HTTP %d", status))
	switch {
	case status/100 == 3:
		failure.Fault, failure.Advice = notify.BadToken, "redirects are not followed, so give the final URL"
	case slices.Contains([]int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusGone}, status):
		failure.Fault, failure.Advice = notify.BadToken, "check its URL, and any signing secret"
	case status == http.StatusRequestEntityTooLarge:
		failure.Fault = notify.BadPayload
	case status == http.StatusTooManyRequests:
		failure.Fault, failure.RetryAfter = notify.Throttled, max(retryAfter(reply), time.Second)
	case status == http.StatusServiceUnavailable, status == http.StatusRequestTimeout:
		failure.Fault, failure.RetryAfter = notify.Unavailable, retryAfter(reply)
	case status/100 == 5:
		failure.Fault = notify.Uncertain
	}
	return failure
}

// retryAfter reads the header in either of its forms, and gives 0 if there is none.
func retryAfter(reply *http.Response) time.Duration {
	value := reply.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(value); err == nil {
		return max(0, time.Until(at))
	}
	return 0
}
