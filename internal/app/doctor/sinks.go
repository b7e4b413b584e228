package doctor

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"github.com/driftledger/driftledger/internal/app/forwarding"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/deployment"
	"github.com/driftledger/driftledger/internal/outbox"
)

// Sinks checks that each webhook and Teams workflow has its secrets, and that nothing has long been unsent to it.
// With testAlert it also sends each a test. The configuration must have been read.
func (r Records) Sinks(secrets Secrets, testAlert bool) Check {
	return Check{"sinks", func(ctx context.Context) []Result {
		id := r.Hub.SecretName(deployment.SinksSecret)
		secret, err := secrets.GetSecretValue(ctx, &secretsmanager.GetSecretValueInput{SecretId: &id})
		if hasCode(err, "ResourceNotFoundException") { // it has no value yet, so each sink will name what it lacks
			secret, err = &secretsmanager.GetSecretValueOutput{}, nil
		}
		overdue := each(r.Config.Sinks, 4, func(sink config.Sink) []Result { return r.overdueUpdates(ctx, sink) })
		if err != nil {
			return append(unread("the sinks' secrets", "secretsmanager:GetSecretValue on "+id, err), overdue...)
		}
		values := forwarding.SecretsIn(id, aws.ToString(secret.SecretString))
		return append(each(r.Config.Sinks, 4, func(sink config.Sink) []Result { return r.examineSink(ctx, sink, values, testAlert) }), overdue...)
	}}
}

func (r Records) examineSink(ctx context.Context, sink config.Sink, secrets forwarding.Secrets, testAlert bool) []Result {
	client, err := forwarding.NewClient(r.Config, sink, secrets, r.Ledger.Now)
	switch {
	case err != nil:
		return fault("Store it in "+secrets.Place+", a JSON object with a key for each url_env and secret_env.", "Sink %s cannot be reached: %s.", sink.Name, err)
	case !testAlert:
		return pass("Sink %s has its secrets. --test-alert tries them.", sink.Name)
	}
	if err := client.Test(ctx); err != nil {
		return fault("Mend the receiver, or correct the sink's keys in "+secrets.Place+".", "The test failed at %s.", err)
	}
	return pass("Sink %s accepted a test.", sink.Name)
}

func (r Records) overdueUpdates(ctx context.Context, sink config.Sink) []Result {
	count, oldest, err := r.Ledger.Outbox(outbox.Sink(sink.Name)).Backlog(ctx)
	switch {
	case err != nil:
		return unread("what is unsent to "+sink.Name, readLedger, err)
	case count == 0 || r.Now.Sub(oldest) <= alertOverdue:
		return nil
	}
	return fault("Mend any fault in sending, and they go out within 5 minutes. "+r.readLog(deployment.Jobs),
		"%s unsent to %s, the oldest from %s ago.", text.Count(count, "update"), sink.Name, span(r.Now.Sub(oldest)))
}
