package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/store"
)

// emergencies is the partition of Pending that lists the entries of emergency changes. Format 1 listed none.
const emergencies = "emergency"

// ErrNoEmergency means that no emergency change has the event id.
var ErrNoEmergency = errors.New("there is no such emergency change")

// A review can come after its finding has closed, so it is kept beside the history, not in it.
func reviewKey(s finding.Subject, r *finding.Review) store.Key {
	return store.At(historyOf(s), store.Join(reviewPrefix, s.Scope, store.Stamp(r.Of)))
}

// reviews holds some that were done on one resource, in the order of their changes.
type reviews []store.Stored[storedEntry]

func (l *Ledger) reviewsIn(ctx context.Context, e *finding.Episode) (reviews, error) {
	q := derivedFrom(e.Subject, reviewPrefix, "")
	q.From, q.To = q.From+string(e.First.Second()), q.From+string(e.Latest.Second())+"~"
	return stream.Collect(store.Stream[storedEntry](ctx, l.Store, q))
}

// reviewer names who did a review that an episode was owed, or gives "". The reviews must be that episode's.
func (done reviews) reviewer(r *finding.Review) string {
	for _, stored := range done {
		d, key := stored.Value.decision(), reviewKey(stored.Value.Subject, r)
		if stored.Key == key || d.EventID == "" && stored.Key.Sort > key.Sort {
			return d.By
		}
	}
	return ""
}

// reviewFinding stores a review for each of an episode's emergency changes that has none.
func (l *Ledger) reviewFinding(ctx context.Context, episode *finding.Episode, d finding.Decision) (changed bool, err error) {
	done, err := l.reviewsIn(ctx, episode)
	if err != nil {
		return false, err
	}
	var writes []store.Write
	for e, err := range l.entriesIn(ctx, episode, false) {
		if err != nil {
			return false, err
		}
		if e.Alert() != nil && e.Review() != nil && done.reviewer(e.Review()) == "" {
			writes = append(writes, reviewWrite(e, d))
		}
	}
	if len(writes) == 0 {
		return false, nil
	}
	// Changes of one second share a review.
	writes = slices.CompactFunc(writes, func(a, b store.Write) bool { return a.Key == b.Key })
	refresh, err := l.latestAlerts(ctx, episode, nil)
	if err != nil {
		return false, err
	}
	for chunk := range slices.Chunk(append(writes, l.enqueue(refresh...)...), store.MaxCommit) {
		if err := l.Store.Commit(ctx, chunk...); err != nil {
			return false, err
		}
	}
	return true, nil
}

func reviewWrite(of *finding.Entry, d finding.Decision) store.Write {
	d.EventID = of.EventID
	f := storedEntry{Entry: finding.Entry{Subject: of.Subject, Position: finding.At(d.At) + "+", Time: d.At, Event: &d}, Seq: 1}
	f.listAsDecision(d.At, finding.Fingerprint(of.Subject.Name, of.Subject.Scope, of.EventID))
	item := store.Item{Key: reviewKey(of.Subject, of.Review()), Version: 1, Body: f.encoded().body, Indexed: f.indexed}
	return store.Write{Item: item, If: store.IfNext}
}

// Emergency is what an emergency change did to one resource.
type Emergency struct {
	Review   finding.Review
	Resource finding.Resource
	Summary  string
	Severity severity.Level
	// Finding is nil if the change is in none.
	Finding *finding.Finding
}

// emergencyEntries gives the entries of emergency changes from a time on, oldest first. It reads an index that may lag.
func (l *Ledger) emergencyEntries(ctx context.Context, since time.Time) ([]storedEntry, error) {
	return store.Values[storedEntry](ctx, l.Store, between(store.Query{Index: store.Pending, Partition: emergencies}, since, time.Time{}))
}

// Unreviewed gives the emergency changes that are owed a review, oldest first.
func (l *Ledger) Unreviewed(ctx context.Context) ([]Emergency, error) {
	return l.UnreviewedSince(ctx, time.Time{})
}

// UnreviewedSince is Unreviewed for the changes from a time on.
func (l *Ledger) UnreviewedSince(ctx context.Context, since time.Time) ([]Emergency, error) {
	entries, err := l.emergencyEntries(ctx, since)
	if err != nil {
		return nil, err
	}
	keys := map[store.Key]bool{}
	for _, e := range entries {
		keys[reviewKey(e.Subject, e.Review())] = true
	}
	done, err := store.ReadAll[storedEntry](ctx, l.Store, slices.Collect(maps.Keys(keys)))
	if err != nil {
		return nil, err
	}
	var owed []Emergency
	for _, e := range entries {
		if done[reviewKey(e.Subject, e.Review())].Version > 0 {
			continue
		}
		emergency, err := l.emergencyOf(ctx, &e.Entry)
		if err != nil {
			return nil, err
		}
		if emergency.Review.By == "" {
			owed = append(owed, emergency)
		}
	}
	return owed, nil
}

// emergencyOf describes an entry that has a Review, and says who has done that.
func (l *Ledger) emergencyOf(ctx context.Context, e *finding.Entry) (Emergency, error) {
	emergency := Emergency{Review: *e.Review()}
	if a := e.Alert(); a != nil {
		emergency.Resource, emergency.Summary, emergency.Severity = a.Resource, a.Summary, a.Severity
		switch episode, err := l.episodeAt(ctx, e.Subject, e.Position); {
		case err == nil:
			done, err := l.reviewsIn(ctx, episode)
			emergency.Finding, emergency.Review.By = new(episode.Finding.AsOf(l.Now())), done.reviewer(e.Review())
			return emergency, err
		case !errors.Is(err, ErrNoFinding):
			return emergency, err
		}
	}
	revisions, err := l.Latest(ctx, []string{e.Change})
	if err != nil {
		return emergency, err
	}
	if r := revisions[e.Change]; r != nil && len(r.Change.Resources) > 0 {
		i := slices.IndexFunc(r.Change.Resources, func(t judge.Touched) bool { return target.ShortName(t.ID) == e.Subject.Name })
		touched := r.Change.Resources[max(i, 0)]
		emergency.Resource, emergency.Summary, emergency.Severity = touched.Resource, touched.Summary, touched.Severity
	}
	done, err := store.Read[storedEntry](ctx, l.Store, reviewKey(e.Subject, e.Review()))
	if done.Version > 0 {
		emergency.Review.By = done.Value.decision().By
	}
	return emergency, err
}

// ReviewChange records the review of one emergency change, which need be in no finding, and names who has done it.
// A repeat alters nothing. One that the rules forbid fails with a finding.Refusal.
func (l *Ledger) ReviewChange(ctx context.Context, eventID string, d finding.Decision) (reviewer string, changed bool, err error) {
	d.Verb, d.At = finding.MarkReviewed, l.Now().UTC()
	entries, err := l.emergencyEntries(ctx, time.Time{})
	if err != nil {
		return "", false, err
	}
	entries = slices.DeleteFunc(entries, func(e storedEntry) bool { return !strings.EqualFold(e.EventID, eventID) })
	if len(entries) == 0 {
		return "", false, fmt.Errorf("%q: %w", eventID, ErrNoEmergency)
	}
	for _, e := range entries {
		emergency, err := l.emergencyOf(ctx, &e.Entry)
		if err != nil {
			return "", changed, err
		}
		owed, err := d.Check(finding.Finding{Review: &emergency.Review}, []string{emergency.Review.Actor}, nil)
		if err != nil {
			return "", changed, err
		}
		if !owed {
			reviewer = cmp.Or(reviewer, emergency.Review.By)
			continue
		}
		if err := l.reviewEntry(ctx, &e.Entry, emergency.Finding, d); err != nil {
			return "", changed, err
		}
		reviewer, changed = d.By, true
	}
	return reviewer, changed, nil
}

// reviewEntry stores one review, and updates the messages of the finding that its change is in, which may be nil.
func (l *Ledger) reviewEntry(ctx context.Context, e *finding.Entry, in *finding.Finding, d finding.Decision) error {
	if in == nil {
		d.Finding = ""
		return l.Store.Commit(ctx, reviewWrite(e, d))
	}
	d.Finding = in.ID
	if err := l.Store.Commit(ctx, reviewWrite(e, d)); err != nil {
		return err
	}
	return l.Refresh(ctx, in.ID)
}
