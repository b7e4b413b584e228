package ledger

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/driftledger/driftledger/internal/drift"
)

// ErrNoFinding means that no finding has the id, or that it was withdrawn.
var ErrNoFinding = errors.New("there is no such finding")

// mostRefreshed is how many of a finding's latest alerts are shown again when it changes.
const mostRefreshed = 20

// location is where a finding id was last seen to start. The id of a finding that late evidence
// has merged or renamed leads to the one that now spans that place.
type location struct {
	Subject drift.Subject  `json:"subject"`
	First   drift.Position `json:"first"`
}

func locationKey(id string) Key { return Key{join("finding", id), "location"} }

func (l *Ledger) locate(ctx context.Context, id string) (location, error) {
	found, err := get[location](ctx, l.store, locationKey(strings.ToLower(strings.TrimSpace(id))))
	if err == nil && found.version == 0 {
		err = fmt.Errorf("%q: %w", id, ErrNoFinding)
	}
	return found.value, err
}

func (l *Ledger) episodeAt(ctx context.Context, subject drift.Subject, at drift.Position) (*drift.Episode, error) {
	q := derivedFrom(subject, findingPrefix, "")
	q.To, q.Descending, q.Limit = q.From+string(at)+"$", true, 1
	for found, err := range query[*drift.Episode](ctx, l.store, q) {
		if err != nil || found.value.Spans(at) {
			return found.value, err
		}
	}
	return nil, fmt.Errorf("%w: it was withdrawn", ErrNoFinding)
}

func (l *Ledger) episode(ctx context.Context, id string) (*drift.Episode, error) {
	at, err := l.locate(ctx, id)
	if err != nil {
		return nil, err
	}
	return l.episodeAt(ctx, at.Subject, at.First)
}

// Finding gives the finding that has an id, or that has superseded it.
func (l *Ledger) Finding(ctx context.Context, id string) (*drift.Finding, error) {
	e, err := l.episode(ctx, id)
	if err != nil {
		return nil, err
	}
	return &e.Finding, errors.Join(l.complete(ctx, e), l.listEvents(ctx, e))
}

// FindingOf gives the finding that an alert belongs to, with only its latest event id.
func (l *Ledger) FindingOf(ctx context.Context, a *drift.Alert) (*drift.Finding, error) {
	if a.Position == "" {
		return nil, ErrNoFinding
	}
	e, err := l.episodeAt(ctx, a.Subject, a.Position)
	if err != nil {
		return nil, err
	}
	return &e.Finding, l.complete(ctx, e)
}

// complete adds to a stored finding what depends on the clock, and its review.
func (l *Ledger) complete(ctx context.Context, e *drift.Episode) error {
	if e.Finding = e.Finding.AsOf(l.now()).Worded(); e.Finding.Review == nil {
		return nil
	}
	review, err := get[filed](ctx, l.store, reviewKey(e))
	if review.version > 0 {
		e.Finding.Review.By = review.value.decision().By
	}
	return err
}

// entriesIn streams an episode's entries: all of them in order, or from its latest change backwards.
func (l *Ledger) entriesIn(ctx context.Context, e *drift.Episode, backwards bool) iter.Seq2[*drift.Entry, error] {
	q, last := entriesAround(e.Subject, e.First), e.End
	if q.Descending = backwards; backwards {
		last = e.Latest
	}
	if last != "" {
		q.To = entryKey(e.Subject, last).Sort + "$"
	}
	return func(yield func(*drift.Entry, error) bool) {
		for found, err := range query[filed](ctx, l.store, q) {
			if (err != nil || found.value.Subject == e.Subject) && !yield(&found.value.Entry, err) {
				return
			}
		}
	}
}

// Refresh queues a finding's latest alerts again, so that their messages show it as it now stands.
func (l *Ledger) Refresh(ctx context.Context, id string) error {
	e, err := l.episode(ctx, id)
	if err != nil {
		return err
	}
	writes, err := l.requeue(ctx, e)
	if err != nil {
		return err
	}
	_, err = l.store.Put(ctx, writes...)
	return err
}

// requeue gives the writes that Refresh makes.
func (l *Ledger) requeue(ctx context.Context, episode *drift.Episode) ([]Write, error) {
	alerts, err := l.latestAlerts(ctx, episode, func(drift.Position) bool { return false })
	var writes []Write
	for _, a := range alerts {
		writes = append(writes, queueAlert(a)...)
	}
	return writes, err
}

// latestAlerts gives an episode's latest stored alerts as they are queued, but for those at some positions.
func (l *Ledger) latestAlerts(ctx context.Context, episode *drift.Episode, except func(drift.Position) bool) ([]*drift.Alert, error) {
	var alerts []*drift.Alert
	for e, err := range l.entriesIn(ctx, episode, true) {
		if err != nil {
			return nil, err
		}
		if episode.Announces(e) && !except(e.Position) {
			alerts = append(alerts, episode.Held(e.Alert()))
		}
		if len(alerts) == mostRefreshed {
			break
		}
	}
	return alerts, nil
}
