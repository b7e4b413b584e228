package ledger

import (
	"context"
	"slices"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/store"
)

// DriftedSettings gives the settings that keep a finding open. A closed finding has none.
func (l *Ledger) DriftedSettings(ctx context.Context, id string) ([]finding.Setting, error) {
	e, err := l.episode(ctx, id)
	if err != nil || e.End != "" {
		return nil, err
	}
	h, err := store.Read[head](ctx, l.Store, headKey(e.Subject))
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(h.Value.Timeline.Settings.List, func(s finding.Setting) bool { return s.Standing != finding.Drifted }), nil
}
