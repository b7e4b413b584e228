// Package app holds the use cases that the command line and the Lambda functions share, so that the
// two cannot disagree. Every function links this package: a use case that needs more than the
// ledger and ingest goes in a sub-package.
package app

import (
	"time"

	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/deployment"
	"github.com/driftledger/driftledger/internal/ingest"
	"github.com/driftledger/driftledger/internal/ledger"
)

// Service is what the use cases work on: one ledger, under one configuration.
type Service struct {
	Ledger *ledger.Ledger
	Config *config.Config
	Now    func() time.Time
	// Self is the deployment that the ledger belongs to, if any. A change to it is of the highest severity.
	Self deployment.Deployment
}

// Ingester takes records, states and plans into the ledger.
func (s Service) Ingester() *ingest.Ingester {
	return &ingest.Ingester{Ledger: s.Ledger, Config: s.Config, Now: s.Now, Self: s.Self}
}
