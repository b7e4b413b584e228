package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/app/configcheck"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/config/configschema"
)

func (a *application) configCommand() *cobra.Command {
	command := commandGroup("config", "Check the configuration, or print its schema")
	var strict, hub bool
	check := &cobra.Command{
		Use:   "check [INPUT...]",
		Short: "Validate the configuration and warn of doubtful rules",
		Long: `Validate the configuration, read its states, and warn of rules that match
nothing or too much, and of captures that name no owner, pipeline or account.
Given a trail as INPUT, also warn of roles that it does not show. A mistake, or
a state or INPUT that cannot be read, gives exit status 1.`,
		Example: `  driftledger config check

  # In CI, against recent records
  driftledger config check --strict AWSLogs/`,
		Args: cobra.ArbitraryArgs,
		RunE: a.action(func(ctx context.Context, paths []string) error { return a.checkConfig(ctx, paths, strict, hub) }),
	}
	check.Flags().BoolVar(&strict, "strict", false, "exit with 1 on warnings too")
	check.Flags().BoolVar(&hub, "hub", false, "check it as a hub's, which can read no local code")
	command.AddCommand(check, &cobra.Command{
		Use:     "schema",
		Short:   "Print the configuration's JSON Schema",
		Long:    "Print the JSON Schema with which an editor completes and checks the file.",
		Example: "  driftledger config schema > driftledger.schema.json",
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

func (a *application) checkConfig(ctx context.Context, paths []string, strict, hub bool) error {
	name := a.configName()
	if name == "" {
		return errors.New("there is no " + defaultConfig + " here; give --config, or draft one with `driftledger init`")
	}
	file, err := a.readConfig(ctx, name)
	if err != nil {
		return err
	}
	states, warnings, err := configcheck.Check(ctx, a.scanner(), file, paths)
	if local := configcheck.LocalCode(file); hub || config.IsURL(name) {
		warnings = append(warnings, local...)
	} else if len(local) > 0 {
		a.log.note(local[0].Error())
	}
	for _, warning := range warnings {
		a.log.warn(warning.Error())
	}
	if err != nil {
		return err
	}
	a.out.Print(text.Plain, "", "", fmt.Sprintf("%s is valid: %s read, %s.",
		name, text.Count(states, "state"), text.Count(len(warnings), "warning")))
	if strict && len(warnings) > 0 {
		return errors.New("--strict allows no warnings")
	}
	return nil
}
