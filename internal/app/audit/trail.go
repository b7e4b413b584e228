package audit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/app/scan"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/evidence/bundle"
	"github.com/driftledger/driftledger/internal/evidence/trailcheck"
	"github.com/driftledger/driftledger/internal/ingest"
)

// Comparison is the outcome of CompareTrail.
type Comparison struct {
	trailcheck.Report
	trailcheck.Coverage
}

// Whole reports whether the files are of the whole period, and hold every change of the bundle.
func (c Comparison) Whole() bool { return c.Covered == c.Days && c.Unseen == 0 }

// CompareTrail compares a bundle with CloudTrail's files at paths.
func CompareTrail(ctx context.Context, scanner scan.Scanner, b *bundle.Bundle, paths []string, now time.Time) (report Comparison, read scan.Reading, err error) {
	var found scan.Inputs
	for _, path := range paths {
		files, err := scanner.Files.Walk(ctx, path)
		if err != nil {
			return report, read, fmt.Errorf("--trail: %w", err)
		}
		found.Files = append(found.Files, files...)
	}
	check, err := b.TrailCheck(ctx)
	if err != nil {
		return report, read, err
	}
	unsettled := func(records []*cloudtrail.Record) ([]*cloudtrail.Record, error) {
		return slices.DeleteFunc(records, func(r *cloudtrail.Record) bool { return !check.Add(r) }), nil
	}
	read, err = scanner.ReadTwice(ctx, found, ingest.SkipReads, unsettled, func(again scan.Pass) error {
		if !check.NeedsMerging() {
			return nil
		}
		return again(func(records []*cloudtrail.Record) error {
			for _, r := range records {
				check.Merge(r)
			}
			return nil
		})
	})
	return Comparison{check.Report(), check.Coverage(read.Watches(), now)}, read, err
}

// Disagreement says why a comparison with the trail counts against the bundle, if it does.
func Disagreement(r trailcheck.Report) error {
	switch {
	case r.Omitted+r.Differing > 0:
		return fmt.Errorf("the bundle disagrees with CloudTrail: %d omitted, %d differing", r.Omitted, r.Differing)
	case r.Unseen > 0 && r.Matched+r.Partial == 0:
		return errors.New("the files hold none of the bundle's changes: give --trail those of its accounts and period")
	}
	return nil
}
