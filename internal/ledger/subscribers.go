package ledger

import (
	"bytes"
	"cmp"
	"context"
	"maps"

	"github.com/driftledger/driftledger/internal/base/parallel"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/store"
)

// queueUpdates adds to a fold's writes an update for each subscriber and each finding that differs, and gives the
// conversations that they are in. An update joins the group that writes or removes its finding, so that
// neither is stored without the other. version is that of the resource's head.
func (l *Ledger) queueUpdates(groups [][]store.Write, f *fold, version int64) ([][]store.Write, []outbox.Conversation) {
	if len(l.Subscribers) == 0 {
		return groups, nil
	}
	updates := map[store.Key][]store.Write{}
	queue := func(e *finding.Episode, u outbox.Update) {
		u.Time, u.Finding = l.Now().UTC(), e.Finding
		for _, sink := range l.Subscribers {
			updates[findingKey(e)] = append(updates[findingKey(e)], sink.EnqueueUpdate(e, version, u))
		}
	}
	episodes, gone := listOf(f.episodes), maps.Clone(f.known)
	alerts := f.pressingAlerts(episodes)
	for _, e := range episodes {
		old := f.known[e.Finding.ID]
		if old == nil || !bytes.Equal(store.Encode(old.Finding), store.Encode(e.Finding)) {
			queue(e, outbox.Update{Alert: alerts[e]})
		}
		delete(gone, e.Finding.ID)
	}
	for _, old := range gone {
		u := outbox.Update{Withdrawn: true}
		if successor := episodes.spanning(old.First); successor != nil {
			u.SupersededBy = successor.Finding.ID
		}
		queue(old, u)
	}
	if len(updates) == 0 {
		return groups, nil
	}
	for i, group := range groups {
		groups[i] = append(group, updates[group[0].Key]...)
	}
	conversations := make([]outbox.Conversation, len(l.Subscribers))
	for i, sink := range l.Subscribers {
		conversations[i] = sink.ConversationAbout(f.subject)
	}
	return groups, conversations
}

// pressingAlerts gives the most pressing of the fold's alerts for each episode, and of equals the latest.
func (f *fold) pressingAlerts(episodes episodeList) map[*finding.Episode]*finding.Alert {
	alerts := map[*finding.Episode]*finding.Alert{}
	for _, entry := range f.alerting {
		e := episodes.announcing(entry)
		if e == nil {
			continue
		}
		if a := cmp.Or(f.outcomes[entry.Position], e).Held(entry.Alert()); a.AsPressingAs(alerts[e]) {
			alerts[e] = a
		}
	}
	return alerts
}

// DeliveriesOf tells what each subscriber has had of a finding.
func (l *Ledger) DeliveriesOf(ctx context.Context, id string) ([]outbox.FindingDelivery, error) {
	if len(l.Subscribers) == 0 {
		return nil, nil
	}
	at, err := l.locate(ctx, id)
	if err != nil {
		return nil, err
	}
	return parallel.Map(ctx, l.Subscribers, func(ctx context.Context, sink outbox.Sink) (outbox.FindingDelivery, error) {
		return l.Outbox(sink).DeliveryOf(ctx, at.Subject, id)
	})
}
