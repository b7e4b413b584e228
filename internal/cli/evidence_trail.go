package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/evidence/bundle"
	"github.com/driftledger/driftledger/internal/evidence/trailcheck"
	"github.com/driftledger/driftledger/internal/ingest"
)

// compareTrail compares a verified bundle with CloudTrail's files, and prints the outcome.
func (a *app) compareTrail(ctx context.Context, b *bundle.Bundle, paths []string) error {
	var found inputs
	for _, path := range paths {
		files, err := a.files().Walk(ctx, path)
		if err != nil {
			return fmt.Errorf("--trail: %w", err)
		}
		found.files = append(found.files, files...)
	}
	check, err := b.TrailCheck(ctx)
	if err != nil {
		return err
	}
	read, err := a.readTrail(ctx, found, check)
	if err != nil {
		return err
	}
	r := check.Report()
	for _, line := range trailReport(r, read) {
		a.out.Line(line)
	}
	switch {
	case r.Omitted+r.Differing > 0:
		return fmt.Errorf("the bundle disagrees with CloudTrail: %d omitted, %d differing", r.Omitted, r.Differing)
	case r.Unseen > 0 && r.Matched+r.Partial == 0:
		return errors.New("the files hold none of the bundle's changes: give --trail those of its accounts and period")
	}
	return read.err()
}

func (a *app) readTrail(ctx context.Context, found inputs, check *trailcheck.Check) (_ reading, err error) {
	unsettled, err := newSpool()
	if err != nil {
		return reading{}, err
	}
	defer func() { err = errors.Join(err, unsettled.close()) }()
	read, err := a.readRecords(ctx, found, ingest.SkipReads, func(records []*cloudtrail.Record) error {
		return unsettled.add(slices.DeleteFunc(records, func(r *cloudtrail.Record) bool { return !check.Add(r) }))
	})
	if err != nil || !check.NeedsMerging() {
		return read, err
	}
	for records, err := range unsettled.batches() {
		if err := errors.Join(err, ctx.Err()); err != nil {
			return read, err
		}
		for _, r := range records {
			check.Merge(r)
		}
	}
	return read, nil
}

func trailReport(r trailcheck.Report, read reading) []string {
	lines := []string{fmt.Sprintf("Compared with %s of CloudTrail: %s with the same hash.", text.Count(read.files, "file"), text.Count(r.Matched, "change"))}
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
