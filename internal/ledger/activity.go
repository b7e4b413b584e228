package ledger

import (
	"context"
	"errors"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/store"
)

// shortEpisode is the most entries that are read at once, in place of one search for changes and another for decisions.
const shortEpisode = 16

// ActivityIn is LatestChanges and DecisionsOn together, for an episode that is at hand. It may miss the last moment's.
func (l *Ledger) ActivityIn(ctx context.Context, e *finding.Episode, n int) ([]*judge.Change, []finding.Decision, error) {
	q := entriesAround(e.Subject, e.First)
	q.Limit, q.Lagging = shortEpisode+1, true
	if e.End != "" {
		q.To = entryKey(e.Subject, e.End).Sort + "$"
	}
	entries, err := store.Values[storedEntry](ctx, l.Store, q)
	if err != nil {
		return nil, nil, err
	}
	if len(entries) > shortEpisode {
		changes, changesErr := l.LatestChangesIn(ctx, e, n)
		decisions, decisionsErr := l.decisionsIn(ctx, e)
		return changes, decisions, errors.Join(changesErr, decisionsErr)
	}
	var (
		calls     []storedEntry
		decisions []finding.Decision
	)
	for _, entry := range entries {
		switch {
		case entry.Subject != e.Subject:
		case entry.decision() != nil:
			decisions = append(decisions, *entry.decision())
		case entry.Change != "" && e.Announces(&entry.Entry):
			calls = append(calls, entry)
		}
	}
	revisions, err := l.revisionsAt(ctx, calls[max(0, len(calls)-n):])
	if err != nil {
		return nil, nil, err
	}
	changes := make([]*judge.Change, len(revisions))
	for i, r := range revisions {
		changes[i] = &r.Change
	}
	decisions, err = l.withReviews(ctx, e, decisions)
	return changes, decisions, err
}
