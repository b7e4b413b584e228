package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/app/audit"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/evidence/bundle"
	"github.com/driftledger/driftledger/internal/export"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/modules"
	"github.com/driftledger/driftledger/internal/view"
	"github.com/driftledger/driftledger/internal/view/terminal"
)

type bundleOptions struct {
	store        storeFlags
	since, until day
	key, out     string
	noSeal       bool
}

func (a *application) evidenceExportCommand() *cobra.Command {
	var o bundleOptions
	command := &cobra.Command{
		Use:   "export --period DATE --key KEY --out FILE.zip",
		Short: "Write an auditor's bundle for a period",
		Long: `Write a zip that holds a period's changes, decisions, findings and exceptions,
the configurations behind its verdicts, the seals that prove it complete, CSVs,
and a page to read first (index.html). Run trace first, so that a pipeline's
changes have their pull requests and approvers.

Whatever is new is sealed first, but not with --no-seal, nor in a table with a
kms: key, which the deployment seals hourly. The export then only reads.

If the ledger disagrees with its seals, or lacks a configuration, nothing
is written. Findings are those that were open at any time in the period, as they
stand now and as they stood at its end. The configuration gives the deadlines
and the accounts' names. A bundle holds whole days, so a time stands for its
UTC day.

` + dateHelp,
		Example: `  driftledger evidence export --since 2026-10-01 --until 2026-12-31 \
    --key audit.key --out 2026-Q4.zip

  # The same
  driftledger evidence export --period 2026-Q4 --key audit.key --out 2026-Q4.zip`,
		RunE: a.action(func(ctx context.Context, _ []string) error { return a.exportBundle(ctx, o) }),
	}
	a.storeFlags(command, &o.store)
	a.dayFlag(command, &o.since, "since", "begin with the day `DATE`")
	a.dayFlag(command, &o.until, "until", "end with the day `DATE`")
	command.Flags().StringVar(&o.key, "key", "", "sign with `KEY`: a private key's file, or kms:KEY-ID")
	command.Flags().StringVar(&o.out, "out", "", "write the bundle to `FILE`, replacing a zip of that name")
	command.Flags().BoolVar(&o.noSeal, "no-seal", false, "write nothing to the ledger, and export only what is already sealed")
	periodFlag(command, bothEnds{&o.since, &o.until})
	command.MarkFlagsOneRequired("period", "since")
	command.MarkFlagsRequiredTogether("since", "until")
	must(command.MarkFlagRequired("key"))
	must(command.MarkFlagRequired("out"))
	return command
}

func (a *application) exportBundle(ctx context.Context, o bundleOptions) (err error) {
	if _, _, err := period(o.since, o.until); err != nil {
		return err
	}
	days := bundle.Period{Since: o.since.first().Format(time.DateOnly), Until: o.until.last().Format(time.DateOnly)}
	if err := checkReplaceable(o.out, ".zip"); err != nil {
		return err
	}
	signer, err := a.signer(ctx, o.key)
	if err != nil {
		return err
	}
	cfg, err := a.config(ctx)
	if err != nil {
		return err
	}
	l, err := a.openLedger(ctx, o.store)
	if err != nil {
		return err
	}
	// A deployment's table has a job that seals it, and an exporter who may neither write to it nor read states and code.
	deployed := o.store.table != "" && strings.HasPrefix(o.key, "kms:")
	review := func(ctx context.Context) (*modules.Report, error) {
		loader := a.loader()
		var sources []tenure.Source
		if !deployed {
			sources = loader.Reachable(ctx, cfg)
		}
		return modules.Review(ctx, l, cfg, loader.CodeOf(ctx, sources), a.env.Now())
	}
	sealFirst := !o.noSeal && !deployed
	if sealFirst {
		if err := audit.SealAll(ctx, l, signer); err != nil {
			return err
		}
	}
	held, err := audit.Export(ctx, l, o.out, bundle.Options{Period: days, Signer: signer, Config: cfg, Modules: review}, a.env.Now)
	if err != nil {
		return err
	}
	a.out.Print(text.Plain, "", "", fmt.Sprintf("Wrote %s: %s from %s to %s.", o.out, contentsInWords(held), days.Since, days.Until))
	if unknown := unknownTimes(held); unknown != "" {
		a.log.warn("the bundle cannot show what changed in " + unknown)
	}
	if unread := held.UnreadStates; len(unread) > 0 {
		a.log.warn(view.UnreadStates(len(unread), unread) + "; the bundle says so, and `driftledger states` says why")
	}
	if !sealFirst {
		a.log.note("nothing was sealed, so the bundle lacks whatever was recorded after the last seal")
	}
	if o.until.last().Add(wholeDay).After(a.env.Now()) {
		a.log.note("the period is not over, so a later bundle for it may hold more")
	}
	return nil
}

func contentsInWords(c bundle.Contents) string {
	return fmt.Sprintf("%s, %s and %s", text.Count(c.Changes, "change"), text.Count(c.Failed, "failed attempt"), text.Count(c.Decisions, "decision"))
}

// unknownTimes names the times of which a bundle has no records, or gives "".
func unknownTimes(c bundle.Contents) string {
	switch {
	case c.Unread:
		return "this period: none of its records were read"
	case c.Gaps > 0:
		return text.Count(c.Gaps, "gap") + ", whose records were not read or not logged: see gaps.jsonl"
	}
	return ""
}

type sampleOptions struct {
	draw   bundle.Draw
	format terminal.Format
	filterFlags
}

func (a *application) evidenceSampleCommand() *cobra.Command {
	var o sampleOptions
	command := &cobra.Command{
		Use:   "sample --seed N FILE.zip",
		Short: "Draw a sample of a bundle's changes that anyone can draw again",
		Long: `Draw a sample of a bundle's out-of-band changes: those with the smallest SHA-256
of the text SEED:EVENT_ID, smallest first. To redo one by hand:

    printf '%s:%s' SEED EVENT_ID | sha256sum

The auditor should choose the seed after receiving the bundle, and verify the
bundle first: drawing a sample checks no signature. With --all, a pipeline's
change shows its commit, pull request and approvers, if it had been traced.

Failed attempts are never drawn. Filters narrow what is drawn from, and accounts
go by the names in the bundle.

` + filterHelp,
		Example: `  driftledger evidence sample --size 25 --seed 4711 --format csv 2026-Q4.zip

  # Ten of the pipeline's changes to production
  driftledger evidence sample --size 10 --seed 4711 --account prod \
    --origin pipeline 2026-Q4.zip`,
		Args: oneArgument("bundle, FILE.zip"),
		RunE: a.action(func(ctx context.Context, args []string) error { return a.sampleBundle(ctx, args[0], o) }),
	}
	command.Flags().IntVar(&o.draw.Size, "size", 25, "draw `N` changes")
	command.Flags().Uint64Var(&o.draw.Seed, "seed", 0, "draw by the whole number `N`")
	command.Flags().BoolVar(&o.draw.All, "all", false, "draw from every change, not only those out of band")
	formatFlag(command, &o.format)
	a.filterFlags(command, &o.filterFlags)
	must(command.MarkFlagRequired("seed"))
	return command
}

func (a *application) sampleBundle(ctx context.Context, name string, o sampleOptions) (err error) {
	b, closeBundle, err := audit.Open(name)
	if err != nil {
		return err
	}
	defer finish(&err, closeBundle)
	cfg, err := b.Configuration()
	if err != nil {
		return fmt.Errorf("sample %s: %w", name, err)
	}
	draw := o.draw
	draw.All = draw.All || slices.ContainsFunc(o.origins, func(from origin.Origin) bool { return !from.OutOfBand() })
	draw.Filters, err = o.read(cfg)
	if err != nil {
		return err
	}
	sample, population, err := b.Sample(ctx, draw)
	if err != nil {
		return fmt.Errorf("sample %s: %w", name, err)
	}
	listing := terminal.Verdicts(cfg)
	listing.Records = func(c *judge.Change) [][]string { return [][]string{export.ChangeRecord(c)} }
	_, err = listing.WriteAll(a.out, o.format, sample)
	noun := "out-of-band change"
	if draw.All {
		noun = "change"
	}
	if !takeAll(draw.Filters) {
		noun = "matching " + noun
	}
	a.log.note(fmt.Sprintf("drew %d of %s with seed %d", len(sample), text.Count(population, noun), draw.Seed))
	return err
}
