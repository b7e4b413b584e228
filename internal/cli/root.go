package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/cli/version"
)

func (a *application) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "driftledger",
		Short: "Find the AWS changes that bypassed Terraform, and tell their owners",
		Long: `driftledger reads CloudTrail records and Terraform state. It says how each
change came in, and which state, address and team own the resource. It never
changes your resources.`,
		Example: `  # See it work on a sample estate
  driftledger demo

  # Try it on your own trail and state, with no configuration
  driftledger scan --state terraform.tfstate AWSLogs/
  driftledger findings`,
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(a.env.Stdin)
	root.SetOut(a.env.Stdout)
	root.SetErr(a.env.Stderr)
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages ", fmt.Sprintf(".FlagUsagesWrapped %d ", a.out.Width)))
	root.PersistentFlags().StringVar(&a.configFile, "config", "", "read the configuration from `FILE`, a path or s3:// location (default "+defaultConfig+", if there is one)")
	must(root.MarkPersistentFlagFilename("config", "yaml", "yml"))
	root.AddCommand(
		a.adoptCommand(),
		a.backfillCommand(),
		a.blameCommand(),
		a.changesCommand(),
		a.configCommand(),
		a.coverageCommand(),
		a.demoCommand(),
		a.digestCommand(),
		a.doctorCommand(),
		a.evidenceCommand(),
		a.exceptionCommand(),
		a.escalationsCommand(),
		a.explainCommand(),
		a.findingCommand(),
		a.findingsCommand(),
		a.fixCommand(),
		a.gateCommand(),
		a.initCommand(),
		a.inspectCommand(),
		a.ledgerCommand(),
		a.modulesCommand(),
		a.planCommand(),
		a.providerCommand(),
		a.reclassifyCommand(),
		a.redriveCommand(),
		a.reportCommand(),
		a.scanCommand(),
		a.showCommand(),
		a.statesCommand(),
		a.traceCommand(),
		a.unmanagedCommand(),
	)
	takeOnlyFlags(root)
	refuseUnknownHelp(root)
	return root
}

// takeOnlyFlags makes each command that does not say what arguments it takes refuse them.
func takeOnlyFlags(parent *cobra.Command) {
	for _, command := range parent.Commands() {
		if command.Args == nil {
			command.Args, command.ValidArgsFunction = onlyFlags, cobra.NoFileCompletions
		}
		takeOnlyFlags(command)
	}
}

// refuseUnknownHelp makes `help nope` a usage error, where cobra would exit with 0.
func refuseUnknownHelp(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	help, _, err := root.Find([]string{"help"})
	must(err)
	help.Args = func(_ *cobra.Command, args []string) error {
		_, _, err := root.Find(args)
		return err
	}
}

// action adapts a command's work to cobra, and flushes its results even when it fails.
func (a *application) action(work func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) (err error) {
		a.started = true
		defer finish(&err, a.out.Flush)
		return work(command.Context(), args)
	}
}

// finish runs a deferred step, and keeps its error unless there is an earlier one.
func finish(err *error, step func() error) {
	if failed := step(); *err == nil {
		*err = failed
	}
}

// must stops at a mistake in a command's definition, such as a misspelt flag name.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

// commandGroup is a command that only holds others.
func commandGroup(name, short string, commands ...*cobra.Command) *cobra.Command {
	group := &cobra.Command{
		Use:   name,
		Short: short,
		// Without these, cobra answers a misspelt subcommand with help and status 0.
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	group.AddCommand(commands...)
	return group
}
