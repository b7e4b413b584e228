// Package forwarding tells the configuration's webhooks and Teams workflows of findings, each on its own.
package forwarding

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/adapter/endpoint"
	"github.com/driftledger/driftledger/internal/adapter/teams"
	"github.com/driftledger/driftledger/internal/adapter/webhook"
	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/notify"
	"github.com/driftledger/driftledger/internal/outbox"
)

// Secrets holds the sinks' URLs and signing secrets.
type Secrets struct {
	// Place says where they are, in words that can follow "in".
	Place string
	// Get gives "" for a name that is not there.
	Get func(name string) string
}

// SecretsIn reads the JSON object that a secret of Secrets Manager holds.
func SecretsIn(secret, value string) Secrets {
	fields := gjson.Parse(value).Map()
	return Secrets{Place: "secret " + secret, Get: func(name string) string { return fields[name].Str }}
}

// parseSecret reads one of a sink's secrets. Its error names the secret, and never shows it.
func parseSecret[T any](secrets Secrets, name string, parse func(string) (T, error)) (parsed T, err error) {
	value := secrets.Get(name)
	if strings.TrimSpace(value) == "" {
		return parsed, fmt.Errorf("%s is not set in %s", name, secrets.Place)
	}
	parsed, err = parse(value)
	if err != nil {
		return parsed, fmt.Errorf("%s in %s %w", name, secrets.Place, err)
	}
	return parsed, nil
}

// Client reaches one sink.
type Client struct {
	// Test sends something that is of no finding.
	Test    func(context.Context) error
	deliver func(context.Context, *notify.Forwarder, []outbox.Conversation) (notify.Sent, error)
}

// NewClient checks a sink's secrets. It makes no call.
func NewClient(cfg *config.Config, sink config.Sink, secrets Secrets, now func() time.Time) (Client, error) {
	to, err := parseSecret(secrets, sink.URLEnv, func(url string) (*endpoint.Endpoint, error) { return endpoint.New(sink.Name, url) })
	if err != nil {
		return Client{}, err
	}
	if sink.Type == config.Teams {
		client := &teams.Client{Endpoint: to}
		deliver := func(ctx context.Context, f *notify.Forwarder, waiting []outbox.Conversation) (notify.Sent, error) {
			return f.PostSummaries(ctx, client, waiting)
		}
		return Client{Test: client.Test, deliver: deliver}, nil
	}
	keys, err := parseSecret(secrets, sink.SecretEnv, webhook.ParseKeys)
	if err != nil {
		return Client{}, err
	}
	client := &webhook.Client{Endpoint: to, Keys: keys, Config: cfg, Now: now}
	deliver := func(ctx context.Context, f *notify.Forwarder, waiting []outbox.Conversation) (notify.Sent, error) {
		return f.SendEvents(ctx, client, waiting)
	}
	return Client{Test: client.Test, deliver: deliver}, nil
}

// Sinks are those of a service's configuration.
type Sinks struct {
	Service app.Service
	// Secrets is called only when there is something to send.
	Secrets func(context.Context) (Secrets, error)
}

// Result is what a run did at one sink. Sent is good even if there is an error.
type Result struct {
	Sink     config.Sink
	Sent     notify.Sent
	Warnings []string
	Err      error
}

// Start begins to send all that is queued, to every sink at once, and gives the function that waits for them.
// also names conversations that the ledger's index may not show yet.
func (s Sinks) Start(ctx context.Context, also ...outbox.Conversation) (wait func() []Result) {
	results := make([]Result, len(s.Service.Config.Sinks))
	var running sync.WaitGroup
	for i, sink := range s.Service.Config.Sinks {
		running.Go(func() {
			waiting, err := s.forwarder(sink).Waiting(ctx, also...)
			if err != nil {
				results[i] = Result{Sink: sink, Err: err}
				return
			}
			results[i] = s.Deliver(ctx, sink, waiting)
		})
	}
	return func() []Result {
		running.Wait()
		return results
	}
}

// Deliver sends one sink what is queued in some of its conversations.
func (s Sinks) Deliver(ctx context.Context, sink config.Sink, waiting []outbox.Conversation) Result {
	result := Result{Sink: sink}
	if len(waiting) == 0 {
		return result
	}
	client, err := s.client(ctx, sink)
	if err != nil {
		result.Err = fmt.Errorf("alerts stay queued: sink %s: %w", sink.Name, err)
		return result
	}
	f := s.forwarder(sink)
	f.Warn = func(text string) { result.Warnings = append(result.Warnings, text) }
	result.Sent, result.Err = client.deliver(ctx, f, waiting)
	return result
}

func (s Sinks) client(ctx context.Context, sink config.Sink) (Client, error) {
	secrets, err := s.Secrets(ctx)
	if err != nil {
		return Client{}, err
	}
	return NewClient(s.Service.Config, sink, secrets, s.Service.Ledger.Now)
}

func (s Sinks) forwarder(sink config.Sink) *notify.Forwarder {
	return &notify.Forwarder{Outbox: s.Service.Ledger.Outbox(outbox.Sink(sink.Name)), Config: s.Service.Config}
}
