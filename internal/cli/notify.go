package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/app/forwarding"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/ingest"
	"github.com/driftledger/driftledger/internal/notify"
	"github.com/driftledger/driftledger/internal/outbox"
)

// checkNotify finds a missing token before any work, if Slack is the only sink. Beside others it must not stop them.
func (a *application) checkNotify(cfg *config.Config, notify bool) error {
	_, err := a.slack(notify && len(cfg.Sinks) == 0)
	return err
}

// notify sends all that is queued, to every sink at once, and says what each got.
func (a *application) notify(ctx context.Context, service app.Service, tally ingest.Tally) error {
	conversations := slices.Sorted(maps.Keys(tally.Conversations))
	secrets := func(context.Context) (forwarding.Secrets, error) {
		return forwarding.Secrets{Place: "the environment", Get: a.env.Getenv}, nil
	}
	wait := forwarding.Sinks{Service: service, Secrets: secrets}.Start(ctx, conversations...)
	var warned []string
	warn := func(text string) {
		if !slices.Contains(warned, text) {
			warned = append(warned, text)
			a.log.warn(text)
		}
	}
	failures := []error{a.notifySlack(ctx, service, conversations, warn)}
	label := "Sinks"
	for _, result := range wait() {
		for _, text := range result.Warnings {
			warn(text)
		}
		a.field(label, result.Sink.Name+": "+forwarded(result))
		label, failures = "", append(failures, result.Err)
	}
	if err := errors.Join(failures...); err != nil {
		return fmt.Errorf("%w\nthe next `driftledger scan --notify` sends them", err)
	}
	return nil
}

func (a *application) notifySlack(ctx context.Context, service app.Service, also []outbox.Conversation, warn func(string)) error {
	if !slices.Contains(service.Ledger.Under(service.Config).Sinks, outbox.Slack) {
		return nil
	}
	var sent notify.Sent
	client, err := a.slack(true)
	if err == nil {
		notifier := &notify.Notifier{Ledger: service.Ledger, Config: service.Config, Sink: client, Now: a.env.Now, Warn: warn}
		sent, err = notifier.DeliverAll(ctx, also...)
	}
	a.summarizeSent(sent, err == nil)
	return err
}

func forwarded(r forwarding.Result) string {
	none, events := "nothing to send", text.Count(r.Sent.Events, "event")+" sent"
	if r.Err != nil {
		none = "not sent"
	}
	if r.Sent.Posted > 0 {
		events = text.Count(r.Sent.Events, "finding") + " posted in " + text.Count(r.Sent.Posted, "card")
	}
	return figures(none,
		figure{r.Sent.Events, events},
		figure{r.Sent.Deferred, text.Count(r.Sent.Deferred, "finding") + " kept for a later card"},
		figure{r.Sent.Held, text.Count(r.Sent.Held, "alert") + " held"})
}
