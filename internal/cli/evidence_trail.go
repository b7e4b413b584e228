package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/driftledger/driftledger/internal/app/audit"
	"github.com/driftledger/driftledger/internal/app/scan"
	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/evidence/bundle"
	"github.com/driftledger/driftledger/internal/evidence/trailcheck"
)

// compareTrail compares a verified bundle with CloudTrail's files, and prints the outcome.
func (a *application) compareTrail(ctx context.Context, b *bundle.Bundle, paths []string) error {
	r, read, err := audit.CompareTrail(ctx, a.scanner(), b, paths)
	if err != nil {
		return err
	}
	for _, line := range trailReport(r, read) {
		a.out.Line(line)
	}
	return cmp.Or(audit.Disagreement(r), read.Err())
}

func trailReport(r trailcheck.Report, read scan.Reading) []string {
	lines := []string{fmt.Sprintf("Compared with %s of CloudTrail: %s with the same hash.", text.Count(read.Files, "file"), text.Count(r.Matched, "change"))}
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
