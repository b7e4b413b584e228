package ledger

import (
	"context"
	"slices"
	"sync"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/store"
)

// A late entry replays its resource's history from there on. When a hot resource's records come newest first
// or shuffled, every batch has one, so a reader of many batches puts the replays off and makes each once.

// postponed holds the resources whose heads were left stale.
type postponed struct{ subjects sync.Map }

// Postponing gives a view of the ledger that puts replays off until ReplayPostponed. If that is never
// called, EndWaits makes them.
func (l *Ledger) Postponing() *Ledger {
	view := *l
	view.postponed = &postponed{}
	return &view
}

// postpones reports whether arrivals can wait for a replay: they are late, or one is due anyway, and none
// replaces an alert that would have to be withdrawn.
func (l *Ledger) postpones(h *head, arrivals []arrival) bool {
	return l.postponed != nil && len(arrivals) > 0 && h.Format == store.Format &&
		(h.Stale != "" || arrivals[0].Position.Second() < h.Timeline.Last.Second()) &&
		!slices.ContainsFunc(arrivals, func(a arrival) bool { return a.replaces != nil })
}

// postpone stores arrivals as entries that no timeline has taken in, under a head that is stale.
func (l *Ledger) postpone(ctx context.Context, subject finding.Subject, h store.Stored[head], arrivals []arrival) error {
	l.postponed.subjects.Store(subject, true)
	writes := []store.Write{replayTopic(subject).add(waiter{Subject: subject}, l.Now())}
	for _, a := range arrivals {
		if !a.stored {
			writes = append(writes, a.write(false))
		}
	}
	for some := range slices.Chunk(writes, store.MaxCommit-1) {
		if err := l.commit(ctx, &h, some...); err != nil {
			return err
		}
	}
	return nil
}

// ReplayPostponed brings up to date the findings of the resources whose replays this view has put off.
func (l *Ledger) ReplayPostponed(ctx context.Context) (Receipt, error) {
	var subjects []finding.Subject
	if l.postponed != nil {
		for key := range l.postponed.subjects.Range {
			if subject, ok := key.(finding.Subject); ok {
				subjects = append(subjects, subject)
			}
		}
	}
	return l.replayStale(ctx, subjects)
}

func (l *Ledger) replayStale(ctx context.Context, subjects []finding.Subject) (Receipt, error) {
	touched := newHistories(len(subjects))
	for _, subject := range subjects {
		touched.history(subject).mayBeStale = true
	}
	return l.takeIn(ctx, touched.list)
}
