package cli

import (
	"context"
	"errors"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/adapter/aws/awsclient"
	"github.com/driftledger/driftledger/internal/adapter/aws/eventhistory"
	"github.com/driftledger/driftledger/internal/adapter/blob"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/config"
)

const inputHelp = `An INPUT is a file, a folder, an s3:// prefix, or - for standard input. A
missing INPUT, or a broken record or file, is named and counted, the others are
still read, and the exit status is 1.`

// inputs are the configuration, states and trail files of one run, all found but not yet read.
type inputs struct {
	config *config.Config
	states []tenure.Source
	files  []blob.File
	// history is the event history to read after the files, if any.
	history *eventhistory.Query
	// missed says why each INPUT that gave no files did not.
	missed []error
}

func stateFlag(command *cobra.Command, paths *[]string) {
	command.Flags().StringArrayVar(paths, "state", nil, "also read the state at `PATH`, a file, glob, s3:// or tfc:// location; repeatable")
}

func (a *app) files() blob.Finder {
	return blob.Finder{Stdin: a.env.Stdin, S3: func(context.Context) (*s3.Client, error) { return a.s3() }}
}

func (a *app) newS3() (*s3.Client, error) {
	cfg, err := a.aws()
	if err != nil {
		return nil, err
	}
	return awsclient.S3(cfg), nil
}

// findInputs fails, naming every bad path at once, if a state cannot be found or no INPUT can.
// Otherwise a bad INPUT is left for readRecords to report.
func (a *app) findInputs(ctx context.Context, statePaths, paths []string) (inputs, error) {
	cfg, err := a.config(ctx)
	if err != nil {
		return inputs{}, err
	}
	return a.findInputsOf(ctx, cfg, statePaths, paths)
}

// findInputsOf is findInputs for a configuration that is already in hand.
func (a *app) findInputsOf(ctx context.Context, cfg *config.Config, statePaths, paths []string) (_ inputs, err error) {
	found := inputs{config: cfg}
	found.states, err = a.loader().Find(ctx, cfg, statePaths)
	for _, path := range paths {
		files, err := a.files().Walk(ctx, path)
		if err != nil {
			found.missed = append(found.missed, err)
		}
		found.files = append(found.files, files...)
	}
	if err != nil || len(found.files) == 0 {
		return found, errors.Join(err, errors.Join(found.missed...))
	}
	return found, nil
}
