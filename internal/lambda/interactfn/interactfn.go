// Package interactfn answers Slack's buttons, forms and slash command, at a public function URL.
// It records decisions and reads the ledger. It never edits an alert: the ledger queues that.
package interactfn

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/adapter/slack"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/lambda"
	"github.com/driftledger/driftledger/internal/lambda/slackenv"
	"github.com/driftledger/driftledger/internal/view/message"
)

// Slack waits three seconds, and Lambda freezes whatever is still running after the reply. So work
// ends early enough to tell the person that it did.
const (
	timeToAnswer = 2700 * time.Millisecond
	timeToTell   = 500 * time.Millisecond
	// maxHeadStart bounds how much of that time a cold start is taken to have used.
	maxHeadStart = time.Second
)

type (
	request  = events.LambdaFunctionURLRequest
	response = events.LambdaFunctionURLResponse
)

// Handler answers a request to the function's URL.
type Handler = lambda.Handler[request, response]

type handler struct {
	lambda.Host
	app *lambda.Fresh[slackenv.App]

	mu      sync.Mutex
	runtime *lambda.Runtime
}

// New returns the handler. It opens the ledger only for a request that Slack has signed.
func New(host lambda.Host) (Handler, error) {
	app, err := slackenv.NewApp(host)
	if err != nil {
		return nil, err
	}
	return (&handler{Host: host, app: app}).handle, nil
}

func (h *handler) handle(ctx context.Context, r request) (response, error) {
	var headStart time.Duration
	if arrived := r.RequestContext.TimeEpoch; arrived != 0 {
		headStart = min(max(h.Now().Sub(time.UnixMilli(arrived)), 0), maxHeadStart)
	}
	ctx, cancel := context.WithTimeout(ctx, timeToAnswer-headStart)
	defer cancel()
	work, stop := context.WithTimeout(ctx, timeToAnswer-headStart-timeToTell)
	defer stop()

	if checksCertificate(r) {
		return done, nil
	}
	signed, err := readSigned(r, h.Now())
	if err != nil {
		return h.reject(ctx, err)
	}
	app, err := h.app.Get(ctx)
	if slackenv.NotSetUp(err) {
		return h.reject(ctx, errNotSetUp)
	}
	if err != nil {
		return response{}, err
	}
	if err := signed.verify(app.SigningSecret); err != nil {
		return h.reject(ctx, err)
	}
	fields, err := url.ParseQuery(string(signed.body))
	if err != nil {
		return h.reject(ctx, errMisshapen)
	}

	switch payload := gjson.Parse(fields.Get("payload")); {
	case fields.Has("command"):
		body, err := slack.Ephemeral(h.command(work, fields.Get("text")))
		return jsonReply(body), err
	case payload.Get("type").Str == "block_actions":
		h.tell(ctx, app.Client, payload.Get("response_url").Str, h.press(work, app.Client, payload))
		return done, nil
	case payload.Get("type").Str == "view_submission":
		return h.submit(ctx, work, app.Client, payload)
	default:
		return h.reject(ctx, errMisshapen)
	}
}

var done = response{StatusCode: http.StatusOK}

func jsonReply(body []byte) response {
	return response{StatusCode: http.StatusOK, Headers: map[string]string{"Content-Type": "application/json"}, Body: string(body)}
}

// reject answers a bad request without failing, so that strangers cannot raise the function's alarm.
func (h *handler) reject(ctx context.Context, err error) (response, error) {
	why, ok := errors.AsType[*rejection](err)
	if !ok {
		return response{}, err
	}
	h.Log.WarnContext(ctx, "request refused", "reason", why.text)
	return response{StatusCode: why.status, Headers: map[string]string{"Content-Type": "text/plain"}, Body: why.text + "\n"}, nil
}

// configured gives the ledger and the configuration.
func (h *handler) configured(ctx context.Context) (*lambda.Runtime, *config.Config, error) {
	rt, err := h.connect(ctx)
	if err != nil {
		return nil, nil, err
	}
	cfg, err := rt.Config.Get(ctx)
	return rt, cfg, err
}

// connect opens the ledger, once.
func (h *handler) connect(ctx context.Context) (*lambda.Runtime, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.runtime != nil {
		return h.runtime, nil
	}
	rt, err := lambda.Connect(ctx, h.Host)
	if err != nil {
		return nil, fmt.Errorf("open the ledger: %w", err)
	}
	h.runtime = rt
	return rt, nil
}

// tell shows a message, unless it is empty, only to the person who acted.
func (h *handler) tell(ctx context.Context, client *slack.Client, responseURL string, m message.Message) {
	if len(m.Headline) == 0 {
		return
	}
	if err := client.Respond(ctx, responseURL, m); err != nil {
		h.Log.WarnContext(ctx, "an outcome was not told", "error", err)
	}
}
