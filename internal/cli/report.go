package cli

import (
	"bytes"
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/modules"
	"github.com/driftledger/driftledger/internal/terraform/code"
	"github.com/driftledger/driftledger/internal/view/report"
)

func (a *app) reportCommand() *cobra.Command {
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
		Args:              onlyFlags,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              a.action(func(ctx context.Context, _ []string) error { return a.report(ctx, store, out) }),
	}
	a.storeFlags(command, &store)
	command.Flags().StringVar(&out, "out", "report.html", "write the page to `FILE`, or - for standard output")
	must(command.MarkFlagFilename("out", "html"))
	return command
}

func (a *app) report(ctx context.Context, store storeFlags, out string) (err error) {
	if err := checkReplaceable(out, ".html", ".htm"); err != nil {
		return err
	}
	in := report.Input{Now: a.env.Now()}
	if in.Config, err = a.config(ctx); err != nil {
		return err
	}
	book, closeLedger, err := a.openLedger(ctx, store)
	if err != nil {
		return err
	}
	defer finish(&err, closeLedger)
	in.Ledger = book
	if in.Modules, err = modules.Review(ctx, book, in.Config, a.codeForReport(ctx), in.Now); err != nil {
		return err
	}
	if out == "-" {
		return report.Write(ctx, a.env.Stdout, in)
	}
	var page bytes.Buffer // so that a failure leaves the last report in place
	if err := report.Write(ctx, &page, in); err != nil {
		return err
	}
	if err := os.WriteFile(out, page.Bytes(), 0o600); err != nil {
		return fmt.Errorf("write the report: %w", err)
	}
	a.log.note("wrote the report to " + out)
	return nil
}

// codeForReport finds the configured states' code. The ledger alone makes a report, so states
// that are out of reach cost only the modules' sources.
func (a *app) codeForReport(ctx context.Context) func(state string) *code.Code {
	found, err := a.findInputs(ctx, nil, nil)
	if err != nil {
		a.log.note("the report leaves out where modules come from: " + err.Error())
		return func(string) *code.Code { return nil }
	}
	return modules.CodeOf(ctx, a.loader(), found.states)
}
