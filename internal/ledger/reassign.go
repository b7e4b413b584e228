package ledger

import (
	"context"
	"iter"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/store"
)

// OpenEpisodes streams those of one state that are not reconciled, or of every owner if state is empty. It reads an index that may lag.
func (l *Ledger) OpenEpisodes(ctx context.Context, state string) iter.Seq2[finding.Episode, error] {
	return l.episodes(ctx, []FindingFilter{{State: state, Statuses: finding.UnreconciledStatuses()}})
}

// EntryAt gives the stored entry at a position in a resource's history. State versions and plans have none.
func (l *Ledger) EntryAt(ctx context.Context, subject finding.Subject, at finding.Position) (finding.Entry, error) {
	found, err := store.Read[storedEntry](ctx, l.Store, entryKey(subject, at))
	return found.Value.Entry, err
}

// Reassign gives an open finding to another owner. Its changes and alerts keep the one that they had.
func (l *Ledger) Reassign(ctx context.Context, e *finding.Episode, owner string) (receipt Receipt, err error) {
	err = store.Contend(ctx, func() error {
		h, err := store.Read[head](ctx, l.Store, headKey(e.Subject))
		if err != nil {
			return err
		}
		event := &finding.ReassignmentEvent{From: e.Finding.Resource.Owner, To: owner}
		entry := &storedEntry{Entry: h.Value.Timeline.Append(e, event, l.Now().UTC()), Seq: 1, alerts: true}
		receipt, err = l.refold(ctx, &history{subject: e.Subject, entries: []*storedEntry{entry}, head: h})
		return err
	})
	return receipt, err
}
