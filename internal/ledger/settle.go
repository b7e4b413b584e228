package ledger

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/driftledger/driftledger/internal/drift"
)

// arrival is an entry that no timeline has taken in, with the alert of the one that it replaces.
type arrival struct {
	*filed
	replaces *drift.Alert
}

// settle takes entries and new evidence into one resource's history, and commits them with the findings and
// alerts that follow. It fails with ErrConflict if another writer moved the head.
func (l *Ledger) settle(ctx context.Context, news *history) (Receipt, error) {
	h := news.head
	arrivals, err := l.arrivals(ctx, news.entries)
	if err != nil || len(arrivals) == 0 && h.value.Stale == "" && news.evidence == "" {
		return Receipt{}, err
	}
	marked := h.value
	h.value.upgrade()
	if i := slices.IndexFunc(arrivals, func(a arrival) bool { return a.Alert() != nil }); i >= 0 {
		h.value.First = earliest(h.value.First, arrivals[i].Position)
	}
	from := h.value.Stale
	if len(arrivals) > 0 {
		from = earliest(from, arrivals[0].Position)
	}
	if news.evidence != "" {
		from = earliest(from, max(news.evidence, h.value.First))
	}
	// Unless the timeline is idle or the head is stale, every entry comes through here. So
	// entries in order need no others read: the head holds all that came before them.
	appending := h.value.Stale == "" && !h.value.Timeline.Idle() && from.Second() > h.value.Timeline.Last
	h.value.Stale = from
	if appending {
		entries := make([]*drift.Entry, len(arrivals))
		for i, a := range arrivals {
			entries[i] = &a.Entry
		}
		fold := newFold(news.subject, h.value.Timeline)
		if err := l.run(ctx, fold, &h.value, entries); err != nil {
			return Receipt{}, err
		}
		return l.publish(ctx, h, fold, arrivals)
	}
	// The mark sends quiet writers here too: see fileQuietly. Marking twice would only undo
	// the work of the writer that is ahead.
	if !l.Exclusive() && (marked.Stale != from || marked.First != h.value.First) {
		if err := l.commit(ctx, &h); err != nil {
			return Receipt{}, err
		}
	}
	fold, err := l.replay(ctx, news.subject, &h.value, arrivals, marked.First != "")
	if err != nil {
		return Receipt{}, err
	}
	return l.publish(ctx, h, fold, arrivals)
}

// arrivals picks the entries that are news, in position order.
func (l *Ledger) arrivals(ctx context.Context, entries []*filed) ([]arrival, error) {
	keys := make([]Key, len(entries))
	for i, f := range entries {
		keys[i] = f.ready().key
	}
	olds, err := getAll[filed](ctx, l.store, keys)
	if err != nil {
		return nil, err
	}
	var news []arrival
	for i, f := range entries {
		if old := olds[keys[i]]; old.version < f.version(true) {
			news = append(news, arrival{filed: f, replaces: old.value.Alert()})
		}
	}
	slices.SortFunc(news, func(a, b arrival) int { return cmp.Compare(a.Position, b.Position) })
	return news, nil
}

// publish writes a fold's findings and the arrivals, each with its alert. It is one transaction
// unless that is too much for one; then the head stays stale until the last.
func (l *Ledger) publish(ctx context.Context, h stored[head], f *fold, arrivals []arrival) (Receipt, error) {
	groups, receipt := f.writes()
	news := f.alertNews(arrivals)
	queue := func(group []Write, alerts []*drift.Alert) []Write {
		for _, alert := range alerts {
			group = append(group, queueAlert(alert)...)
			receipt.Conversations = append(receipt.Conversations, conversationOf(alert))
		}
		return group
	}
	// Alerts of stored entries go ahead of the findings, so that no crash leaves a message saying what is no longer so.
	var ahead [][]Write
	arrived := make(map[drift.Position]bool, len(arrivals))
	for _, a := range arrivals {
		arrived[a.Position], groups = true, append(groups, queue([]Write{a.write(true)}, news[a.Position]))
	}
	for _, e := range f.alerting {
		if !arrived[e.Position] && len(news[e.Position]) > 0 {
			ahead = append(ahead, queue(nil, news[e.Position]))
		}
	}
	for _, episode := range f.restated() {
		again, err := l.latestAlerts(ctx, episode, func(at drift.Position) bool { return len(news[at]) > 0 })
		if err != nil {
			return Receipt{}, err
		}
		ahead = append(ahead, queue(nil, again))
	}

	var writes []Write
	for _, group := range slices.Concat(ahead, groups) {
		if len(writes)+len(group) >= MaxCommit {
			if err := l.commit(ctx, &h, writes...); err != nil {
				return Receipt{Conversations: receipt.Conversations}, err
			}
			writes = nil
		}
		writes = append(writes, group...)
	}
	h.value.Timeline, h.value.Stale = f.Timeline, ""
	if err := l.commit(ctx, &h, writes...); err != nil {
		return Receipt{Conversations: receipt.Conversations}, err
	}
	return receipt, nil
}

// alertNews gives what Slack must be told of each entry: its alert if that is new or altered, and the
// withdrawal of one that no longer stands. An alert stands while its entry is in a finding, which a late
// entry can alter for another.
func (f *fold) alertNews(arrivals []arrival) map[drift.Position][]*drift.Alert {
	news, was, now := map[drift.Position][]*drift.Alert{}, listOf(f.known), listOf(f.episodes)
	compare := func(e *drift.Entry, old *drift.Alert) {
		var alert *drift.Alert
		episode := now.announcing(e)
		if episode != nil {
			alert = e.Alert()
		}
		if old != nil && (alert == nil || alertKey(old) != alertKey(alert)) {
			withdrawn := *old
			withdrawn.Withdrawn = true
			news[e.Position] = append(news[e.Position], &withdrawn)
		}
		if alert != nil && alert != old && (old == nil || !bytes.Equal(encode(alert), encode(old))) {
			news[e.Position] = append(news[e.Position], cmp.Or(f.outcomes[e.Position], episode).Held(alert))
		}
	}
	arrived := make(map[drift.Position]bool, len(arrivals))
	for _, a := range arrivals {
		arrived[a.Position] = true
		old := a.replaces
		if _, planned := a.Event.(*drift.PlanDriftEvent); planned && was.announcing(&a.Entry) == nil {
			old = nil
		}
		compare(&a.Entry, old)
	}
	for _, e := range f.alerting {
		switch {
		case arrived[e.Position]:
		case was.announcing(e) != nil:
			compare(e, e.Alert())
		default:
			compare(e, nil)
		}
	}
	return news
}

// commit writes the head, with anything else, if no other writer has moved it.
func (l *Ledger) commit(ctx context.Context, h *stored[head], writes ...Write) error {
	if err := l.store.Commit(ctx, append(writes, h.next(h.value))...); err != nil {
		return err
	}
	h.version++
	return nil
}

// earliest gives the lesser of two positions, of which the first may be unset.
func earliest(a, b drift.Position) drift.Position {
	if a == "" {
		return b
	}
	return min(a, b)
}
