package cli

import (
	"context"

	usecase "github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/app/scan"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/ingest"
	"github.com/driftledger/driftledger/internal/ledger"
)

// MERGE: all of this file is for modules.go and demo_later.go, which should call a.inputs and a.scanner.

type inputs struct {
	config *config.Config
	states []tenure.Source
	all    scan.Inputs
}

type reading struct{ err func() error }

type scanned struct{ read reading }

func (a *app) findInputs(ctx context.Context, statePaths, paths []string) (inputs, error) {
	cfg, found, err := a.inputs(ctx, statePaths, paths)
	return inputs{cfg, found.States, found}, err
}

func (a *app) takeIn(ctx context.Context, l *ledger.Ledger, found inputs) (scanned, error) {
	result, err := a.scanner().Scan(ctx, usecase.Service{Ledger: l, Config: found.config, Now: a.env.Now}, found.all)
	return scanned{reading{result.Read.Err}}, err
}

func (a *app) indexStates(ctx context.Context, in *ingest.Ingester, states []tenure.Source) (scan.Indexed, error) {
	return a.scanner().Index(ctx, usecase.Service{Ledger: in.Ledger, Config: in.Config, Now: in.Now}, states)
}
