package app

import (
	"context"

	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/ingest"
	"github.com/driftledger/driftledger/internal/ledger"
)

// queueingLedger gives the ledger as it queues for the configuration's sinks. A decision or a plan needs no
// configuration, so with none it goes by that of the latest change: a pager must still hear of the close.
func (s Service) queueingLedger(ctx context.Context) (*ledger.Ledger, error) {
	if !s.Config.Blank {
		return s.Ledger.Under(s.Config), nil
	}
	hash, err := s.Ledger.LastConfiguration(ctx)
	if err != nil || hash == "" || hash == s.Config.Hash {
		return s.Ledger, err
	}
	text, found, err := ingest.Configuration(ctx, s.Ledger, hash)
	if err != nil || !found {
		return s.Ledger, err
	}
	last, err := config.Parse("the ledger's last configuration", text)
	return s.Ledger.Under(last), err
}
