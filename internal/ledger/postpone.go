package ledger

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/store"
)

// A late entry replays its resource's history from there on. When a hot resource's records come newest first
// or shuffled, every batch has one, so a reader of many batches puts the replays off and makes each once.

// postponed holds what has been put off.
type postponed struct {
	mu sync.Mutex
	// stale holds the resources whose heads were left so.
	stale map[finding.Subject]bool
	// sighted holds the names with long histories, and the time of the earliest sighting that has not been acted on.
	sighted map[string]time.Time
}

// longHistory is how many later entries a sighting must have met for its name's next ones to be put off.
const longHistory = 100

// putsOff notes a sighting, if its name has a long history. Giving its record again would also act on it.
func (p *postponed) putsOff(name string, since time.Time) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	earliest, long := p.sighted[name]
	if long && since.Before(earliest) {
		p.sighted[name] = since
	}
	return long
}

func (p *postponed) noteLong(name string, since time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sighted[name] = since
}

// EndPostponing makes the replays that were put off. It gives a view that puts nothing off, and
// the time from which sightings of each name have yet to be acted on.
func (l *Ledger) EndPostponing(ctx context.Context) (*Ledger, map[string]time.Time, Receipt, error) {
	if l.postponed == nil {
		return l, nil, Receipt{}, nil
	}
	view := *l
	view.postponed = nil
	receipt, err := view.replayStale(ctx, slices.Collect(maps.Keys(l.postponed.stale)))
	return &view, l.postponed.sighted, receipt, err
}

// Postponing gives a view of the ledger that puts replays off until EndPostponing. If that is never
// called, EndWaits makes them.
func (l *Ledger) Postponing() *Ledger {
	view := *l
	view.postponed = &postponed{stale: map[finding.Subject]bool{}, sighted: map[string]time.Time{}}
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
	l.postponed.mu.Lock()
	l.postponed.stale[subject] = true
	l.postponed.mu.Unlock()
	writes := []store.Write{replayTopic(subject).add(waiter{Subject: subject, Head: h.Version}, l.Now())}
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

func (l *Ledger) replayStale(ctx context.Context, subjects []finding.Subject) (Receipt, error) {
	touched := newHistories(len(subjects))
	for _, subject := range subjects {
		touched.history(subject).mayBeStale = true
	}
	return l.takeIn(ctx, touched.list)
}
