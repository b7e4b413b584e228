package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/app/configcheck"
	"github.com/driftledger/driftledger/internal/app/survey"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/config/configschema"
	"github.com/driftledger/driftledger/internal/ingest"
)

func (a *app) configCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "config",
		Short: "Check the configuration, or print its schema",
		Args:  cobra.NoArgs,
		RunE:  func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	var strict bool
	check := &cobra.Command{
		Use:   "check [INPUT...]",
		Short: "Validate the configuration and warn of doubtful rules",
		Long: `Validate the configuration, read its states, and warn of rules that match
nothing or too much. Given a trail as INPUT, also warn of roles that it does not
show. A mistake, or a state or INPUT that cannot be read, gives exit status 1.`,
		Example: `  driftledger config check

  # In CI, against recent records
  driftledger config check --strict AWSLogs/`,
		RunE: a.action(func(ctx context.Context, paths []string) error { return a.checkConfig(ctx, paths, strict) }),
	}
	check.Flags().BoolVar(&strict, "strict", false, "exit with 1 on warnings too")
	command.AddCommand(check, &cobra.Command{
		Use:               "schema",
		Short:             "Print the configuration's JSON Schema",
		Long:              "Print the JSON Schema with which an editor completes and checks the file.",
		Example:           "  driftledger config schema > driftledger.schema.json",
		Args:              onlyFlags,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.action(func(context.Context, []string) error {
			schema, err := configschema.JSON()
			if err == nil {
				_, err = a.env.Stdout.Write(schema)
			}
			return err
		}),
	})
	return command
}

func (a *app) checkConfig(ctx context.Context, paths []string, strict bool) error {
	name := a.configName()
	if name == "" {
		return errors.New("there is no " + defaultConfig + " here; give --config, or draft one with `driftledger init`")
	}
	file, err := a.readConfig(ctx, name)
	if err != nil {
		return err
	}
	var seen configcheck.Seen
	states, stateErr := a.findConfigured(ctx, file)
	stateErr = errors.Join(stateErr, a.eachState(ctx, states, func(v tenure.Version) {
		for i := range v.Claims {
			seen.Claim(&v.Claims[i])
		}
	}))
	seen.States = stateErr == nil
	var trailErr error
	if len(paths) > 0 {
		trailErr = a.seeTrail(ctx, paths, &seen)
		seen.Trail = trailErr == nil
	}

	warnings := configcheck.Warnings(file, seen)
	for _, warning := range warnings {
		a.log.warn(warning.Error())
	}
	if err := errors.Join(stateErr, trailErr); err != nil {
		return err
	}
	a.out.Print(text.Plain, "", "", fmt.Sprintf("%s is valid: %s read, %s.",
		name, text.Count(len(states), "state"), text.Count(len(warnings), "warning")))
	if strict && len(warnings) > 0 {
		return errors.New("--strict allows no warnings")
	}
	return nil
}

// findConfigured finds the states. If that fails, it tries each entry alone, to name the lines at fault.
func (a *app) findConfigured(ctx context.Context, file *config.File) ([]tenure.Source, error) {
	loader := a.loader()
	states, together := loader.Find(ctx, file.Config, nil)
	if together == nil {
		return states, nil
	}
	var errs []error
	for i := range file.States {
		alone := *file.Config
		alone.States = file.States[i : i+1]
		if _, err := loader.Find(ctx, &alone, nil); err != nil {
			errs = append(errs, file.At(fmt.Sprintf("states[%d].source", i), err.Error()))
		}
	}
	if len(errs) == 0 {
		return nil, file.At("states", together.Error())
	}
	return nil, errors.Join(errs...)
}

func (a *app) seeTrail(ctx context.Context, paths []string, seen *configcheck.Seen) error {
	found, err := a.findInputsOf(ctx, config.Default(), nil, paths)
	if err != nil {
		return err
	}
	surveyed := survey.New()
	read, err := a.readRecords(ctx, found, ingest.SkipReads, func(records []*cloudtrail.Record) error {
		for _, r := range records {
			surveyed.Record(r)
			seen.Record(r)
		}
		return nil
	})
	seen.Roles = surveyed.Roles()
	return errors.Join(err, read.err())
}
