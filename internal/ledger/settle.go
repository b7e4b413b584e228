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

// settle takes entries into one resource's history, and commits them with the findings and
// alerts that follow. It fails with ErrConflict if another writer moved the head.
func (l *Ledger) settle(ctx context.Context, h stored[head], subject drift.Subject, entries []*filed) (Receipt, error) {
	arrivals, err := l.arrivals(ctx, entries)
	if err != nil || len(arrivals) == 0 && h.value.Stale == "" {
		return Receipt{}, err
	}

	// While a finding is open and the head is not stale, every entry comes through here. So
	// entries in order need nothing read: the head holds all that came before them.
	marked := h.value
	from, appending := h.value.Stale, h.value.Stale == "" && h.value.Timeline.Open != nil
	if len(arrivals) > 0 {
		from = earliest(from, arrivals[0].Position)
	}
	appending = appending && from > h.value.Timeline.Last
	if i := slices.IndexFunc(arrivals, func(a arrival) bool { return a.Alert != nil }); i >= 0 {
		h.value.First = earliest(h.value.First, arrivals[i].Position)
	}
	h.value.Stale = from

	fold := newFold(subject, h.value.Timeline)
	if appending {
		for _, a := range arrivals {
			fold.add(&a.Entry)
		}
	} else {
		// The mark sends quiet writers here too: see fileQuietly. Marking twice would only undo
		// the work of the writer that is ahead.
		if !l.Exclusive() && (marked.Stale != from || marked.First != h.value.First) {
			if err := l.commit(ctx, &h); err != nil {
				return Receipt{}, err
			}
		}
		if fold, err = l.refold(ctx, subject, h.value, arrivals, marked.First != ""); err != nil {
			return Receipt{}, err
		}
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
			news = append(news, arrival{filed: f, replaces: old.value.Alert})
		}
	}
	slices.SortFunc(news, func(a, b arrival) int { return cmp.Compare(a.Position, b.Position) })
	return news, nil
}

// publish writes a fold's findings and the arrivals, each with its alert. It is one transaction
// unless that is too much for one; then the head stays stale until the last.
func (l *Ledger) publish(ctx context.Context, h stored[head], f *fold, arrivals []arrival) (Receipt, error) {
	groups, receipt := f.writes()
	for _, episode := range f.restated() {
		refresh, err := l.requeue(ctx, episode, arrivals)
		if err != nil {
			return Receipt{}, err
		}
		for _, w := range refresh {
			receipt.Conversations = append(receipt.Conversations, Conversation(w.Partition))
		}
		// With the findings, so that no crash leaves a message saying what is no longer so.
		groups = slices.Insert(groups, 0, refresh)
	}
	for _, a := range arrivals {
		group := []Write{a.write(true)}
		for _, alert := range a.alerts(f.outcomes[a.Position]) {
			group = append(group, queueAlert(alert)...)
			receipt.Conversations = append(receipt.Conversations, conversationOf(alert))
		}
		groups = append(groups, group)
	}

	var writes []Write
	for _, group := range groups {
		if len(writes)+len(group) >= MaxCommit {
			if err := l.commit(ctx, &h, writes...); err != nil {
				return Receipt{Conversations: receipt.Conversations}, err
			}
			writes = nil
		}
		writes = append(writes, group...)
	}
	h.value.Timeline, h.value.Stale = f.timeline, ""
	if err := l.commit(ctx, &h, writes...); err != nil {
		return Receipt{Conversations: receipt.Conversations}, err
	}
	return receipt, nil
}

// alerts gives what Slack must be told of an arrival: its alert if that is new or altered, and
// the withdrawal of one that it no longer stands for. into is the episode as the arrival left it.
func (a arrival) alerts(into *drift.Episode) []*drift.Alert {
	var alerts []*drift.Alert
	if old := a.replaces; old != nil && (a.Alert == nil || alertKey(old) != alertKey(a.Alert)) {
		withdrawn := *old
		withdrawn.Withdrawn = true
		alerts = append(alerts, &withdrawn)
	}
	if a.Alert != nil && into != nil && !bytes.Equal(encode(a.Alert), encode(a.replaces)) {
		alert := *a.Alert
		if x := into.Finding.Exception; x != nil && x.Scope == drift.TheResource && a.Time.Before(x.Until) {
			alert.Held = "an exception covers the resource"
		}
		alerts = append(alerts, &alert)
	}
	return alerts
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
