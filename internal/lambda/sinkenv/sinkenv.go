// Package sinkenv connects a function to the webhooks and Teams workflows of the configuration.
package sinkenv

import (
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager/types"

	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/app/forwarding"
	"github.com/driftledger/driftledger/internal/deployment"
	"github.com/driftledger/driftledger/internal/ingest"
	"github.com/driftledger/driftledger/internal/lambda"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/notify"
)

// Env reads the secret that DRIFTLEDGER_SINKS_SECRET names, when it is first needed.
type Env struct {
	host    lambda.Host
	secrets *lambda.Fresh[forwarding.Secrets]
}

// New returns a function's Env.
func New(host lambda.Host) Env {
	return Env{host, lambda.NewFresh(host, func(ctx context.Context) (forwarding.Secrets, error) {
		id, err := host.Setting("DRIFTLEDGER_SINKS_SECRET")
		if err != nil {
			return forwarding.Secrets{}, err
		}
		secret, err := secretsmanager.NewFromConfig(host.AWS).GetSecretValue(ctx, &secretsmanager.GetSecretValueInput{SecretId: &id})
		if err != nil {
			return forwarding.Secrets{}, fmt.Errorf("read secret %s: %w", id, err)
		}
		return forwarding.SecretsIn(id, aws.ToString(secret.SecretString)), nil
	})}
}

// Sinks gives the sinks of a service's configuration.
func (e Env) Sinks(service app.Service) forwarding.Sinks {
	return forwarding.Sinks{Service: service, Secrets: e.secrets.Get}
}

// Log tells of results. A sink's failure is not the function's: its updates stay queued for the
// alerts job, and the alarm on unsent alerts tells of one that lasts.
func (e Env) Log(ctx context.Context, results ...forwarding.Result) {
	for _, r := range results {
		log := e.host.Log.With("sink", r.Sink.Name)
		if r.Sent != (notify.Sent{}) {
			log.InfoContext(ctx, "updates delivered", "events", r.Sent.Events, "posted", r.Sent.Posted, "deferred", r.Sent.Deferred, "held", r.Sent.Held)
		}
		for _, text := range r.Warnings {
			log.WarnContext(ctx, "alerts need attention", "reason", text)
		}
		if r.Err != nil {
			log.ErrorContext(ctx, "sink failed", "error", r.Err)
		}
	}
}

// NoteIfEmpty keeps that the secret has no value yet, if so. Its first may come long before or after the first sink.
func (e Env) NoteIfEmpty(ctx context.Context, l *ledger.Ledger) error {
	_, err := e.secrets.Get(ctx)
	if _, empty := errors.AsType[*types.ResourceNotFoundException](err); !empty {
		return nil // any other failure is told of by the sinks that need it
	}
	return ingest.NoteEmptySecret(ctx, l, deployment.SinksSecret)
}
