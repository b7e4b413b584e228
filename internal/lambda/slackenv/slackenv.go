// Package slackenv connects a function to Slack. It stands apart so that functions that send nothing do not link a client.
package slackenv

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager/types"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/adapter/aws/metrics"
	"github.com/driftledger/driftledger/internal/adapter/slack"
	"github.com/driftledger/driftledger/internal/deployment"
	"github.com/driftledger/driftledger/internal/ingest"
	"github.com/driftledger/driftledger/internal/lambda"
	"github.com/driftledger/driftledger/internal/notify"
)

// Notifiers gives a notifier with the current configuration and token.
type Notifiers func(context.Context) (*notify.Notifier, error)

// App is the Slack app, as its secret describes it.
type App struct {
	Client *slack.Client
	// SigningSecret is empty if the secret has none: only requests from Slack need it.
	SigningSecret string
}

var errNoToken = &notify.Error{Op: "slack", Fault: notify.BadToken, Code: slack.NoToken}

// NotSetUp reports whether an error says only that Slack's secret has no value yet. The module makes it
// empty, and the schedules fire at once, so that is no failure: what is to be sent waits.
func NotSetUp(err error) bool {
	failure, ok := errors.AsType[*notify.Error](err)
	return ok && failure.Code == slack.NoToken
}

// NewApp reads the secret that DRIFTLEDGER_SLACK_SECRET names, when it is first needed.
func NewApp(host lambda.Host) (*lambda.Fresh[App], error) {
	id, err := host.Setting("DRIFTLEDGER_SLACK_SECRET")
	if err != nil {
		return nil, err
	}
	secrets := secretsmanager.NewFromConfig(host.AWS)
	var (
		client      *slack.Client // kept with its token, as it remembers Retry-After and the users it looked up
		clientToken string
	)
	return lambda.NewFresh(host, func(ctx context.Context) (App, error) {
		secret, err := secrets.GetSecretValue(ctx, &secretsmanager.GetSecretValueInput{SecretId: &id})
		if _, empty := errors.AsType[*types.ResourceNotFoundException](err); empty {
			return App{}, fmt.Errorf("secret %s has no value yet: %w", id, errNoToken)
		}
		if err != nil {
			return App{}, fmt.Errorf("read secret %s: %w", id, err)
		}
		fields := gjson.Parse(aws.ToString(secret.SecretString))
		token := fields.Get("bot_token").Str
		if token == "" {
			return App{}, fmt.Errorf(`secret %s has no bot token: store {"bot_token": "xoxb-…", "signing_secret": "…"}`, id)
		}
		if token != clientToken {
			client, clientToken = slack.New(token, host.Getenv("SLACK_API_URL")), token
		}
		return App{Client: client, SigningSecret: strings.TrimSpace(fields.Get("signing_secret").Str)}, nil
	}), nil
}

// New gives notifiers that speak as the app.
func New(rt *lambda.Runtime) (Notifiers, error) {
	apps, err := NewApp(rt.Host)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context) (*notify.Notifier, error) {
		cfg, err := rt.Config.Get(ctx)
		if err != nil {
			return nil, err
		}
		app, err := apps.Get(ctx)
		switch {
		case NotSetUp(err): // the alerts that are not to be sent can still leave the queue
			app.Client = slack.New("", rt.Getenv("SLACK_API_URL"))
			if err := ingest.NoteEmptySecret(ctx, rt.Ledger, deployment.SlackSecret); err != nil {
				return nil, err
			}
		case err != nil:
			return nil, err
		}
		warn := func(text string) { rt.Log.WarnContext(ctx, "alerts need attention", "reason", text) }
		lag := func(lag time.Duration) { rt.Metrics().Put(ctx, metrics.AlertLagSeconds, lag.Seconds()) }
		return &notify.Notifier{Ledger: rt.Ledger, Config: cfg, Sink: app.Client, Now: rt.Now, Warn: warn, Lag: lag}, nil
	}, nil
}
