package interactfn

import (
	"context"
	"errors"

	"github.com/driftledger/driftledger/internal/adapter/slack"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/digest"
	"github.com/driftledger/driftledger/internal/ledger"
)

// digest shows the one that the weekly job stored: to work one out could take longer than Slack waits.
func (h *handler) digest(ctx context.Context, l *ledger.Ledger, cfg *config.Config, typed string) (slack.Message, error) {
	owner, unknown := ownerNamed(cfg, typed)
	if unknown != nil {
		return *unknown, nil
	}
	d, err := digest.Latest(ctx, l, cfg, owner, h.Now())
	switch {
	case errors.Is(err, digest.ErrNotStored):
		m := say("Not ready: " + digest.ErrNotStored.Error() + ".")
		m.Add(h.advice("To work it out now, run ", "digest"))
		return m, nil
	case err != nil:
		return slack.Message{}, err
	}
	return d.Message(), nil
}
