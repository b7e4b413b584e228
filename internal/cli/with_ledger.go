package cli

import (
	"context"

	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/ledger"
)

// withLedger does work with the configuration and an existing ledger, which it then closes.
func (a *application) withLedger(ctx context.Context, store storeFlags, work func(*config.Config, *ledger.Ledger) error) (err error) {
	cfg, err := a.config(ctx)
	if err != nil {
		return err
	}
	book, closeLedger, err := a.openLedger(ctx, store)
	if err != nil {
		return err
	}
	defer finish(&err, closeLedger)
	return work(cfg, book)
}
