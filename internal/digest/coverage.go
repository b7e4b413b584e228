package digest

import (
	"context"
	"fmt"
	"slices"

	"github.com/driftledger/driftledger/internal/base/text"
	"github.com/driftledger/driftledger/internal/coverage"
)

// Coverage is the last measurement of a week.
type Coverage struct {
	Source  string `json:"source"`
	Partial bool   `json:"partial,omitzero"` // the inventory was known to be incomplete
	// Resources counts the live resources that a state holds.
	Resources int      `json:"declared_resources"`
	Declared  *float64 `json:"coverage"`
	Effective *float64 `json:"effective_coverage"`
}

// readCoverage gives each scope its part of each week's last snapshot.
func (c *census) readCoverage(ctx context.Context) error {
	snapshots, err := coverage.Snapshots(ctx, c.ledger, c.bounds[0])
	if err != nil {
		return err
	}
	var last [Weeks]coverage.Snapshot
	for _, snapshot := range snapshots {
		if i, ok := c.weekOf(snapshot.Time); ok {
			last[i] = snapshot
		}
	}
	for i, snapshot := range last {
		for owner, s := range c.scopes {
			f := snapshot.ByOwner[owner]
			if owner == "" {
				f = snapshot.Total
			}
			if f.Coverage != nil {
				s.weeks[i].Coverage = &Coverage{
					Source: snapshot.Source, Partial: snapshot.Partial != "", Resources: f.Managed, Declared: f.Coverage, Effective: f.Effective,
				}
			}
		}
	}
	return nil
}

// coverageSections is empty if no week was measured.
func (d *Digest) coverageSections() []section {
	if !slices.ContainsFunc(d.Trend, func(f Figures) bool { return f.Coverage != nil }) {
		return nil
	}
	series := func(label string, format func(float64) string, of func(*Coverage) *float64) row {
		return d.series(label, format, func(f *Figures) *float64 {
			if f.Coverage == nil {
				return nil
			}
			return of(f.Coverage)
		})
	}
	s := section{"Coverage", []row{
		series("Declared resources", number, func(c *Coverage) *float64 { return new(float64(c.Resources)) }),
		series("Declared coverage", text.Percent, func(c *Coverage) *float64 { return c.Declared }),
		series("Effective coverage", text.Percent, func(c *Coverage) *float64 { return c.Effective }),
	}}
	if d.Coverage != nil && d.Coverage.Partial {
		s.title += " (from an incomplete inventory)"
	}
	return []section{s}
}

// controlNote says so if more is declared than in the last week that compares with this one, and no
// larger a share is under control. Another source, or part of an inventory, sees other resources.
func (d *Digest) controlNote() string {
	now := d.Coverage
	whole := func(c *Coverage) bool { return c != nil && !c.Partial && c.Effective != nil }
	if !whole(now) || *now.Effective == 1 {
		return ""
	}
	for _, f := range slices.Backward(d.Trend[:Weeks-1]) {
		then := f.Coverage
		if !whole(then) || then.Source != now.Source {
			continue
		}
		if now.Resources <= then.Resources || *now.Effective > *then.Effective {
			return ""
		}
		return fmt.Sprintf("Declared resources grew from %s to %s since %s, but control did not: effective coverage was %s and is %s.",
			number(float64(then.Resources)), number(float64(now.Resources)), f.Week.short(), text.Percent(*then.Effective), text.Percent(*now.Effective))
	}
	return ""
}
