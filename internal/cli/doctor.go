package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/cloudtrail"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/adapter/aws/awsclient"
	"github.com/driftledger/driftledger/internal/app/doctor"
	"github.com/driftledger/driftledger/internal/export"
)

type doctorFlags struct {
	table, format     string
	testAlert, strict bool
	timeout           time.Duration
}

func (a *application) doctorCommand() *cobra.Command {
	var flags doctorFlags
	command := &cobra.Command{
		Use:   "doctor --table NAME",
		Short: "Check a deployment, and name the fix for each fault",
		Long: `Check a deployment from its trail to its Slack channels, with the hub's
credentials and region. A fault gives exit status 1. What could not be checked
is listed as unchecked. Nothing is changed, or posted without --test-alert.`,
		Example: `  driftledger doctor --table driftledger

  # After the first deployment
  driftledger doctor --table driftledger --test-alert`,
		RunE: a.action(func(ctx context.Context, _ []string) error { return a.doctor(ctx, flags) }),
	}
	a.textFlag(command, &flags.table, "table", "the deployment's `NAME`, which its table has too", nil)
	must(command.MarkFlagRequired("table"))
	reportFormatFlag(command, &flags.format)
	command.Flags().BoolVar(&flags.testAlert, "test-alert", false, "post a test message in each channel and sink")
	command.Flags().BoolVar(&flags.strict, "strict", false, "exit with 1 on warnings and unchecked results too")
	command.Flags().DurationVar(&flags.timeout, "timeout", time.Minute, "give the checks this `DURATION`")
	return command
}

func (a *application) doctor(ctx context.Context, flags doctorFlags) (err error) {
	if strings.TrimSpace(flags.table) == "" {
		return errors.New("--table is empty")
	}
	hub, manifest, err := a.findDeployment(ctx, flags.table)
	if err != nil {
		return err
	}
	cloud, err := a.aws()
	if err != nil {
		return err
	}
	l, err := a.openLedger(ctx, storeFlags{table: flags.table})
	if err != nil {
		return err
	}

	cfg, configuration := doctor.Configuration(ctx, a.files(), hub)
	records := doctor.Records{Ledger: l, Hub: hub, Manifest: manifest, Config: cfg, Now: a.env.Now()}
	checks := []doctor.Check{
		configuration,
		doctor.Trail(cloudtrail.NewFromConfig(cloud)),
		doctor.Forwarders(eventbridge.NewFromConfig(cloud), hub, manifest),
		records.Coverage(),
		records.Sweep(),
		records.Gaps(),
		doctor.StateEvents(awsclient.S3(cloud), manifest.StateBuckets),
		records.States(a.loader()),
		records.Polling(),
		doctor.Mappings(lambda.NewFromConfig(cloud), hub, manifest),
		doctor.DeadLetters(sqs.NewFromConfig(cloud), hub, manifest),
		records.Alerts(),
		doctor.Slack{Hub: hub, Secrets: secretsmanager.NewFromConfig(cloud), APIURL: a.env.Getenv("SLACK_API_URL"), Config: cfg, TestAlert: flags.testAlert}.Check(),
	}
	if cfg != nil && len(cfg.Sinks) > 0 {
		checks = append(checks, records.Sinks(secretsmanager.NewFromConfig(cloud), flags.testAlert))
	}
	if manifest.Inspection {
		// A cold function first fetches the provider, which may take longer than the usual client waits.
		patient := func(o *lambda.Options) { o.HTTPClient = awshttp.NewBuildableClient() }
		checks = append(checks, records.Inspection(lambda.NewFromConfig(cloud, patient)))
	}
	report := doctor.Report(doctor.Run(ctx, flags.timeout, checks))
	if err := ctx.Err(); err != nil {
		return err
	}
	if flags.format == "text" {
		report.Print(a.out)
	} else if err := export.WriteJSON(a.out, report); err != nil {
		return err
	}
	switch {
	case report.Count(doctor.Fault) > 0:
		return fmt.Errorf("deployment %s needs the fixes listed", hub.Name)
	case flags.strict && report.Count(doctor.OK) < len(report):
		return errors.New("--strict allows no warnings, and nothing unchecked")
	}
	return nil
}
