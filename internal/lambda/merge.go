package lambda

import (
	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/ingest"
)

// Ingester takes records and states into the deployment's ledger.
//
// MERGE: jobsfn/alerts.go should call Service.
func (rt *Runtime) Ingester(cfg *config.Config) *ingest.Ingester {
	return app.Service{Ledger: rt.Ledger, Config: cfg, Now: rt.Now, Self: rt.Self}.Ingester()
}
