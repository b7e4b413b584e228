package digest

import (
	"context"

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
	Unmanaged int      `json:"unmanaged_resources"`
	// Unlisted counts the accounts that a state has and the inventory lacks.
	Unlisted int `json:"unlisted_accounts,omitzero"`
}

// readCoverage gives each scope its part of each week's last snapshot.
func (c *computation) readCoverage(ctx context.Context) error {
	snapshots, err := coverage.Snapshots(ctx, c.ledger, c.bounds[0])
	if err != nil {
		return err
	}
	var last [Weeks]coverage.Snapshot
	for _, snapshot := range snapshots {
		if i, ok := c.weekOf(snapshot.Time); ok {
			last[i] = snapshot
			c.snapshots = append(c.snapshots, snapshot)
		}
	}
	for i, snapshot := range last {
		for owner, s := range c.scopes {
			if f := snapshot.Of(owner); f.Coverage != nil {
				s.weeks[i].Coverage = &Coverage{
					Source: snapshot.Source, Partial: snapshot.Partial != "", Resources: f.Managed, Declared: f.Coverage, Effective: f.Effective,
					Unmanaged: f.Unmanaged, Unlisted: len(snapshot.Unlisted),
				}
			}
		}
	}
	return nil
}
