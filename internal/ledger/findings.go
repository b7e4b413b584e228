package ledger

import (
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/drift"
	"github.com/driftledger/driftledger/internal/drift/origin"
	"github.com/driftledger/driftledger/internal/drift/severity"
)

// mostEventIDs is how many of its latest changes a finding lists.
const mostEventIDs = 100

// FindingFilter narrows a listing of findings. An empty field takes everything.
type FindingFilter struct {
	Statuses []drift.Status
	Owner    string
	State    string
	Resource string         // an id, a name or an ARN
	Severity severity.Level // the lowest to take
	// Since and Until bound when it opened. Until is excluded.
	Since, Until time.Time

	// One of its changes must fit all of these, as in a Filter.
	Address                               AddressPattern
	Account, Region, Service, Call, Actor string
	Origin                                origin.Origin

	// CurrentAt leaves out the findings that were done with before a time: reconciled, and owed no
	// review. It reads none of those, and gives the rest in no particular order.
	CurrentAt time.Time
	// Brief gives each finding only its latest event id, which saves reading its history.
	Brief bool
}

// findingQueries leads from an address to the findings of its states. The history of a part's own
// name would not do, as its finding may be its whole's.
func (l *Ledger) findingQueries(ctx context.Context, f FindingFilter) ([]Query, error) {
	if f.Address == "" || f.Resource != "" || f.State != "" {
		return f.queries(), nil
	}
	tenures, err := l.TenuresAt(ctx, "", f.Address)
	states := statesIn(tenures)
	if len(states) > mostMerged {
		return f.queries(), err
	}
	var queries []Query
	for _, f.State = range states {
		queries = append(queries, f.queries()...)
	}
	return queries, err
}

func (f FindingFilter) takes(g *drift.Finding) bool {
	return (len(f.Statuses) == 0 || slices.Contains(f.Statuses, g.Status)) && g.Severity >= f.Severity &&
		!g.OpenedAt.Before(f.Since) && (f.Until.IsZero() || g.OpenedAt.Before(f.Until)) &&
		fits(f.Owner, g.Resource.Owner) && fits(f.State, g.Resource.State) && !namesake(f.Resource, g.Resource) &&
		(g.Status != drift.Reconciled || !ended(g).Before(f.CurrentAt) || g.Review != nil && g.Review.By == "")
}

func (f FindingFilter) takesChange(a *drift.Alert) bool {
	r := a.Resource
	return f.Address.Matches(r.Address) && spells(f.Account, a.Account, r.Account) && spells(f.Region, a.Region, r.Region) &&
		spells(f.Service, a.Service, r.Service) && spells(f.Call, a.Call) && spells(f.Actor, a.Actor.Name) && fits(f.Origin, a.Origin)
}

// hasChange reads a finding's changes only if its resource does not already answer.
func (l *Ledger) hasChange(ctx context.Context, e *drift.Episode, f FindingFilter) (bool, error) {
	if f.takesChange(&drift.Alert{Resource: e.Finding.Resource}) {
		return true, nil
	}
	for entry, err := range l.entriesIn(ctx, e, true) {
		if err != nil || e.Announces(entry) && f.takesChange(entry.Alert()) {
			return err == nil, err
		}
	}
	return false, nil
}

// episodes streams at least the episodes that a filter takes, each once. It ends after an error.
func (l *Ledger) episodes(ctx context.Context, f FindingFilter) iter.Seq2[stored[drift.Episode], error] {
	if !f.CurrentAt.IsZero() {
		return inTurn[drift.Episode](ctx, l.store, currentQueries(f.CurrentAt))
	}
	return func(yield func(stored[drift.Episode], error) bool) {
		queries, err := l.findingQueries(ctx, f)
		if err != nil {
			yield(stored[drift.Episode]{}, err)
			return
		}
		var last Key // one that closes meanwhile may be read from two partitions
		for found, err := range merged(ctx, l.store, queries, opening) {
			if (err != nil || found.key != last) && !yield(found, err) {
				return
			}
			last = found.key
		}
	}
}

// Findings streams findings, in the order in which they opened unless the filter says otherwise.
// It reads indexes that may lag.
func (l *Ledger) Findings(ctx context.Context, f FindingFilter) iter.Seq2[*drift.Finding, error] {
	return func(yield func(*drift.Finding, error) bool) {
		for found, err := range l.episodes(ctx, f) {
			episode, taken := &found.value, false
			if err == nil {
				err = l.complete(ctx, episode)
			}
			if err == nil && f.takes(&episode.Finding) {
				taken, err = l.hasChange(ctx, episode, f)
			}
			if taken && !f.Brief {
				err = l.listEvents(ctx, episode)
			}
			if (taken || err != nil) && !yield(&episode.Finding, err) || err != nil {
				return
			}
		}
	}
}

// findingsOf gives the findings that a revision put some of its resources in.
func (l *Ledger) findingsOf(ctx context.Context, r *Revision, wanted func(drift.Resource) bool) ([]*drift.Finding, error) {
	if !slices.ContainsFunc(r.Change.Resources, func(t drift.Touched) bool { return t.Finding != "" }) {
		return nil, nil
	}
	var found []*drift.Finding
	for _, at := range r.Entries {
		entry, err := get[filed](ctx, l.store, entryKey(at.Subject, at.Position))
		if err != nil {
			return nil, err
		}
		if a := entry.value.Alert(); a == nil || !wanted(a.Resource) {
			continue
		}
		e, err := l.episodeAt(ctx, at.Subject, at.Position)
		if errors.Is(err, ErrNoFinding) {
			continue
		}
		if err == nil {
			err = l.complete(ctx, e)
		}
		if err != nil {
			return nil, err
		}
		found = append(found, &e.Finding)
	}
	return found, nil
}

// listEvents fills in a finding's event ids from its history. The stored finding has only the
// latest, so that writing it costs the same however many changes it has.
func (l *Ledger) listEvents(ctx context.Context, e *drift.Episode) error {
	if e.Finding.Changes <= 1 {
		return nil
	}
	entries, err := l.latestAlerted(ctx, e, mostEventIDs)
	e.Finding.EventIDs = eventIDs(entries)
	return err
}

func eventIDs(entries []*drift.Entry) (ids []string) {
	for _, entry := range entries {
		if entry.EventID != "" {
			ids = append(ids, entry.EventID)
		}
	}
	return ids
}

// latestAlerted gives the entries that put an episode out of line, oldest first, back to so many changes ago.
func (l *Ledger) latestAlerted(ctx context.Context, e *drift.Episode, changes int) ([]*drift.Entry, error) {
	var entries []*drift.Entry
	for entry, err := range l.entriesIn(ctx, e, true) {
		if err != nil {
			return nil, err
		}
		if !e.Announces(entry) {
			continue
		}
		if entries = append(entries, entry); entry.Change != "" {
			if changes--; changes <= 0 {
				break
			}
		}
	}
	slices.Reverse(entries)
	return entries, nil
}

// LatestChanges gives up to n of a finding's latest changes, as last amended, oldest first.
func (l *Ledger) LatestChanges(ctx context.Context, id string, n int) ([]*drift.Change, error) {
	e, err := l.episode(ctx, id)
	if err != nil {
		return nil, err
	}
	entries, err := l.latestAlerted(ctx, e, n)
	if err != nil {
		return nil, err
	}
	var keys []string
	for _, entry := range entries {
		if entry.Change != "" {
			keys = append(keys, entry.Change)
		}
	}
	revisions, err := l.Latest(ctx, keys)
	var changes []*drift.Change
	for _, key := range keys {
		if r := revisions[key]; r != nil {
			changes = append(changes, &r.Change)
		}
	}
	return changes, err
}
