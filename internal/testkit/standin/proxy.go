package standin

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// Call is one request on its way to a stand-in.
type Call struct {
	Service   string // as signed: dynamodb, s3, sqs
	Operation string // PutItem, GetObject; empty where the request does not name it
	Body      []byte
	Request   *http.Request
}

// Reply is the answer to a Call. The zero Reply drops the connection.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// Send passes a call on.
type Send func(Call) Reply

// A Layer stands between clients and a stand-in. It may watch, alter or answer any call, and is
// called from many goroutines.
type Layer func(Call, Send) Reply

var signedService = regexp.MustCompile(`/([^/]+)/aws4_request`)

// Through gives another endpoint of the same stand-in, whose calls pass through layer.
func (c *Cloud) Through(t testing.TB, layer Layer) *Cloud {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply := c.pass(r, layer)
		if reply.Status == 0 {
			panic(http.ErrAbortHandler)
		}
		maps.Copy(w.Header(), reply.Header)
		w.WriteHeader(reply.Status)
		if _, err := w.Write(reply.Body); err != nil {
			panic(http.ErrAbortHandler)
		}
	}))
	t.Cleanup(server.Close)
	return &Cloud{URL: server.URL}
}

// Direct is Through for SDK clients in this process, which it spares a trip over loopback.
func (c *Cloud) Direct(layer Layer) aws.Config {
	cfg := c.Config()
	cfg.HTTPClient = smithyhttp.ClientDoFunc(func(r *http.Request) (*http.Response, error) {
		if err := r.Context().Err(); err != nil {
			return nil, err
		}
		reply := c.pass(r, layer)
		if reply.Status == 0 {
			return nil, os.ErrDeadlineExceeded
		}
		return &http.Response{
			StatusCode: reply.Status, Header: reply.Header, Request: r,
			Body: io.NopCloser(bytes.NewReader(reply.Body)), ContentLength: int64(len(reply.Body)),
		}, nil
	})
	return cfg
}

// Chain makes one layer of several. A call meets the first of them first.
func Chain(first Layer, rest ...Layer) Layer {
	if len(rest) == 0 {
		return first
	}
	inner := Chain(rest[0], rest[1:]...)
	return func(call Call, send Send) Reply {
		return first(call, func(call Call) Reply { return inner(call, send) })
	}
}

func (c *Cloud) pass(r *http.Request, layer Layer) Reply {
	call := Call{Operation: r.URL.Query().Get("x-id"), Request: r}
	if r.Body != nil {
		var err error
		call.Body, err = io.ReadAll(r.Body)
		if err != nil {
			return Reply{}
		}
	}
	if _, operation, ok := strings.Cut(r.Header.Get("X-Amz-Target"), "."); ok {
		call.Operation = operation
	}
	if match := signedService.FindStringSubmatch(r.Header.Get("Authorization")); match != nil {
		call.Service = match[1]
	}
	return layer(call, c.send)
}

// send is not cancelled with the client's request: as on AWS, a call that has arrived takes effect.
func (c *Cloud) send(call Call) Reply {
	request, err := http.NewRequest(call.Request.Method, c.URL+call.Request.URL.RequestURI(), bytes.NewReader(call.Body))
	if err != nil {
		return Reply{}
	}
	request.Header, request.Host = call.Request.Header.Clone(), call.Request.Host
	response, err := c.transport().RoundTrip(request)
	if err != nil {
		return Reply{}
	}
	body, err := io.ReadAll(response.Body)
	if errors.Join(err, response.Body.Close()) != nil {
		return Reply{}
	}
	return Reply{Status: response.StatusCode, Header: response.Header, Body: body}
}
