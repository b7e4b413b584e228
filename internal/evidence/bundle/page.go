package bundle

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/evidence/bundle/overview"
	"github.com/driftledger/driftledger/internal/export"
	"github.com/driftledger/driftledger/internal/finding"
)

// addPage comes after the tables, as it gives the same outcomes as they do.
func (x *exporter) addPage(ctx context.Context) error {
	f := &x.facts
	f.FirstDay, f.LastDay, f.Exported, f.Config = x.Period.Since, x.Period.Until, x.Now, x.Config
	f.Seals, f.Head, f.KeyID = len(x.seals), headOf(x.seals).Hash, x.Signer.Public().ID()
	if err := x.tellFindings(ctx); err != nil {
		return err
	}
	if err := x.tellEstate(ctx); err != nil {
		return err
	}
	figures, err := overview.Of(*f)
	if err != nil {
		return err
	}
	return x.out.add(pageFile, func(w io.Writer) error { return x.Page(w, figures) })
}

func (x *exporter) tellFindings(ctx context.Context) error {
	err := each(ctx, x.tables, decisionsFile, func(d *finding.Decision) error {
		x.facts.AddDecision(d)
		return nil
	})
	if err != nil {
		return err
	}
	return x.tables.outcomes(ctx, func(f *finding.Finding, o export.Outcome) error {
		x.facts.AddFinding(f, o)
		return nil
	})
}

// tellEstate gives the page the period's figures of coverage and modules.
func (x *exporter) tellEstate(ctx context.Context) error {
	from, to, err := x.Period.Times()
	if err != nil {
		return err
	}
	snapshots, err := x.source.Coverage(ctx, from)
	if err != nil {
		return err
	}
	x.facts.Coverage = slices.DeleteFunc(snapshots, func(s coverage.Snapshot) bool { return !s.Time.Before(to) })
	if x.Modules == nil {
		return nil
	}
	review, err := x.Modules(ctx)
	if err != nil {
		return err
	}
	for _, at := range []time.Time{from, x.tables.end.Add(-time.Second)} {
		if counts := review.At(at); counts.Total() > 0 {
			x.facts.Modules = append(x.facts.Modules, overview.Modules{At: at, Counts: counts})
		}
	}
	return nil
}
