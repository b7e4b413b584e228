package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/adapter/wholefile"
	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/app/reporting"
)

func (a *application) reportCommand() *cobra.Command {
	var store storeFlags
	var out string
	command := &cobra.Command{
		Use:   "report",
		Short: "Write one HTML page that says whether control is improving",
		Long: `Write one HTML file that needs no network: whether control is improving, what
to do next, trends over 8 weeks, coverage by account and region, owners,
findings with their timelines, the unmanaged backlog, and modules.

Coverage comes from the snapshots that the coverage command keeps. The file
names resources and people, so only you may read it until you share it.`,
		Example: `  # Write the report, then open it in a browser
  driftledger report --out report.html`,
		RunE: a.action(func(ctx context.Context, _ []string) error { return a.report(ctx, store, out) }),
	}
	a.storeFlags(command, &store)
	command.Flags().StringVar(&out, "out", "report.html", "write the page to `FILE`, or - for standard output")
	must(command.MarkFlagFilename("out", "html"))
	return command
}

func (a *application) report(ctx context.Context, store storeFlags, out string) (err error) {
	if err := checkReplaceable(out, ".html", ".htm"); err != nil {
		return err
	}
	cfg, l, err := a.configured(ctx, store)
	if err != nil {
		return err
	}
	page, err := reporting.Page(ctx, app.Service{Ledger: l, Config: cfg, Now: a.env.Now}, a.loader())
	if err != nil {
		return err
	}
	if out == "-" {
		_, err := a.env.Stdout.Write(page)
		return err
	}
	if err := wholefile.Replace(out, 0o600, wholefile.Bytes(page)); err != nil {
		return fmt.Errorf("write the report: %w", err)
	}
	a.log.note("wrote the report to " + out)
	return nil
}
