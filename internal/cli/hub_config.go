package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/config"
)

// A hub's table has one configuration. A command that wrote verdicts under another would amend the hub's, which would then amend them back.

// writerFlags is storeFlags for a command that judges changes or indexes states.
func (a *application) writerFlags(command *cobra.Command, s *storeFlags) {
	a.storeFlags(command, s)
	command.Flags().BoolVar(&a.forceConfig, "force-config", false, "write to a hub's table under your own configuration, not the hub's")
	checkStore := command.PreRunE
	command.PreRunE = func(command *cobra.Command, args []string) error {
		a.writes = true
		return checkStore(command, args)
	}
}

// configOnHub chooses between the hub's configuration and the user's.
func (a *application) configOnHub(ctx context.Context, hub *config.File) (*config.Config, error) {
	name := a.configName()
	if name == "" {
		return hub.Config, nil
	}
	own, err := a.readConfig(ctx, name)
	chosen := a.configFile != "" || a.forceConfig
	switch {
	case err != nil && chosen:
		return nil, err
	case err == nil && own.Hash == hub.Hash: // and its paths lead to the user's own checkout
		if a.writes && !chosen { // whose states must not be indexed as the hub's
			return hub.Config, nil
		}
		return own.Config, nil
	case !chosen:
		a.log.note(fmt.Sprintf("%s is not the hub's configuration, so %s is used instead", name, hub.Name))
		return hub.Config, nil
	case a.writes && !a.forceConfig:
		return nil, fmt.Errorf("%s differs from the hub's configuration, %s, so nothing was written\n"+
			"deploy it first, leave out --config, or add --force-config to write under it anyway", name, hub.Name)
	}
	return own.Config, nil
}

// hubConfig gives the configuration of the table's functions, or nil if it has none. Whoever may not read
// the file gets the functions' copy of it.
func (a *application) hubConfig(ctx context.Context) (*config.File, error) {
	table, err := a.openStore(ctx, storeFlags{table: a.table}, nil)
	if err != nil {
		return nil, err
	}
	location, copied, err := app.ConfigCopy(ctx, table)
	if err != nil {
		return nil, fmt.Errorf("read the hub's configuration: %w", err)
	}
	if location == "" {
		return a.configOfNewHub(ctx)
	}
	if file, err := a.readConfig(ctx, location); err == nil && !file.Blank {
		return file, nil
	}
	return config.ParseFile(location, copied)
}

// configOfNewHub looks for the file of a hub whose functions have yet to run. Only a writer need trouble.
func (a *application) configOfNewHub(ctx context.Context) (*config.File, error) {
	if !a.writes {
		return nil, nil
	}
	hub, err := a.deploymentOf(ctx, a.table)
	if err != nil {
		return nil, ctx.Err() // service warns of it
	}
	file, err := a.readConfig(ctx, hub.Configuration())
	if errors.Is(err, fs.ErrPermission) && !a.forceConfig {
		return nil, fmt.Errorf("read the hub's configuration: %w\nadd --force-config to write under your own", err)
	}
	if _, mistaken := errors.AsType[*config.Mistake](err); err != nil && !mistaken {
		return nil, ctx.Err() // the table was made without the Terraform module
	}
	return file, err
}
