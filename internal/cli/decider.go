package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/config"
)

// decider is whoever takes a decision on the command line.
type decider struct {
	name     string // as typed
	identity string // their AWS ARN, if the ledger is a table
}

// decider takes the name from --by, or else from the environment.
func (a *application) decider(ctx context.Context, flag string, s storeFlags) (decider, error) {
	who := decider{name: strings.TrimSpace(cmp.Or(flag, a.env.Getenv("DRIFTLEDGER_USER")))}
	if who.name == "" {
		return who, errors.New("a decision needs a name: give --by, or set DRIFTLEDGER_USER")
	}
	if s.table == "" {
		return who, nil
	}
	cloud, err := a.aws()
	if err != nil {
		return who, err
	}
	caller, err := sts.NewFromConfig(cloud).GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{})
	if err != nil {
		return who, fmt.Errorf("a decision records your AWS identity, and STS did not give it: %w", err)
	}
	who.identity = aws.ToString(caller.Arn)
	return who, nil
}

// decisionService gives the ledger, under the configuration that its decisions are checked by.
func (a *application) decisionService(ctx context.Context, s storeFlags) (app.Service, error) {
	l, err := a.openLedger(ctx, s)
	if err != nil {
		return app.Service{}, err
	}
	cfg, err := a.decisionConfig(ctx, s)
	return app.Service{Ledger: l, Config: cfg, Now: a.env.Now}, err
}

// decisionConfig gives the hub's configuration if the ledger is a deployment's, so that nobody chooses their own approvers.
func (a *application) decisionConfig(ctx context.Context, s storeFlags) (*config.Config, error) {
	if s.table == "" {
		return a.ownConfig(ctx)
	}
	hub, err := a.deploymentOf(ctx, s.table)
	if err != nil {
		return nil, err
	}
	file, err := a.readConfig(ctx, hub.Configuration())
	switch {
	case errors.Is(err, fs.ErrNotExist): // the table was made without the Terraform module
		return a.ownConfig(ctx)
	case err != nil:
		return nil, fmt.Errorf("%w\na decision on table %s is checked under %s, which you must be able to read", err, s.table, hub.Configuration())
	}
	if a.configFile != "" && a.configFile != hub.Configuration() {
		a.log.note("a decision is checked under the hub's configuration, not " + a.configFile)
	}
	return file.Config, nil
}
