package ledger

import (
	"context"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/change/ownership"
	"github.com/driftledger/driftledger/internal/change/tenure"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/store"
)

// Unreconciled gives a finding with its resource's settings, and the claims that bear on them. It writes nothing.
func (l *Ledger) Unreconciled(ctx context.Context, id string) (finding.Unreconciled, error) {
	e, err := l.episode(ctx, id)
	if err != nil {
		return finding.Unreconciled{}, err
	}
	if err := l.complete(ctx, e); err != nil {
		return finding.Unreconciled{}, err
	}
	h, err := store.Read[head](ctx, l.Store, headKey(e.Subject))
	if err != nil {
		return finding.Unreconciled{}, err
	}
	h.Value.upgrade()
	u := finding.Unreconciled{Finding: e.Finding, Settings: h.Value.Timeline.Settings}
	u.Tenures, err = l.readFamilies(ctx, h.Value.Timeline)
	if err != nil {
		return u, err
	}
	u.Entries, err = l.latestAlerted(ctx, e, maxEventIDs)
	return u, err
}

// AsIfReopened is Unreconciled for a resource's finding that was closed by hand, if that close can be taken back.
// The settings that it covered are drifted again.
func (l *Ledger) AsIfReopened(ctx context.Context, subject finding.Subject) (u finding.Unreconciled, found bool, err error) {
	h, err := store.Read[head](ctx, l.Store, headKey(subject))
	closed := h.Value.Timeline.Dismissed
	if err != nil || closed == nil || closed.Finding.How != finding.Manual {
		return u, false, err
	}
	u, err = l.Unreconciled(ctx, closed.Finding.ID)
	for i := range u.Settings.List {
		if s := &u.Settings.List[i]; s.Standing == finding.Dismissed {
			s.Standing = finding.Drifted
		}
	}
	return u, true, err
}

// readFamilies gives the tenures of a timeline's holders, their wholes, and the wholes' other parts.
func (l *Ledger) readFamilies(ctx context.Context, t finding.Timeline) ([]tenure.Tenure, error) {
	keys, related := map[ownership.Key]bool{}, map[ownership.Identity]bool{}
	var tenures []tenure.Tenure
	for holder := range t.Holders(nil) {
		related[holder.Identity], related[holder.Whole] = true, true
		for _, key := range holder.Keys {
			if keys[key] {
				continue
			}
			keys[key] = true
			list, err := l.ReadTenures(ctx, key)
			if err != nil {
				return nil, err
			}
			tenures = append(tenures, list.All...)
		}
	}
	return tenure.Related(tenure.Union(tenures), related), nil
}

// ChangeEntries gives the entries of a resource's latest changes since a time, oldest first.
func (l *Ledger) ChangeEntries(ctx context.Context, subject finding.Subject, since time.Time) ([]*finding.Entry, error) {
	q := entriesAround(subject, finding.At(since))
	q.Descending, q.Limit = true, maxEventIDs
	stored, err := store.Values[storedEntry](ctx, l.Store, q)
	var entries []*finding.Entry
	for _, s := range slices.Backward(stored) {
		if _, changed := s.Event.(*finding.ChangeEvent); changed && s.Subject == subject {
			entries = append(entries, &s.Entry)
		}
	}
	return entries, err
}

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
