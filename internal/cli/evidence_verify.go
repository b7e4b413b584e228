package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/driftledger/driftledger/internal/app/audit"
	"github.com/driftledger/driftledger/internal/app/scan"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/evidence/bundle"
	"github.com/driftledger/driftledger/internal/evidence/seal"
	"github.com/driftledger/driftledger/internal/evidence/trailcheck"
	"github.com/driftledger/driftledger/internal/view"
)

type verifyOptions struct {
	key, earlier string
	trail        []string
}

func (a *application) evidenceVerifyCommand() *cobra.Command {
	var o verifyOptions
	command := &cobra.Command{
		Use:   "verify --key NAME.pub FILE.zip",
		Short: "Check a bundle, with no ledger and no network",
		Long: `Check that a bundle holds every sealed entry of its period, unaltered, and that
its changes, decisions, findings, exceptions, exclusions, gaps and tables are
exactly what those entries give. Get the public key by another route than the
bundle.

Whoever holds the private key could seal a different history. To rule that out,
give --earlier a bundle or a seal that you kept from before.

Seals cannot show that every change reached the ledger. With --trail, each
change of the period in CloudTrail's own files must be in the bundle, with the
same hash. An INPUT is a file, a folder or an s3:// prefix. Files that cover
only part of the period fail nothing: the status is 0, and the answer is
"Checked in part", not "Verified".

A bundle is limited to 10,000 files, 32 GiB unpacked and 8 MiB a line; its seals
to 64 MiB, its manifest to 4 MiB, and a day's answers of trace to 256 MiB.`,
		Example: `  driftledger evidence verify --key audit.pub --earlier 2026-Q3.zip 2026-Q4.zip`,
		Args:    oneArgument("bundle, FILE.zip"),
		RunE:    a.action(func(ctx context.Context, args []string) error { return a.verifyBundle(ctx, args[0], o) }),
	}
	command.Flags().StringVar(&o.key, "key", "", "trust the public key in `FILE`")
	command.Flags().StringVar(&o.earlier, "earlier", "", "check that history still holds the bundle or seal in `FILE`")
	command.Flags().StringArrayVar(&o.trail, "trail", nil, "also compare with CloudTrail's records in `INPUT`; repeatable")
	must(command.MarkFlagRequired("key"))
	return command
}

func (a *application) verifyBundle(ctx context.Context, name string, o verifyOptions) (err error) {
	key, err := a.trustedKey(ctx, o.key)
	if err != nil {
		return err
	}
	var earlier bundle.Head
	if o.earlier != "" {
		earlier, err = audit.ReadHead(o.earlier)
		if err != nil {
			return fmt.Errorf("read --earlier %s: %w", o.earlier, err)
		}
	}
	b, closeBundle, err := audit.Open(name)
	if err != nil {
		return err
	}
	defer finish(&err, closeBundle)
	proof, err := b.Verify(ctx, key)
	if err == nil && o.earlier != "" {
		err = proof.Extends(earlier)
	}
	var compared *audit.Comparison
	if err == nil && len(o.trail) > 0 {
		compared, err = a.compareTrail(ctx, b, o.trail)
	}
	if err != nil {
		return fmt.Errorf("%s does not verify: %w", name, err)
	}
	a.tellProof(name, b.Manifest.Period, proof, key, earlier, compared)
	return nil
}

// tellProof says what was proven, and what was not. earlier is zero, and compared nil, if none was given.
func (a *application) tellProof(name string, days bundle.Period, proof *bundle.Proof, key seal.PublicKey, earlier bundle.Head, compared *audit.Comparison) {
	say := func(format string, values ...any) {
		a.out.Print(text.Plain, "- ", "  ", fmt.Sprintf(format, values...))
	}
	last := proof.Seals[len(proof.Seals)-1]
	if compared == nil || compared.Whole() {
		a.out.Print(text.Green, "", "", fmt.Sprintf("Verified %s, for %s to %s (UTC).", name, days.Since, days.Until))
	} else {
		a.out.Print(text.Yellow, "", "", fmt.Sprintf("Checked %s in part, for %s to %s (UTC): its seals hold, but %s.", name, days.Since, days.Until, shortfall(*compared)))
	}
	say("Key %s vouches for an unbroken chain of %s, the last made at %s UTC.",
		key.ID(), text.Count(len(proof.Seals), "seal"), view.Minute(last.Time))
	say("Every entry that the chain covers in this period is here, %d in all: none was edited, added or omitted.", proof.Entries)
	say("changes.jsonl (%s and %s) and decisions.jsonl (%s) are exactly what those entries give.",
		text.Count(proof.Changes, "change"), text.Count(proof.Failed, "failed attempt"), text.Count(proof.Decisions, "decision"))
	if proof.Whole {
		say("So are findings.jsonl (%s), their evidence, the exceptions, exclusions, gaps, reclassified verdicts and CSV files.", text.Count(proof.Findings, "finding"))
		say("Each configuration that a verdict or decision used is here. The page is as it was signed at export.")
	} else {
		say("The findings, exceptions, configurations, CSV and page are as they were signed at export. They are not sealed.")
	}
	if earlier.Number > 0 {
		say("History up to the earlier seal %d has not been rewritten.", earlier.Number)
	}
	a.out.Line("Not proven:")
	if unknown := unknownTimes(proof.Contents); unknown != "" {
		say("What changed in %s.", unknown)
	}
	if unread := proof.UnreadStates; len(unread) > 0 {
		say("Which resources Terraform manages. At export, %s: see manifest.json.", view.UnreadStates(len(unread), unread))
	}
	if compared != nil {
		if uncovered := compared.Days - compared.Covered; uncovered > 0 {
			say("That every change reached the ledger on the %s that the files do not cover.", text.Count(uncovered, "day"))
		}
		if compared.Unseen > 0 {
			say("That CloudTrail has the %s that the files lack.", text.Count(compared.Unseen, "change"))
		}
		say("That the files given to --trail are genuine, and all that CloudTrail wrote.")
	} else {
		say("That every change in AWS reached the ledger and was sealed by then: --trail checks that.")
	}
	if earlier.Number == 0 {
		say("That the key's holder did not seal history anew: --earlier checks that.")
	}
}

// shortfall says what keeps a comparison from being whole.
func shortfall(c audit.Comparison) string {
	switch {
	case c.Covered < c.Past:
		return fmt.Sprintf("the files cover %d of its %s", c.Covered, text.Count(c.Past, "past day"))
	case c.Past < c.Days:
		return "the period has not ended"
	}
	return fmt.Sprintf("the files lack %d of its changes", c.Unseen)
}

// compareTrail compares a verified bundle with CloudTrail's files, and prints the outcome.
func (a *application) compareTrail(ctx context.Context, b *bundle.Bundle, paths []string) (*audit.Comparison, error) {
	r, read, err := audit.CompareTrail(ctx, a.scanner(), b, paths, a.env.Now())
	if err != nil {
		return nil, err
	}
	for _, line := range trailReport(r, read) {
		a.out.Line(line)
	}
	return &r, cmp.Or(audit.Disagreement(r.Report), read.Err())
}

func trailReport(r audit.Comparison, read scan.Reading) []string {
	lines := []string{fmt.Sprintf("Compared with %s of CloudTrail: %s with the same hash.", text.Count(read.Files, "file"), text.Count(r.Matched, "change"))}
	lines = append(lines, fmt.Sprintf("  The files cover %d of the period's %s, in each account and region", r.Covered, text.Count(r.Past, "past day")))
	named := r.Lacking[:min(len(r.Lacking), trailcheck.MaxProblems)]
	for _, l := range named {
		lines = append(lines, fmt.Sprintf("    %s lacks %s, first %s", view.Place(l.Place, nil), text.Count(l.Days, "day"), l.FirstDay))
	}
	if more := len(r.Lacking) - len(named); more > 0 {
		lines = append(lines, fmt.Sprintf("    and %d more", more))
	}
	for _, count := range []struct {
		n    int
		what string
	}{
		{r.Partial, "in both, but with too little of the record on one side to compare hashes"},
		{r.Reclassified, "not in the bundle, as a configuration in it classes the call as an operation"},
		{r.Unseen, "in the bundle but not in these files"},
		{r.Omitted, "omitted from the bundle"},
		{r.Differing, "in the bundle with another hash"},
	} {
		if count.n > 0 {
			lines = append(lines, "  "+text.Count(count.n, "change")+" "+count.what)
		}
	}
	for _, p := range r.Problems {
		what := "differs"
		if p.Omitted {
			what = "omitted"
		}
		lines = append(lines, fmt.Sprintf("    %s  %s  event %.100q", what, p.Time.Format(time.RFC3339), p.EventID))
	}
	if more := r.Omitted + r.Differing - len(r.Problems); more > 0 {
		lines = append(lines, fmt.Sprintf("    and %d more", more))
	}
	return lines
}
