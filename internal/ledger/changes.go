package ledger

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/change/origin"
	"github.com/driftledger/driftledger/internal/change/severity"
	"github.com/driftledger/driftledger/internal/change/target"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/store"
)

// Filter narrows a listing. An empty field takes everything.
type Filter struct {
	Since, Until time.Time // Until is excluded
	Account      string
	Actor        string // a name, in any letter case
	Origin       origin.Origin
	OutOfBand    bool
	Emergency    bool
	Owner        string
	State        string
	Resource     string // an id, a name or an ARN
	Address      AddressPattern
	Region       string
	Service      string // in any letter case, as is Call
	Call         string
	Severity     severity.Level // the lowest to take
	Status       finding.Status // of a finding that the change is in
}

// query picks the narrowest order that holds every change that the filter takes.
func (f Filter) query() store.Query {
	q := store.Query{Index: store.ByTime, Partition: everyChange}
	switch {
	case f.Resource != "":
		q = entriesFrom(target.ShortName(f.Resource), "")
	case f.Actor != "":
		q = actorHeading(f.Actor).query()
	case f.State != "":
		q = stateHeading(f.State).query()
	case f.Owner != "":
		q = ownerHeading(f.Owner).query()
	}
	return between(q, f.Since, f.Until)
}

// between narrows a query whose sort keys, after its From, start with a position.
func between(q store.Query, since, until time.Time) store.Query {
	prefix := q.From
	if !since.IsZero() {
		q.From = prefix + string(finding.At(since))
	}
	if !until.IsZero() {
		q.To = prefix + string(finding.At(until))
	}
	return q
}

func (f Filter) takes(c *judge.Change) bool {
	return c.Effect.Stored() && matches(f.Account, c.Account) && matches(f.Origin, c.Origin) && (c.OutOfBand || !f.OutOfBand) &&
		matchesAny(f.Actor, c.Actor.Name) && matchesAny(f.Call, c.Call) && (c.Emergency != "" || !f.Emergency) &&
		slices.ContainsFunc(c.Resources, func(t judge.Touched) bool {
			return f.takesResource(t.Resource) && cmp.Or(t.Severity, c.Severity) >= f.Severity &&
				matchesAny(f.Region, c.Region, t.Region) && matchesAny(f.Service, c.Service, t.Service)
		})
}

// Selects applies the filter to a change that did not come from the ledger, so with no index to narrow
// by time or resource. It ignores Status.
func (f Filter) Selects(c *judge.Change) bool {
	named := func(t judge.Touched) bool {
		name := target.ShortName(f.Resource)
		return t.Address == f.Resource || target.ShortName(t.ID) == name || target.ShortName(t.ARN) == name
	}
	return f.takes(c) && !c.Time.Before(f.Since) && (f.Until.IsZero() || c.Time.Before(f.Until)) &&
		(f.Resource == "" || slices.ContainsFunc(c.Resources, named))
}

func (f Filter) takesResource(r finding.Resource) bool {
	return matches(f.Owner, r.Owner) && matches(f.State, r.State) && f.Address.Matches(r.Address) && !OnlySharesName(f.Resource, r)
}

// OnlySharesName reports a resource that only shares its name with an ARN. The history of a name holds
// every change to it, but an ARN means just one of its resources.
func OnlySharesName(name string, r finding.Resource) bool {
	return strings.HasPrefix(name, "arn:") && r.ARN != "" && r.ARN != name && target.ShortName(r.ARN) == target.ShortName(name)
}

func matches[T ~string](want, got T) bool { return want == "" || want == got }

// matchesAny is matches for any of several values, in any letter case.
func matchesAny(want string, got ...string) bool {
	return want == "" || slices.ContainsFunc(got, func(s string) bool { return strings.EqualFold(want, s) })
}

// Revisions streams the last revision of each stored change and failed call that any of the filters takes, oldest first.
func (l *Ledger) Revisions(ctx context.Context, filters ...Filter) iter.Seq2[*Revision, error] {
	var streams []iter.Seq2[*Revision, error]
	for _, group := range byResource(filters, func(f Filter) string { return f.Resource }) {
		streams = append(streams, l.takenRevisions(ctx, group))
	}
	return union((*Revision).position, streams)
}

// takenRevisions is Revisions for filters that have the same Resource.
func (l *Ledger) takenRevisions(ctx context.Context, filters []Filter) iter.Seq2[*Revision, error] {
	queries, err := queriesFor(ctx, filters, l.changeQueries)
	if err != nil {
		return stream.Failed[*Revision](err)
	}
	return stream.Filter(l.revisions(ctx, queries...), func(r *Revision) (bool, error) {
		for _, f := range filters {
			if taken, err := l.takesRevision(ctx, f, r); taken || err != nil {
				return taken, err
			}
		}
		return false, nil
	})
}

func (l *Ledger) takesRevision(ctx context.Context, f Filter, r *Revision) (bool, error) {
	if taken := f.takes(&r.Change); !taken || f.Status == "" {
		return taken, nil
	}
	found, err := l.FindingsOf(ctx, r, f.takesResource)
	return slices.ContainsFunc(found, func(g *finding.Finding) bool { return g.Status == f.Status }), err
}

// Changes is Revisions with only the verdicts.
func (l *Ledger) Changes(ctx context.Context, filters ...Filter) iter.Seq2[*judge.Change, error] {
	return stream.Map(l.Revisions(ctx, filters...), func(r *Revision) (*judge.Change, error) { return &r.Change, nil })
}

// RevisionsNaming streams the last revision of each change in the histories of some names, oldest first.
func (l *Ledger) RevisionsNaming(ctx context.Context, names []string) iter.Seq2[*Revision, error] {
	queries := make([]store.Query, len(names))
	for i, name := range names {
		queries[i] = entriesFrom(name, "")
	}
	return l.revisions(ctx, queries...)
}

// FirstChange gives the time of the first of all Changes, or zero if there is none. It reads no later one.
func (l *Ledger) FirstChange(ctx context.Context) (time.Time, error) {
	return l.timeOfFirst(ctx, Filter{}.query())
}

// LastChange gives the time of the last of all Changes, or zero if there is none.
func (l *Ledger) LastChange(ctx context.Context) (time.Time, error) {
	q := Filter{}.query()
	q.Descending = true
	return l.timeOfFirst(ctx, q)
}

// timeOfFirst tries one entry before it streams them all: a store reads a whole page ahead, and the first nearly always serves.
func (l *Ledger) timeOfFirst(ctx context.Context, q store.Query) (time.Time, error) {
	one := q
	one.Limit = 1
	entries, err := stream.Collect(l.calls(ctx, one))
	if err != nil || len(entries) == 0 {
		return time.Time{}, err
	}
	if first, err := l.revisionsAt(ctx, entries[:1]); err == nil && len(first) > 0 && (Filter{}).takes(&first[0].Change) {
		return first[0].Change.Time, nil
	}
	for c, err := range l.pagedChanges(ctx, Filter{}, q, 1) {
		if err != nil {
			return time.Time{}, err
		}
		return c.Time, nil
	}
	return time.Time{}, nil
}

// NewestChanges streams the changes that a filter takes, newest first, and reads pageSize of them at a time.
func (l *Ledger) NewestChanges(ctx context.Context, f Filter, pageSize int) iter.Seq2[*judge.Change, error] {
	q := f.query()
	q.Descending = true
	return l.pagedChanges(ctx, f, q, pageSize)
}

func (l *Ledger) pagedChanges(ctx context.Context, f Filter, q store.Query, pageSize int) iter.Seq2[*judge.Change, error] {
	read := func(page []storedEntry) ([]*Revision, error) { return l.revisionsAt(ctx, page) }
	revisions := stream.Paged(l.calls(ctx, q), pageSize, read)
	changes := stream.Map(revisions, func(r *Revision) (*judge.Change, error) { return &r.Change, nil })
	return stream.Filter(changes, func(c *judge.Change) (bool, error) { return f.takes(c), nil })
}

// maxMerged is how many partitions a listing reads side by side. Each holds a page in memory.
const maxMerged = 32

// changeQueries leads from an address to the histories of what it has held or, if those are many, to their states.
func (l *Ledger) changeQueries(ctx context.Context, f Filter) ([]store.Query, error) {
	if f.Address == "" || f.Resource != "" {
		return []store.Query{f.query()}, nil
	}
	tenures, err := l.TenuresAt(ctx, f.State, f.Address)
	if err != nil {
		return nil, err
	}
	var queries []store.Query
	if names := NamesIn(tenures); len(names) <= maxMerged {
		for _, name := range names {
			queries = append(queries, between(entriesFrom(name, ""), f.Since, f.Until))
		}
	} else if states := statesIn(tenures); len(states) <= maxMerged {
		for _, state := range states {
			queries = append(queries, Filter{Since: f.Since, Until: f.Until, State: state}.query())
		}
	} else {
		queries = []store.Query{f.query()}
	}
	return queries, nil
}

// Listed is the key of a change, with its time.
type Listed struct {
	Key  string
	Time time.Time
}

// ListedSince streams all that is stored from a time on, oldest first.
func (l *Ledger) ListedSince(ctx context.Context, since time.Time) iter.Seq2[Listed, error] {
	entries := l.calls(ctx, Filter{Since: since}.query())
	return stream.Map(entries, func(f storedEntry) (Listed, error) { return Listed{f.Change, f.Position.Time()}, nil })
}

// KeysSince is ListedSince with only the keys.
func (l *Ledger) KeysSince(ctx context.Context, since time.Time) iter.Seq2[string, error] {
	return stream.Map(l.ListedSince(ctx, since), func(c Listed) (string, error) { return c.Key, nil })
}

// revisions follows entries to their changes.
func (l *Ledger) revisions(ctx context.Context, queries ...store.Query) iter.Seq2[*Revision, error] {
	const pageSize = 200
	return stream.Paged(l.calls(ctx, queries...), pageSize, func(page []storedEntry) ([]*Revision, error) { return l.revisionsAt(ctx, page) })
}

// calls merges queries that run in one direction, and gives one entry for each position that a change has there.
func (l *Ledger) calls(ctx context.Context, queries ...store.Query) iter.Seq2[storedEntry, error] {
	var streams []iter.Seq2[storedEntry, error]
	direction := 1
	for _, q := range queries {
		streams = append(streams, store.StreamValues[storedEntry](ctx, l.Store, q))
		if q.Index == store.ByTime {
			streams = append(streams, l.timelyEntries(ctx, q))
		} else if q.Index != store.Primary {
			streams = append(streams, l.listedEntries(ctx, q))
		}
		if q.Descending {
			direction = -1
		}
	}
	merged := stream.Merge(func(a, b storedEntry) int { return direction * cmp.Compare(a.Position, b.Position) }, streams...)
	// The entries of one change are neighbours, and the one with the highest number is of its last revision.
	return stream.Of(func(yield func(storedEntry) bool) error {
		var last storedEntry
		for f, err := range merged {
			switch {
			case err != nil:
				return err
			case f.Change == "" || f.Event != nil && !f.IsCall():
			case f.Change == last.Change && f.Position == last.Position:
				if f.Seq > last.Seq {
					last = f
				}
			case last.Change != "" && !yield(last):
				return nil
			default:
				last = f
			}
		}
		if last.Change != "" {
			yield(last)
		}
		return nil
	})
}

func (l *Ledger) revisionsAt(ctx context.Context, entries []storedEntry) ([]*Revision, error) {
	var (
		keys    []store.Key
		pointed []string // a pointer does not know which revision is the last
	)
	for _, e := range entries {
		if e.Seq == 0 {
			pointed = append(pointed, e.Change)
		} else if e.revision == nil {
			keys = append(keys, revisionKey(e.Change, e.Seq))
		}
	}
	exact, err := store.ReadAll[*Revision](ctx, l.Store, keys)
	if err != nil {
		return nil, err
	}
	latest, err := l.lastRevisions(ctx, pointed, false)
	if err != nil {
		return nil, err
	}
	var revisions []*Revision
	for _, e := range entries {
		r := latest[e.Change]
		if e.Seq != 0 {
			r = cmp.Or(e.revision, exact[revisionKey(e.Change, e.Seq)].Value)
		}
		if r == nil && e.listed {
			continue
		}
		if r == nil {
			return nil, fmt.Errorf("the ledger is damaged: change %s is listed, and is not there", e.Change)
		}
		// A pointer that is left where an import was, or where the change once seemed to be, is not its place.
		if strings.HasPrefix(string(e.Position), string(finding.At(r.Change.Time))+"-") {
			revisions = append(revisions, r)
		}
	}
	return revisions, nil
}
