package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/adapter/wholefile"
	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/app/reporting"
)

type reportFormat string

const (
	reportHTML reportFormat = "html"
	reportJSON reportFormat = "json"
)

func (a *application) reportCommand() *cobra.Command {
	var store storeFlags
	var out string
	format := reportHTML
	command := &cobra.Command{
		Use:   "report",
		Short: "Write one HTML page that says whether control is improving",
		Long: `Write one HTML file that needs no network: whether control is improving and what
decided that, gaps in the records, what to do next, trends over 8 weeks, signs
that drift is out of hand, coverage by account and region, owners, findings with
their timelines, the unmanaged backlog, and modules. --format json gives the
answer, the gaps and the weekly figures.

Coverage comes from the snapshots that the coverage command keeps. The file
names resources and people, so only you may read it until you share it.`,
		Example: `  # Write the report, then open it in a browser
  driftledger report --out report.html

  # Only the answer
  driftledger report --format json --out - | jq -r .answer`,
		RunE: a.action(func(ctx context.Context, _ []string) error { return a.report(ctx, store, format, out) }),
	}
	a.storeFlags(command, &store)
	command.Flags().StringVar(&out, "out", "", "write to `FILE`, or - for standard output (default report.html or report.json)")
	choiceFlag(command, &format, "format", "write `FORMAT`", reportHTML, reportJSON)
	must(command.MarkFlagFilename("out", "html", "json"))
	return command
}

func (a *application) report(ctx context.Context, store storeFlags, format reportFormat, out string) (err error) {
	out = cmp.Or(out, "report."+string(format))
	extensions := map[reportFormat][]string{reportHTML: {".html", ".htm"}, reportJSON: {".json"}}
	if err := checkReplaceable(out, extensions[format]...); err != nil {
		return err
	}
	cfg, l, err := a.configured(ctx, store)
	if err != nil {
		return err
	}
	service := app.Service{Ledger: l, Config: cfg, Now: a.env.Now}
	var page []byte
	if format == reportJSON {
		page, err = reporting.JSON(ctx, service)
	} else {
		page, err = reporting.Page(ctx, service, a.loader())
	}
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
