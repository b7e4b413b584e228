package ledger

import (
	"cmp"
	"context"
	"slices"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/store"
)

// arrival is an entry that no timeline has taken in, with the alert of the one that it replaces.
type arrival struct {
	*storedEntry
	replaces *finding.Alert
	// stored means that the entry is already there as it is.
	stored bool
}

// refold takes entries and new evidence into one resource's history, and commits them with the findings and
// alerts that follow. It fails with ErrConflict if another writer moved the head.
func (l *Ledger) refold(ctx context.Context, news *history) (Receipt, error) {
	h := news.head
	arrivals, err := l.arrivals(ctx, news.entries)
	if err != nil || len(arrivals) == 0 && h.Value.Stale == "" && news.evidence == "" && !news.waitEnded {
		return Receipt{}, err
	}
	marked := h.Value
	h.Value.upgrade()
	if i := slices.IndexFunc(arrivals, func(a arrival) bool { return a.Alert() != nil }); i >= 0 {
		h.Value.First = earliest(h.Value.First, arrivals[i].Position)
	}
	from := h.Value.Stale
	if len(arrivals) > 0 {
		from = earliest(from, arrivals[0].Position)
	}
	if news.evidence != "" {
		from = earliest(from, max(news.evidence, h.Value.First))
	}
	if from == "" { // only a wait has ended
		return Receipt{}, l.followOn(ctx, news.subject, h)
	}
	// Unless the timeline is idle or the head is stale, every entry comes through here. So
	// entries in order need no others read: the head holds all that came before them.
	appending := h.Value.Stale == "" && !h.Value.Timeline.Idle() && from.Second() > h.Value.Timeline.Last
	h.Value.Stale = from
	if appending {
		entries := make([]*finding.Entry, len(arrivals))
		for i, a := range arrivals {
			entries[i] = &a.Entry
		}
		fold := newFold(news.subject, h.Value.Timeline)
		if err := l.run(ctx, fold, &h.Value, entries); err != nil {
			return Receipt{}, err
		}
		return l.publish(ctx, h, fold, arrivals)
	}
	if news.mayPostpone && marked.Format == store.Format {
		switch postpones, err := l.postpones(ctx, news.subject, &h.Value, arrivals); {
		case err != nil:
			return Receipt{}, err
		case postpones:
			return Receipt{Postponed: true}, l.postpone(ctx, news.subject, h, arrivals)
		}
	}
	// The mark sends here the writers that would only have appended: see appendUnaffecting. They come anyway while a finding
	// is open, unless this looks further back than they know. Marking twice would only undo the work of the writer that is ahead.
	if marked.Timeline.Idle() && marked.Stale != from || marked.First != h.Value.First {
		if err := l.commit(ctx, &h); err != nil {
			return Receipt{}, err
		}
	}
	fold, arrivals, err := l.replay(ctx, news.subject, &h.Value, arrivals, marked.First != "")
	if err != nil {
		return Receipt{}, err
	}
	return l.publish(ctx, h, fold, arrivals)
}

// arrivals picks the entries that are news, in position order.
func (l *Ledger) arrivals(ctx context.Context, entries []*storedEntry) ([]arrival, error) {
	keys := make([]store.Key, len(entries))
	for i, f := range entries {
		keys[i] = f.encoded().key
	}
	olds, err := store.ReadAll[storedEntry](ctx, l.Store, keys)
	if err != nil {
		return nil, err
	}
	var news []arrival
	for i, f := range entries {
		switch old := olds[keys[i]]; {
		case old.Version == f.version(false):
			news = append(news, arrival{storedEntry: f, replaces: old.Value.Replaces, stored: true})
		case old.Version < f.version(false):
			a := arrival{storedEntry: f, replaces: old.Value.Replaces}
			if !awaitsTimeline(old.Version) { // or its alert was never queued
				a.replaces = old.Value.Alert()
			}
			news = append(news, a)
		}
	}
	slices.SortFunc(news, func(a, b arrival) int { return cmp.Compare(a.Position, b.Position) })
	return news, nil
}

// publish writes a fold's findings and the arrivals, each with its alert. It is one transaction
// unless that is too much for one; then the head stays stale until the last.
func (l *Ledger) publish(ctx context.Context, h store.Stored[head], f *fold, arrivals []arrival) (Receipt, error) {
	groups, receipt := f.writes()
	l.listAsRewritten(groups)
	groups, receipt.Conversations = l.queueUpdates(groups, f, h.Version)
	groups, handovers := l.queueHandovers(groups, f, h.Version+1)
	receipt.Conversations = append(receipt.Conversations, handovers...)
	news := f.alertNews(arrivals)
	queue := func(group []store.Write, alerts []*finding.Alert) []store.Write {
		for _, sink := range l.Sinks {
			for _, alert := range alerts {
				receipt.Conversations = append(receipt.Conversations, sink.ConversationOf(alert))
			}
		}
		return append(group, l.enqueue(alerts...)...)
	}
	// An alert that is new or altered goes with its entry. One that is news only because of the findings goes ahead of
	// them: after a crash between the two, the stored findings would no longer show that it is.
	var ahead [][]store.Write
	for _, e := range f.released() {
		ahead = append(ahead, l.release(e.Alert()))
		if len(news[e.Position]) == 0 {
			news[e.Position] = []*finding.Alert{e.Alert()}
		}
	}
	withEntry := make(map[finding.Position]bool, len(arrivals))
	for _, a := range arrivals {
		group := []store.Write{a.write(true)}
		if !sameAlert(a.Alert(), a.replaces) {
			withEntry[a.Position], group = true, queue(group, news[a.Position])
		}
		groups = append(groups, group)
	}
	for _, e := range f.alerting {
		if !withEntry[e.Position] && len(news[e.Position]) > 0 {
			ahead = append(ahead, queue(nil, news[e.Position]))
		}
	}
	for _, episode := range f.restated() {
		again, err := l.latestAlerts(ctx, episode, news)
		if err != nil {
			return Receipt{}, err
		}
		ahead = append(ahead, queue(nil, again))
	}

	var writes []store.Write
	for _, group := range slices.Concat(ahead, groups) {
		if len(writes)+len(group) >= store.MaxCommit {
			if err := l.commit(ctx, &h, writes...); err != nil {
				return Receipt{Conversations: receipt.Conversations}, err
			}
			writes = nil
		}
		writes = append(writes, group...)
	}
	h.Value.Timeline, h.Value.Stale, h.Value.Postponed = f.Timeline, "", false
	if err := l.commit(ctx, &h, writes...); err != nil {
		return Receipt{Conversations: receipt.Conversations}, err
	}
	return receipt, nil
}

// commit writes the head, with anything else, if no other writer has moved it.
func (l *Ledger) commit(ctx context.Context, h *store.Stored[head], writes ...store.Write) error {
	if err := l.Store.Commit(ctx, append(writes, h.Next(h.Value))...); err != nil {
		return err
	}
	h.Version++
	return nil
}

// earliest gives the lesser of two positions, of which the first may be unset.
func earliest(a, b finding.Position) finding.Position {
	if a == "" {
		return b
	}
	return min(a, b)
}
