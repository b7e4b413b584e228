package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/events"
	"github.com/driftledger/driftledger/events/reviews"
	"github.com/driftledger/driftledger/internal/app"
	"github.com/driftledger/driftledger/internal/app/scan"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/base/text/table"
	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/change/forecast"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/lookup"
	"github.com/driftledger/driftledger/internal/notify"
	"github.com/driftledger/driftledger/internal/view/terminal"
)

func (a *application) demoCommand() *cobra.Command {
	var out string
	command := &cobra.Command{
		Use:   "demo",
		Short: "Scan a sample estate, and follow its findings from alert to report",
		Long: `Scan a small, made-up estate with the same code as scan, and show the findings,
the alert that an owner would get, two repairs closing their findings, and the
top of the week's digest. Follow a hotfix through the gate and its patch to its
close. Then write the report, with eight earlier weeks of made-up history.
It needs no AWS account, Slack token or network. Unless --out is given, it
leaves behind only the report, in the temporary folder.`,
		Example: `  driftledger demo

  # Keep the estate and its ledger, and try other commands on them
  driftledger demo --out estate
  cd estate && driftledger explain trail.json
  driftledger coverage --inventory inventory.json`,
		RunE: a.action(func(ctx context.Context, _ []string) error { return a.demo(ctx, out) }),
	}
	command.Flags().StringVar(&out, "out", "", "keep the files in `DIR`, which must be new or empty")
	must(command.MarkFlagDirname("out"))
	return command
}

func (a *application) demo(ctx context.Context, out string) (err error) {
	if a.configFile != "" {
		return errors.New("demo has its own configuration; to edit it, run `driftledger demo --out DIR`")
	}
	dir := out
	if out == "" {
		dir, err = os.MkdirTemp("", "driftledger-demo-*")
		if err != nil {
			return fmt.Errorf("make a temporary folder (TMPDIR says where): %w", err)
		}
		defer finish(&err, func() error { return os.RemoveAll(dir) })
	} else if entries, err := os.ReadDir(out); err == nil && len(entries) > 0 {
		return fmt.Errorf("%s is not empty; give --out a new folder", out)
	}
	if err := writeEstate(dir); err != nil {
		return err
	}
	a.configFile = filepath.Join(dir, events.ConfigFile)
	cfg, found, err := a.inputs(ctx, nil, []string{filepath.Join(dir, events.TrailFile)})
	if err != nil {
		return err
	}
	l, err := a.openOrCreateLedger(ctx, storeFlags{db: filepath.Join(dir, defaultDB)})
	if err != nil {
		return err
	}
	result, err := a.scanSample(ctx, app.Service{Ledger: l, Config: cfg, Now: a.env.Now}, found)
	if err != nil {
		return err
	}

	a.out.Print(text.Bold, "", "", headline(result))
	a.out.Line("")
	if _, err := briefFindings().Write(a.out, terminal.Table, l.Findings(ctx, ledger.FindingFilter{})); err != nil {
		return err
	}
	texts, err := notify.Preview(ctx, l, cfg)
	if err != nil {
		return err
	}
	if len(texts) > 0 {
		a.showAlert("The first alert, as "+texts[0].Channel+" would get it:", texts[0].Lines)
	}
	if err := a.showTraced(ctx, l, cfg, texts); err != nil {
		return err
	}
	if err := a.showRepairs(ctx, l, filepath.Join(dir, events.RepairsFile)); err != nil {
		return err
	}
	if err := a.showWeek(ctx, l, cfg); err != nil {
		return err
	}
	if err := a.showHotfix(ctx); err != nil {
		return err
	}
	if err := a.showReport(ctx, dir, out != ""); err != nil {
		return err
	}
	if out == "" {
		a.suggest("driftledger", "demo", "--out", "estate")
	} else {
		a.out.Line("\nNext: " + a.out.Paint(text.Bold, shellLine("cd", out)+" && driftledger explain "+events.TrailFile))
	}
	return nil
}

// scanSample scans a trail of the sample estate, and traces its runs on the estate's made-up GitHub.
func (a *application) scanSample(ctx context.Context, service app.Service, found scan.Inputs) (scan.Result, error) {
	result, err := a.scanner().Scan(ctx, service, found)
	if err := errors.Join(err, result.Read.Err()); err != nil {
		return result, err
	}
	return result, reviews.Estate().Trace(ctx, service.Ledger, service.Config, service.Now, time.Time{})
}

// showTraced shows the alert and the story of a resource that the pipeline changed before a person did.
func (a *application) showTraced(ctx context.Context, l *ledger.Ledger, cfg *config.Config, alerts []notify.Text) error {
	const address = "aws_lambda_function.checkout"
	for _, alert := range alerts {
		if strings.HasPrefix(alert.Lines[0], address) {
			a.showAlert("The last names the pull request that set the value:", alert.Lines)
		}
	}
	resources, err := lookup.Resources(ctx, l, address, nil)
	if err != nil {
		return err
	}
	blame, err := blameOptions{}.choose(address, resources)
	if err != nil {
		return err
	}
	if err := lookup.Complete(ctx, l, blame); err != nil {
		return err
	}
	a.out.Line("")
	a.out.Print(text.Bold, "", "", "driftledger blame "+address+" tells its story:")
	a.out.Line("")
	return terminal.WriteBlame(a.out, cfg, blame)
}

// writeEstate moves the sample's files into a folder only once all of them are written.
func writeEstate(dir string) (err error) {
	partial := filepath.Join(dir, ".partial")
	defer finish(&err, func() error { return os.RemoveAll(partial) })
	if err := events.WriteEstate(partial); err != nil {
		return err
	}
	entries, err := os.ReadDir(partial)
	for _, entry := range entries {
		err = errors.Join(err, os.Rename(filepath.Join(partial, entry.Name()), filepath.Join(dir, entry.Name())))
	}
	return err
}

// briefFindings leaves out the next steps, of which the alert shows one.
func briefFindings() terminal.View[*finding.Finding] {
	view := terminal.Findings()
	row := view.Row
	view.Row = func(f *finding.Finding) table.Row {
		brief := *f
		brief.Step = forecast.Step{}
		return row(&brief)
	}
	return view
}

func headline(s scan.Result) string {
	bypassed := 0
	for _, o := range origins() {
		if o.OutOfBand() {
			bypassed += s.Tally.Origins[o]
		}
	}
	return fmt.Sprintf("A sample morning in AWS: %s, %s, %d outside the pipeline.",
		text.Count(s.Records(), "record"), text.Count(s.Tally.Effects[effect.Change], "change"), bypassed)
}

func (a *application) showAlert(story string, lines []string) {
	a.out.Line("")
	a.out.Print(text.Bold, "", "", story)
	a.out.Line("")
	style := text.Bold // the first line is the notification
	for _, line := range lines {
		if line != "" {
			a.out.Print(style, "  │ ", "  │ ", line)
		}
		style = text.Plain
	}
}
