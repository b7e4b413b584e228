package interactfn

import (
	"context"
	"errors"

	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/digest"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/view"
	"github.com/driftledger/driftledger/internal/view/message"
)

// digest shows the one that the weekly job stored: to work one out could take longer than Slack waits.
func (h *handler) digest(ctx context.Context, l *ledger.Ledger, cfg *config.Config, typed string) (message.Message, error) {
	owner, unknown := ownerNamed(cfg, typed)
	if unknown != nil {
		return *unknown, nil
	}
	d, err := digest.Latest(ctx, l, cfg, owner, h.Now())
	switch {
	case errors.Is(err, digest.ErrNotStored):
		m := message.Plain("Not ready: " + digest.ErrNotStored.Error() + ".")
		m.Add(h.advice("To work it out now, run ", "digest"))
		return m, nil
	case err != nil:
		return message.Message{}, err
	}
	return view.Digest(d), nil
}
