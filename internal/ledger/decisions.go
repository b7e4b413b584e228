package ledger

import (
	"cmp"
	"context"
	"time"

	"github.com/driftledger/driftledger/internal/change/forecast"
	"github.com/driftledger/driftledger/internal/change/undo"
	"github.com/driftledger/driftledger/internal/cloudtrail"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/store"
)

// allDecisions is the partition that lists every decision, by time and by recording.
const allDecisions = "decision"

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
	if d.Verb == finding.Reopen && h.Value.Format != store.Format {
		// A timeline of format 1 does not know what was closed by hand. Fold it again, and start afresh.
		_, err := l.refold(ctx, &history{subject: at.Subject, evidence: at.First, head: h})
		return false, cmp.Or(err, store.ErrConflict)
	}
	episode, err := l.episodeAt(ctx, at.Subject, at.First)
	if err == nil {
		err = l.complete(ctx, episode)
	}
	if err != nil {
		return false, err
	}
	barred, err := l.barredFrom(ctx, d.Verb, episode)
	if err != nil {
		return false, err
	}
	d.Finding = episode.Finding.ID
	if d.Verb == finding.Undo || d.Verb == finding.Approve || d.Verb == finding.Close {
		d.Seen = new(episode.Finding.Changes)
	}
	if d.Verb == finding.Undo && h.Value.Format == store.Format {
		d.Covers = h.Value.Timeline.Settings.Drift()
	}
	switch alters, err := d.Check(episode.Finding, barred, may); {
	case err != nil:
		return false, err
	case d.Verb == finding.MarkReviewed:
		return l.reviewFinding(ctx, episode, d)
	case !alters:
		return false, nil
	case d.Verb == finding.Reopen && !h.Value.Timeline.CanReopen(episode):
		return false, finding.Refusal("its drift is no longer followed: it is gone, or is in a later finding of the resource")
	}

	f := storedEntry{Entry: d.Entry(episode, h.Value.Timeline), Seq: 1, alerts: true}
	f.listAsDecision(d.At, d.Finding)
	f.indexed.Set(store.ByState, store.At(decisionsOf(at.Subject), string(f.Position)))
	_, err = l.refold(ctx, &history{subject: at.Subject, entries: []*storedEntry{&f}, head: h})
	return true, err
}

// listAsDecision files an entry among all decisions. about tells it from others of the same time.
func (f *storedEntry) listAsDecision(at time.Time, about string) {
	f.indexed.Set(store.ByTime, store.At(allDecisions, store.Join(store.Stamp(at), string(f.Position), about)))
	f.indexed.Set(store.ByRecording, f.indexed.In(store.ByTime))
}

// barredFrom names those whose changes in an episode keep them from a decision.
func (l *Ledger) barredFrom(ctx context.Context, verb finding.Verb, episode *finding.Episode) (actors []string, err error) {
	if !verb.Bars(&finding.Alert{Severity: episode.Finding.Severity}) { // not even by its gravest change
		return nil, nil
	}
	for e, err := range l.entriesIn(ctx, episode, false) {
		if err != nil {
			return nil, err
		}
		if a := e.Alert(); a != nil && verb.Bars(a) {
			actors = append(actors, a.Actor.Name)
		}
	}
	return append(actors, episode.Finding.Actor), nil // a plan may have carried that over from an earlier episode
}

// DecisionsOn gives the decisions that bear on a finding, whatever id it had when they were taken.
// It reads an index that may lag.
func (l *Ledger) DecisionsOn(ctx context.Context, id string) ([]finding.Decision, error) {
	episode, err := l.episode(ctx, id)
	if err != nil {
		return nil, err
	}
	return l.decisionsIn(ctx, episode)
}

func (l *Ledger) decisionsIn(ctx context.Context, episode *finding.Episode) ([]finding.Decision, error) {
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
	return l.withReviews(ctx, episode, decisions)
}

// withReviews adds an episode's reviews, which are not among its entries, to its other decisions.
func (l *Ledger) withReviews(ctx context.Context, episode *finding.Episode, decisions []finding.Decision) ([]finding.Decision, error) {
	if episode.Finding.Review == nil {
		return decisions, nil
	}
	done, err := l.reviewsIn(ctx, episode)
	for _, review := range done {
		decisions = append(decisions, *review.Value.decision())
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
		if s.Standing != finding.Drifted || s.Forecast.Next != forecast.Blind && !undo.InCode(s) {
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
