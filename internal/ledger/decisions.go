package ledger

import (
	"context"

	"github.com/driftledger/driftledger/internal/change/forecast"
	"github.com/driftledger/driftledger/internal/change/undo"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/store"
)

// A review can come after its finding has closed, so it is kept beside the history, not in it.
func reviewKey(e *finding.Episode) store.Key {
	return store.At(historyOf(e.Subject), store.Join(reviewPrefix, e.Subject.Scope, store.Stamp(e.Finding.Review.Of)))
}

// decisionsOf is the index partition of the decisions in one resource's history, which may be few among many changes.
func decisionsOf(s finding.Subject) string { return store.Join("decision", s.Name, s.Scope) }

// Decide takes a decision on a finding, as of the ledger's clock, and returns the finding as it then
// stands. A repeat alters nothing and is not stored. One that the rules forbid fails with a finding.Refusal.
func (l *Ledger) Decide(ctx context.Context, id string, d finding.Decision, may finding.Approvers) (f *finding.Finding, changed bool, err error) {
	d.At = l.Now().UTC()
	err = l.Batch(ctx, func(l *Ledger) error {
		if err := store.Contend(ctx, func() (err error) {
			changed, err = l.decide(ctx, id, d, may)
			return err
		}); err != nil {
			return err
		}
		f, err = l.Finding(ctx, id)
		return err
	})
	return f, changed, err
}

func (l *Ledger) decide(ctx context.Context, id string, d finding.Decision, may finding.Approvers) (bool, error) {
	at, err := l.locate(ctx, id)
	if err != nil {
		return false, err
	}
	// The head is read first, so that the commit fails if the finding moves after it is checked.
	h, err := store.Read[head](ctx, l.Store, headKey(at.Subject))
	if err != nil {
		return false, err
	}
	episode, err := l.episodeAt(ctx, at.Subject, at.First)
	if err == nil {
		err = l.complete(ctx, episode)
	}
	if err != nil {
		return false, err
	}
	var actors []string
	if d.Verb == finding.Approve || d.Verb == finding.MarkReviewed {
		for e, err := range l.entriesIn(ctx, episode, false) {
			if err != nil {
				return false, err
			}
			if e.Alert() != nil {
				actors = append(actors, e.Alert().Actor.Name)
			}
		}
	}
	d.Finding = episode.Finding.ID
	if d.Verb == finding.Undo {
		d.Seen = episode.Finding.Changes
	}
	if alters, err := d.Check(episode.Finding, actors, may); !alters || err != nil {
		return false, err
	}

	f := storedEntry{Entry: d.Entry(episode, h.Value.Timeline), Seq: 1, alerts: true}
	f.indexed.Set(store.ByTime, store.At("decision", store.Join(store.Stamp(d.At), string(f.Position), d.Finding)))
	f.indexed.Set(store.ByRecording, f.indexed.In(store.ByTime))
	if d.Verb != finding.MarkReviewed {
		f.indexed.Set(store.ByState, store.At(decisionsOf(at.Subject), string(f.Position)))
		_, err = l.refold(ctx, &history{subject: at.Subject, entries: []*storedEntry{&f}, head: h})
		return true, err
	}
	refresh, err := l.latestAlerts(ctx, episode, nil)
	if err != nil {
		return false, err
	}
	review := store.Write{Item: store.Item{Key: reviewKey(episode), Version: 1, Body: f.encoded().body, Indexed: f.indexed}, If: store.IfNext}
	return true, l.Store.Commit(ctx, append(l.enqueue(refresh...), review)...)
}

// DecisionsOn gives the decisions that bear on a finding, whatever id it had when they were taken.
// It reads an index that may lag.
func (l *Ledger) DecisionsOn(ctx context.Context, id string) ([]finding.Decision, error) {
	episode, err := l.episode(ctx, id)
	if err != nil {
		return nil, err
	}
	q := store.Query{Index: store.ByState, Partition: decisionsOf(episode.Subject), From: string(episode.First)}
	if episode.End != "" {
		q.To = string(episode.End) + "$"
	}
	var decisions []finding.Decision
	for found, err := range store.Stream[storedEntry](ctx, l.Store, q) {
		if err != nil {
			return nil, err
		}
		decisions = append(decisions, *found.Value.decision())
	}
	if episode.Finding.Review == nil {
		return decisions, nil
	}
	q = derivedFrom(episode.Subject, reviewPrefix, finding.At(episode.Finding.OpenedAt))
	q.To = reviewKey(episode).Sort + "$"
	reviews, err := store.Values[storedEntry](ctx, l.Store, q)
	for _, review := range reviews {
		decisions = append(decisions, *review.decision())
	}
	return decisions, err
}

// UndoAdvice says how to undo what is still out of line in a finding, and no apply will put back.
func (l *Ledger) UndoAdvice(ctx context.Context, id string) (undo.Advice, error) {
	var advice undo.Advice
	at, err := l.locate(ctx, id)
	if err != nil {
		return advice, err
	}
	h, err := store.Read[head](ctx, l.Store, headKey(at.Subject))
	timeline := h.Value.Timeline
	if err != nil || timeline.Open == nil || timeline.Open.First > at.First {
		return advice, err
	}
	for _, s := range timeline.Settings.List {
		if s.Standing != finding.Drifted || s.Forecast.Next != forecast.Blind {
			continue
		}
		record, err := l.recordAt(ctx, at.Subject, s.Written)
		if err != nil {
			return advice, err
		}
		advice.Add(timeline.Open.Finding.Resource, s, record)
	}
	return advice, nil
}

// recordAt gives the record of the call at a position in a history, or nil if no call is there.
func (l *Ledger) recordAt(ctx context.Context, s finding.Subject, p finding.Position) (*cloudtrail.Record, error) {
	entry, err := store.Read[storedEntry](ctx, l.Store, entryKey(s, p))
	if err != nil || !entry.Value.IsCall() {
		return nil, err
	}
	revisions, err := l.Latest(ctx, []string{entry.Value.Change})
	if r := revisions[entry.Value.Change]; r != nil {
		return r.Observation.Record, err
	}
	return nil, err
}
