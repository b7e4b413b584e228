package digest

import (
	"context"
	"time"

	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/coverage"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/ledger"
)

// Overview is the report's answer and figures.
type Overview struct {
	Time time.Time `json:"time"`
	Assessment
	// Gaps run from the start of the trend up to now.
	Gaps []gap.Gap `json:"gaps"`
	// UnreadStates and UnreadStateCount are as in a Digest.
	UnreadStates     []string `json:"unread_states,omitempty"`
	UnreadStateCount int      `json:"unread_state_count,omitzero"`
	// LastChange is set if the trend ends before the current week.
	LastChange time.Time `json:"last_change,omitzero"`
	Trend      []Figures `json:"trend"`

	// Digests are of the trend's last week. Snapshots run from its first up to now.
	Digests   Set                 `json:"-"`
	Snapshots []coverage.Snapshot `json:"-"`
}

// ToDate works out the weeks up to this one, or up to that of the ledger's last change if it is earlier.
func ToDate(ctx context.Context, l *ledger.Ledger, cfg *config.Config, now time.Time) (*Overview, error) {
	o, zone := &Overview{Time: now.UTC()}, cfg.Zone()
	week := WeekOf(now, zone)
	latest, err := l.LastChange(ctx)
	if err != nil {
		return nil, err
	}
	if !latest.IsZero() && latest.Before(week.Start(zone)) {
		o.LastChange, week = latest, WeekOf(latest, zone)
	}
	o.Digests, err = Compute(ctx, l, cfg, week, now)
	if err != nil {
		return nil, err
	}
	start := week.Add(1 - Weeks).Start(zone)
	o.Snapshots, err = coverage.Snapshots(ctx, l, start)
	if err != nil {
		return nil, err
	}
	o.Gaps, err = gap.Find(ctx, l, cfg, start, now)
	if err != nil {
		return nil, err
	}
	whole := o.Digests[""]
	o.Trend, o.UnreadStates, o.UnreadStateCount = whole.Trend, whole.UnreadStates, whole.UnreadStateCount
	o.Assessment = grounds{weeks: o.Trend, snapshots: o.Snapshots, gaps: o.Gaps, zone: zone, now: now}.assess()
	return o, nil
}
