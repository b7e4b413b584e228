package ledger

import (
	"context"
	"iter"
	"slices"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/outbox"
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

// queueHandovers adds to a fold's writes a handover for each open finding whose owner may not have heard of it, and gives the
// conversations that they are in. It cancels that of a finding that has closed, gone or moved on, so at most one waits for each
// open finding. Each write joins the group that writes or removes its finding, so that neither is stored without the other.
// version is the next of the resource's head.
func (l *Ledger) queueHandovers(groups [][]store.Write, f *fold, version int64) (_ [][]store.Write, conversations []outbox.Conversation) {
	add := func(e *finding.Episode, w store.Write) {
		key := findingKey(e)
		i := slices.IndexFunc(groups, func(group []store.Write) bool { return group[0].Key == key })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], w)
	}
	now := make(map[string]*finding.Episode, len(f.episodes))
	for _, e := range f.episodes {
		now[e.Finding.ID] = e
	}
	for _, sink := range l.Sinks {
		for id, old := range f.known {
			owner := old.Finding.Resource.Owner
			if old.End != "" || owner == "" {
				continue
			}
			e := now[id]
			moved := e != nil && e.Finding.Resource.Owner != owner
			if moved {
				add(old, sink.MarkLeft(id, owner, version))
			}
			if moved || e == nil || e.End != "" {
				add(old, sink.CancelHandover(id, owner))
			}
		}
		for id, e := range now {
			if f.mayBeNewToOwner(e) {
				h := outbox.Handover{Time: l.Now().UTC(), Finding: id, To: e.Finding.Resource.Owner}
				add(e, sink.EnqueueHandover(h, version))
				conversations = append(conversations, sink.HandoversTo(h.To))
			}
		}
	}
	return groups, conversations
}

// mayBeNewToOwner reports whether the fold leaves an episode open with another owner than it had, or than one of its
// alerts has, as when a change is read after its resource has moved. One that opens again may have moved while it was closed.
func (f *fold) mayBeNewToOwner(e *finding.Episode) bool {
	owner := e.Finding.Resource.Owner
	if e.End != "" || owner == "" {
		return false
	}
	if old := f.known[e.Finding.ID]; old != nil && (old.Finding.Resource.Owner != owner || old.End != "") {
		return true
	}
	return slices.ContainsFunc(f.alerting, func(entry *finding.Entry) bool { return entry.Alert().FirstOwner() != owner && e.Announces(entry) })
}

// WithAlerts gives a finding, with only its latest event id, and its latest alerts as they are queued, newest first.
func (l *Ledger) WithAlerts(ctx context.Context, id string) (*finding.Finding, []*finding.Alert, error) {
	e, err := l.episode(ctx, id)
	if err == nil {
		err = l.complete(ctx, e)
	}
	if err != nil {
		return nil, nil, err
	}
	alerts, err := l.latestAlerts(ctx, e, nil)
	return &e.Finding, alerts, err
}
