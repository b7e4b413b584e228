package ledger

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/store"
)

// ErrNoFinding means that no finding has the id, or that it was withdrawn.
var ErrNoFinding = errors.New("there is no such finding")

// maxRefreshed is how many of a finding's latest alerts are shown again when it changes.
const maxRefreshed = 20

// location is where a finding id was last seen to start. The id of a finding that late evidence
// has merged or renamed leads to the one that now spans that place.
type location struct {
	Subject finding.Subject  `json:"subject"`
	First   finding.Position `json:"first"`
}

func locationKey(id string) store.Key { return store.At(store.Join("finding", id), "location") }

func (l *Ledger) locate(ctx context.Context, id string) (location, error) {
	found, err := store.Read[location](ctx, l.Store, locationKey(strings.ToLower(strings.TrimSpace(id))))
	if err == nil && found.Version == 0 {
		err = fmt.Errorf("%q: %w", id, ErrNoFinding)
	}
	return found.Value, err
}

func (l *Ledger) episodeAt(ctx context.Context, subject finding.Subject, at finding.Position) (*finding.Episode, error) {
	q := derivedFrom(subject, findingPrefix, "")
	q.To, q.Descending, q.Limit = q.From+string(at)+"$", true, 1
	for found, err := range store.Stream[*finding.Episode](ctx, l.Store, q) {
		if err != nil || found.Value.Spans(at) {
			return found.Value, err
		}
	}
	return nil, fmt.Errorf("%w: it was withdrawn", ErrNoFinding)
}

func (l *Ledger) episode(ctx context.Context, id string) (*finding.Episode, error) {
	at, err := l.locate(ctx, id)
	if err != nil {
		return nil, err
	}
	return l.episodeAt(ctx, at.Subject, at.First)
}

// Finding gives the finding that has an id, or that has superseded it.
func (l *Ledger) Finding(ctx context.Context, id string) (*finding.Finding, error) {
	e, err := l.episode(ctx, id)
	if err != nil {
		return nil, err
	}
	return &e.Finding, errors.Join(l.complete(ctx, e), l.listEvents(ctx, e))
}

// FindingOf gives the finding that an alert belongs to, with only its latest event id.
func (l *Ledger) FindingOf(ctx context.Context, a *finding.Alert) (*finding.Finding, error) {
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
func (l *Ledger) complete(ctx context.Context, e *finding.Episode) error {
	e.Finding = e.Finding.AsOf(l.Now()).Worded()
	if e.Finding.Review == nil {
		return nil
	}
	done, err := l.reviewsIn(ctx, e)
	e.Finding.Review = e.FirstOwed(done.reviewer)
	return err
}

// spannedBy selects an episode's entries, among those of other resources: all of them in order, or from its latest change backwards.
func spannedBy(e *finding.Episode, backwards bool) store.Query {
	q, last := entriesAround(e.Subject, e.First), e.End
	q.Descending = backwards
	if backwards {
		last = e.Latest
	}
	if last != "" {
		q.To = entryKey(e.Subject, last).Sort + "$"
	}
	return q
}

// entriesIn streams the entries that spannedBy selects, of the episode's own resource.
func (l *Ledger) entriesIn(ctx context.Context, e *finding.Episode, backwards bool) iter.Seq2[*finding.Entry, error] {
	entries := stream.Map(store.StreamValues[storedEntry](ctx, l.Store, spannedBy(e, backwards)), func(s storedEntry) (*finding.Entry, error) { return &s.Entry, nil })
	return stream.Filter(entries, func(entry *finding.Entry) (bool, error) { return entry.Subject == e.Subject, nil })
}

// Refresh queues a finding's latest alerts again, so that their messages show it as it now stands.
func (l *Ledger) Refresh(ctx context.Context, id string) error {
	e, err := l.episode(ctx, id)
	if err != nil {
		return err
	}
	alerts, err := l.latestAlerts(ctx, e, nil)
	if err != nil {
		return err
	}
	return store.PutAll(ctx, l.Store, l.enqueue(alerts...)...)
}

// latestAlerts gives an episode's latest stored alerts as they are queued, but for the entries that except has alerts for.
func (l *Ledger) latestAlerts(ctx context.Context, episode *finding.Episode, except map[finding.Position][]*finding.Alert) ([]*finding.Alert, error) {
	var alerts []*finding.Alert
	for found, err := range store.Stream[storedEntry](ctx, l.Store, spannedBy(episode, true)) {
		if err != nil {
			return nil, err
		}
		// The replay that was put off queues the alerts that await it, and would not know to withdraw one that was queued here.
		e := &found.Value.Entry
		if e.Subject == episode.Subject && !awaitsTimeline(found.Version) && episode.Announces(e) && len(except[e.Position]) == 0 {
			alerts = append(alerts, episode.Held(e.Alert()))
		}
		if len(alerts) == maxRefreshed {
			break
		}
	}
	return alerts, nil
}
