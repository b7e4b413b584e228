package ledger

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/store"
)

// maxEventIDs is how many of its latest changes a finding lists.
const maxEventIDs = 100

// FindingFilter narrows a listing of findings. An empty field takes everything.
type FindingFilter struct {
	Statuses []finding.Status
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
func (l *Ledger) findingQueries(ctx context.Context, f FindingFilter) ([]store.Query, error) {
	if f.Address == "" || f.Resource != "" || f.State != "" {
		return f.queries(), nil
	}
	tenures, err := l.TenuresAt(ctx, "", f.Address)
	states := statesIn(tenures)
	if len(states) > maxMerged {
		return f.queries(), err
	}
	var queries []store.Query
	for _, state := range states {
		f.State = state
		queries = append(queries, f.queries()...)
	}
	return queries, err
}

func (f FindingFilter) takes(g *finding.Finding) bool {
	return (len(f.Statuses) == 0 || slices.Contains(f.Statuses, g.Status)) && g.Severity >= f.Severity &&
		!g.OpenedAt.Before(f.Since) && (f.Until.IsZero() || g.OpenedAt.Before(f.Until)) &&
		matches(f.Owner, g.Resource.Owner) && matches(f.State, g.Resource.State) && !OnlySharesName(f.Resource, g.Resource) &&
		(g.Status != finding.Reconciled || !ended(g).Before(f.CurrentAt) || g.Review != nil && g.Review.By == "")
}

func (f FindingFilter) takesChange(a *finding.Alert) bool {
	r := a.Resource
	return f.Address.Matches(r.Address) && matchesAny(f.Account, a.Account, r.Account) && matchesAny(f.Region, a.Region, r.Region) &&
		matchesAny(f.Service, a.Service, r.Service) && matchesAny(f.Call, a.Call) && matchesAny(f.Actor, a.Actor.Name) && matches(f.Origin, a.Origin)
}

// hasChange reads a finding's changes only if its resource does not already answer.
func (l *Ledger) hasChange(ctx context.Context, e *finding.Episode, f FindingFilter) (bool, error) {
	if f.takesChange(&finding.Alert{Resource: e.Finding.Resource}) {
		return true, nil
	}
	for entry, err := range l.entriesIn(ctx, e, true) {
		if err != nil || e.Announces(entry) && f.takesChange(entry.Alert()) {
			return err == nil, err
		}
	}
	return false, nil
}

// episodes streams at least the episodes that some filters take. One that closes meanwhile may be read from
// two partitions, and is given once.
func (l *Ledger) episodes(ctx context.Context, filters []FindingFilter) iter.Seq2[finding.Episode, error] {
	if len(filters) == 1 && !filters[0].CurrentAt.IsZero() {
		var parts []iter.Seq2[finding.Episode, error]
		for _, q := range currentQueries(filters[0].CurrentAt) {
			parts = append(parts, store.StreamValues[finding.Episode](ctx, l.Store, q))
		}
		seen := map[store.Key]bool{}
		return stream.Filter(stream.Concat(parts...), func(e finding.Episode) (bool, error) {
			repeated := seen[findingKey(&e)]
			seen[findingKey(&e)] = true
			return !repeated, nil
		})
	}
	queries, err := queriesFor(ctx, filters, l.findingQueries)
	if err != nil {
		return stream.Failed[finding.Episode](err)
	}
	streams := make([]iter.Seq2[finding.Episode, error], len(queries))
	for i, q := range queries {
		streams[i] = l.inOrderOfOpening(ctx, q)
	}
	return union(func(e finding.Episode) finding.Position { return opening(&e) }, streams)
}

// inOrderOfOpening streams a query's episodes. The indexes have that order, but those of one name are filed by resource.
func (l *Ledger) inOrderOfOpening(ctx context.Context, q store.Query) iter.Seq2[finding.Episode, error] {
	episodes := store.StreamValues[finding.Episode](ctx, l.Store, q)
	if q.Index != store.Primary {
		return episodes
	}
	return stream.Of(func(yield func(finding.Episode) bool) error {
		all, err := stream.Collect(episodes)
		if err != nil {
			return err
		}
		slices.SortFunc(all, func(a, b finding.Episode) int { return cmp.Compare(opening(&a), opening(&b)) })
		slices.Values(all)(yield)
		return nil
	})
}

// Findings streams the findings that any of the filters takes, in the order in which they opened
// unless a filter says otherwise. It reads indexes that may lag.
func (l *Ledger) Findings(ctx context.Context, filters ...FindingFilter) iter.Seq2[*finding.Finding, error] {
	return stream.Map(l.MatchingEpisodes(ctx, filters...), func(e *finding.Episode) (*finding.Finding, error) { return &e.Finding, nil })
}

// MatchingEpisodes is Findings with the stretch of history that each spans, so that its changes and decisions
// can be read without looking it up again.
func (l *Ledger) MatchingEpisodes(ctx context.Context, filters ...FindingFilter) iter.Seq2[*finding.Episode, error] {
	if l.remembered.serves(filters) {
		return l.rememberedEpisodes(ctx, filters[0])
	}
	return func(yield func(*finding.Episode, error) bool) {
		var streams []iter.Seq2[*finding.Episode, error]
		for _, group := range byResource(filters, func(f FindingFilter) string { return f.Resource }) {
			episodes := stream.Map(l.episodes(ctx, group), func(e finding.Episode) (*finding.Episode, error) { return &e, nil })
			streams = append(streams, stream.Filter(episodes, func(e *finding.Episode) (bool, error) { return l.takeEpisode(ctx, e, group) }))
		}
		union(opening, streams)(yield)
	}
}

// takeEpisode completes an episode's finding, and reports whether a filter takes it.
func (l *Ledger) takeEpisode(ctx context.Context, e *finding.Episode, filters []FindingFilter) (bool, error) {
	if err := l.complete(ctx, e); err != nil {
		return false, err
	}
	for _, f := range filters {
		if !f.takes(&e.Finding) {
			continue
		}
		switch taken, err := l.hasChange(ctx, e, f); {
		case err != nil:
			return false, err
		case taken && f.Brief:
			return true, nil
		case taken:
			return true, l.listEvents(ctx, e)
		}
	}
	return false, nil
}

// FindingWithEntries is Finding with the latest entries that put it out of line, oldest first.
func (l *Ledger) FindingWithEntries(ctx context.Context, id string) (*finding.Finding, []*finding.Entry, error) {
	e, err := l.episode(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	entries, err := l.latestAlerted(ctx, e, maxEventIDs)
	e.Finding.EventIDs = eventIDs(entries)
	return &e.Finding, entries, errors.Join(err, l.complete(ctx, e))
}

// FindingsOf gives the findings that a revision put some of its resources in.
func (l *Ledger) FindingsOf(ctx context.Context, r *Revision, wanted func(finding.Resource) bool) ([]*finding.Finding, error) {
	if !r.outOfLine() {
		return nil, nil
	}
	var found []*finding.Finding
	for _, at := range r.Entries {
		entry, err := store.Read[storedEntry](ctx, l.Store, entryKey(at.Subject, at.Position))
		if err != nil {
			return nil, err
		}
		if a := entry.Value.Alert(); a == nil || !wanted(a.Resource) {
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
func (l *Ledger) listEvents(ctx context.Context, e *finding.Episode) error {
	if e.Finding.Changes <= 1 {
		return nil
	}
	entries, err := l.latestAlerted(ctx, e, maxEventIDs)
	e.Finding.EventIDs = eventIDs(entries)
	return err
}

func eventIDs(entries []*finding.Entry) (ids []string) {
	for _, entry := range entries {
		if entry.EventID != "" {
			ids = append(ids, entry.EventID)
		}
	}
	return ids
}

// latestAlerted gives the entries that put an episode out of line, oldest first, back to so many changes ago.
func (l *Ledger) latestAlerted(ctx context.Context, e *finding.Episode, changes int) ([]*finding.Entry, error) {
	var entries []*finding.Entry
	for entry, err := range l.entriesIn(ctx, e, true) {
		if err != nil {
			return nil, err
		}
		if !e.Announces(entry) {
			continue
		}
		entries = append(entries, entry)
		if entry.Change != "" {
			changes--
		}
		if changes <= 0 {
			break
		}
	}
	slices.Reverse(entries)
	return entries, nil
}

// LatestChanges gives up to n of a finding's latest changes, as last amended, oldest first.
func (l *Ledger) LatestChanges(ctx context.Context, id string, n int) ([]*judge.Change, error) {
	e, err := l.episode(ctx, id)
	if err != nil {
		return nil, err
	}
	return l.LatestChangesIn(ctx, e, n)
}

// LatestChangesIn is LatestChanges for an episode that has been read.
func (l *Ledger) LatestChangesIn(ctx context.Context, e *finding.Episode, n int) ([]*judge.Change, error) {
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
	var changes []*judge.Change
	for _, key := range keys {
		if r := revisions[key]; r != nil {
			changes = append(changes, &r.Change)
		}
	}
	return changes, err
}
