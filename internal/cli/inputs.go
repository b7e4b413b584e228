package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/adapter/aws/awsclient"
	"github.com/driftledger/driftledger/internal/adapter/aws/estate"
	"github.com/driftledger/driftledger/internal/adapter/aws/statekeys"
	"github.com/driftledger/driftledger/internal/adapter/blob"
	"github.com/driftledger/driftledger/internal/adapter/statesource"
	"github.com/driftledger/driftledger/internal/app/scan"
	"github.com/driftledger/driftledger/internal/app/snapshot"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/coverage/inventory"
)

const inputHelp = `An INPUT is a file, a folder, an s3:// prefix, or - for standard input. A
missing INPUT, or a broken record or file, is named and counted, the others are
still read, and the exit status is 1.`

func stateFlag(command *cobra.Command, paths *[]string) {
	command.Flags().StringArrayVar(paths, "state", nil, "also read the state at `PATH`, a file, glob, s3:// or tfc:// location; repeatable")
}

func (a *application) files() blob.Finder {
	return blob.Finder{Stdin: a.env.Stdin, S3: func(context.Context) (*s3.Client, error) { return a.s3() }}
}

func (a *application) newS3() (*s3.Client, error) {
	cfg, err := a.aws()
	if err != nil {
		return nil, err
	}
	return awsclient.S3(cfg), nil
}

func (a *application) loader() statesource.Loader {
	return statesource.Loader{Files: a.files(), HCP: a.hcp, Keys: statekeys.Finder{Getenv: a.env.Getenv, AWS: a.aws}.Keys, Warn: a.log.warn}
}

func (a *application) scanner() scan.Scanner {
	return scan.Scanner{Files: a.files(), Loader: a.loader(), Fail: a.log.fail, Warn: a.log.warn, Hint: a.log.hint, Progress: a.log.progress}
}

// inputs reads the configuration, and finds its states, those at statePaths, and the trail files at paths.
func (a *application) inputs(ctx context.Context, statePaths, paths []string) (*config.Config, scan.Inputs, error) {
	cfg, err := a.config(ctx)
	if err != nil {
		return nil, scan.Inputs{}, err
	}
	found, err := a.scanner().Find(ctx, cfg, statePaths, paths)
	return cfg, found, err
}

// refuseStatesAsInput catches a glob after --state, of which the shell makes one state and some INPUTs.
func refuseStatesAsInput(paths []string) error {
	if i := slices.IndexFunc(paths, func(path string) bool { return strings.HasSuffix(path, ".tfstate") }); i >= 0 {
		return fmt.Errorf("a state is not an INPUT: give it as %s\nto give several by a glob, put that in quotes", shellLine("--state", paths[i]))
	}
	return nil
}

// inventoryFlags adds --inventory and --live, of which readInventory takes one.
func (a *application) inventoryFlags(command *cobra.Command, files *[]string, source *string) {
	command.Flags().StringArrayVar(files, "inventory", nil, "read a saved inventory `FILE`; repeatable")
	command.Flags().StringVar(source, "live", "", "ask AWS's `SOURCE`: resource-explorer[:VIEW-ARN],\nconfig[:AGGREGATOR] or tagging[:REGION,...]")
}

// readInventory asks the live source, or reads files, folders and s3:// prefixes as pages of one inventory.
func (a *application) readInventory(ctx context.Context, files []string, source string) (*inventory.Inventory, error) {
	if (len(files) == 0) == (source == "") {
		return nil, errors.New("give either --inventory FILE or --live SOURCE, such as --live resource-explorer")
	}
	if source != "" {
		if err := estate.Check(source); err != nil {
			return nil, fmt.Errorf("--live: %w", err)
		}
		cfg, err := a.aws()
		if err != nil {
			return nil, err
		}
		return estate.List(ctx, cfg, source)
	}
	return snapshot.ReadInventory(ctx, a.files(), files)
}
