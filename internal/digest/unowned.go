package digest

import (
	"context"
	"slices"

	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/ledger"
)

// Unowned reports whether a finding has no clear owner: it fell to the default owner, or has none.
// It reads the finding's latest change only if the default owner might have it by a tag.
func Unowned(ctx context.Context, l *ledger.Ledger, cfg *config.Config, states []judge.State, f *finding.Finding) (bool, error) {
	r := f.Resource
	_, basis := cfg.OwnerOf(nil, r.Account)
	fallback, _ := cfg.Owner(cfg.DefaultOwner)
	switch {
	case r.Owner == "":
		return true, nil
	case r.Owner != cfg.DefaultOwner || basis.Clear():
		return false, nil
	case slices.ContainsFunc(states, func(s judge.State) bool { return s.Name == r.State && s.Owner != "" }):
		return false, nil
	case len(fallback.Tags) == 0:
		return true, nil
	}
	changes, err := l.LatestChanges(ctx, f.ID, 1)
	if err != nil || len(changes) == 0 {
		return true, err
	}
	return !slices.ContainsFunc(changes[0].Resources, func(t judge.Touched) bool { return t.ID == r.ID && t.OwnedBy.Clear() }), nil
}
