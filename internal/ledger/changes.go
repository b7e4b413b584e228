package ledger

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/drift"
	"github.com/driftledger/driftledger/internal/drift/origin"
	"github.com/driftledger/driftledger/internal/drift/severity"
	"github.com/driftledger/driftledger/internal/drift/target"
)

// Filter narrows a listing. An empty field takes everything.
type Filter struct {
	Since, Until time.Time // Until is excluded
	Account      string
	Actor        string // a name, in any letter case
	Origin       origin.Origin
	OutOfBand    bool
	Owner        string
	State        string
	Resource     string // an id, a name or an ARN
	Address      AddressPattern
	Region       string
	Service      string // in any letter case, as is Call
	Call         string
	Severity     severity.Level // the lowest to take
	Status       drift.Status   // of a finding that the change is in; only Changes looks at it
}

// query picks the narrowest order that holds every change that the filter takes.
func (f Filter) query() Query {
	q := Query{Index: ByTime, Partition: "change"}
	switch {
	case f.Resource != "":
		q = entriesFrom(target.ShortName(f.Resource), "")
	case f.Actor != "":
		q = Query{Index: ByActor, Partition: actorPartition(f.Actor)}
	case f.State != "":
		q = Query{Index: ByState, Partition: join("change", f.State)}
	case f.Owner != "":
		q = Query{Index: ByOwner, Partition: join("change", f.Owner)}
	}
	return between(q, f.Since, f.Until)
}

// between narrows a query whose sort keys, after its From, start with a position.
func between(q Query, since, until time.Time) Query {
	prefix := q.From
	if !since.IsZero() {
		q.From = prefix + string(drift.At(since))
	}
	if !until.IsZero() {
		q.To = prefix + string(drift.At(until))
	}
	return q
}

func (f Filter) takes(c *drift.Change) bool {
	return c.Effect.Stored() && fits(f.Account, c.Account) && fits(f.Origin, c.Origin) && (c.OutOfBand || !f.OutOfBand) &&
		spells(f.Actor, c.Actor.Name) && spells(f.Call, c.Call) &&
		slices.ContainsFunc(c.Resources, func(t drift.Touched) bool {
			return f.reaches(t.Resource) && cmp.Or(t.Severity, c.Severity) >= f.Severity &&
				spells(f.Region, c.Region, t.Region) && spells(f.Service, c.Service, t.Service)
		})
}

func (f Filter) reaches(r drift.Resource) bool {
	return fits(f.Owner, r.Owner) && fits(f.State, r.State) && f.Address.Matches(r.Address) && !namesake(f.Resource, r)
}

// namesake reports a resource that only shares its name with an ARN. The history of a name holds
// every change to it, but an ARN means just one of its resources.
func namesake(name string, r drift.Resource) bool {
	return strings.HasPrefix(name, "arn:") && r.ARN != "" && r.ARN != name && target.ShortName(r.ARN) == target.ShortName(name)
}

func fits[T ~string](want, got T) bool { return want == "" || want == got }

// spells is fits for any of several values, in any letter case.
func spells(want string, got ...string) bool {
	return want == "" || slices.ContainsFunc(got, func(s string) bool { return strings.EqualFold(want, s) })
}

// Changes streams the stored changes and failed calls, as last amended, oldest first.
func (l *Ledger) Changes(ctx context.Context, f Filter) iter.Seq2[*drift.Change, error] {
	return func(yield func(*drift.Change, error) bool) {
		queries, err := l.changeQueries(ctx, f)
		if err != nil {
			yield(nil, err)
			return
		}
		for page, err := range l.revisions(ctx, queries...) {
			if err != nil {
				yield(nil, err)
				return
			}
			for _, r := range page {
				taken := f.takes(&r.Change)
				if taken && f.Status != "" {
					found, err := l.findingsOf(ctx, r, f.reaches)
					if err != nil {
						yield(nil, err)
						return
					}
					taken = slices.ContainsFunc(found, func(g *drift.Finding) bool { return g.Status == f.Status })
				}
				if taken && !yield(&r.Change, nil) {
					return
				}
			}
		}
	}
}

// LastChange gives the time of the last of all Changes, or zero if there is none.
func (l *Ledger) LastChange(ctx context.Context) (time.Time, error) {
	q := Filter{}.query()
	q.Descending = true
	for found, err := range query[filed](ctx, l.store, q) {
		var page []*Revision
		if err == nil {
			page, err = l.revisionsAt(ctx, []filed{found.value})
		}
		if err != nil {
			return time.Time{}, err
		}
		if len(page) > 0 && (Filter{}).takes(&page[0].Change) {
			return page[0].Change.Time, nil
		}
	}
	return time.Time{}, nil
}

// HasChangesBefore reports whether anything is stored from before a time.
func (l *Ledger) HasChangesBefore(ctx context.Context, t time.Time) (bool, error) {
	q := Filter{Until: t}.query()
	q.Limit = 1
	first, err := values[filed](ctx, l.store, q)
	return len(first) > 0, err
}

// changeQueries leads from an address to the histories of what it has held or, if those are many, to their states.
func (l *Ledger) changeQueries(ctx context.Context, f Filter) ([]Query, error) {
	if f.Address == "" || f.Resource != "" {
		return []Query{f.query()}, nil
	}
	tenures, err := l.TenuresAt(ctx, f.State, f.Address)
	if err != nil {
		return nil, err
	}
	var queries []Query
	if names := namesIn(tenures); len(names) <= mostMerged {
		for _, name := range names {
			queries = append(queries, between(entriesFrom(name, ""), f.Since, f.Until))
		}
	} else if states := statesIn(tenures); len(states) <= mostMerged {
		for _, state := range states {
			queries = append(queries, Filter{Since: f.Since, Until: f.Until, State: state}.query())
		}
	} else {
		queries = []Query{f.query()}
	}
	return queries, nil
}

// KeysSince gives the keys of all that is stored from a time on, oldest first, so many at a time.
func (l *Ledger) KeysSince(ctx context.Context, since time.Time, size int) iter.Seq2[[]string, error] {
	return func(yield func([]string, error) bool) {
		var keys []string
		for found, err := range query[filed](ctx, l.store, Filter{Since: since}.query()) {
			if err != nil {
				yield(nil, err)
				return
			}
			if keys = append(keys, found.value.Change); len(keys) == size {
				if !yield(keys, nil) {
					return
				}
				keys = nil
			}
		}
		yield(keys, nil)
	}
}

// revisions follows entries to their changes, a page at a time. The entries of one change are neighbours.
func (l *Ledger) revisions(ctx context.Context, queries ...Query) iter.Seq2[[]*Revision, error] {
	const pageSize = 200
	return func(yield func([]*Revision, error) bool) {
		var page []filed
		for found, err := range merged(ctx, l.store, queries, func(f *filed) drift.Position { return f.Position }) {
			if err != nil {
				yield(nil, err)
				return
			}
			if found.value.Change == "" || found.value.Event != nil && !found.value.IsCall() {
				continue
			}
			if n := len(page) - 1; n >= 0 && page[n].Change == found.value.Change {
				page[n].Seq = max(page[n].Seq, found.value.Seq)
				continue
			}
			if len(page) == pageSize {
				revisions, err := l.revisionsAt(ctx, page)
				if !yield(revisions, err) || err != nil {
					return
				}
				page = page[:0]
			}
			page = append(page, found.value)
		}
		yield(l.revisionsAt(ctx, page))
	}
}

func (l *Ledger) revisionsAt(ctx context.Context, entries []filed) ([]*Revision, error) {
	var (
		keys    []Key
		watched []string // a watcher does not know which revision is the last
	)
	for _, e := range entries {
		if e.Seq == 0 {
			watched = append(watched, e.Change)
		} else {
			keys = append(keys, revisionKey(e.Change, e.Seq))
		}
	}
	exact, err := getAll[*Revision](ctx, l.store, keys)
	if err != nil {
		return nil, err
	}
	latest, err := l.Latest(ctx, watched)
	if err != nil {
		return nil, err
	}
	var revisions []*Revision
	for _, e := range entries {
		r := latest[e.Change]
		if e.Seq != 0 {
			r = exact[revisionKey(e.Change, e.Seq)].value
		}
		if r == nil {
			return nil, fmt.Errorf("the ledger is damaged: change %s is listed, and is not there", e.Change)
		}
		// A pointer that is left where an import was, or where the change once seemed to be, is not its place.
		if strings.HasPrefix(string(e.Position), string(drift.At(r.Change.Time))+"-") {
			revisions = append(revisions, r)
		}
	}
	return revisions, nil
}
