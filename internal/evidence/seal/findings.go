package seal

import (
	"context"
	"crypto/sha256"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/store"
)

// Copy is the entry of a finding as it stood. The one with the highest Seq stands for the finding.
type Copy struct {
	Kind string `json:"kind"`
	// Day is the earliest on which the finding was ever taken to have opened, so that a bundle that has one copy has the later ones.
	Day        string    `json:"day"`
	Order      string    `json:"order"`
	RecordedAt time.Time `json:"recorded_at"`
	ID         string    `json:"id"`
	Seq        int       `json:"seq"`
	// Subject and First are where in the ledger its history begins.
	Subject finding.Subject  `json:"subject"`
	First   finding.Position `json:"first"`
	// Finding is nil once it has been withdrawn, or merged into another. Its exception has not been checked for expiry.
	Finding *finding.Finding `json:"finding,omitzero"`
	// Evidence is what opened and closed it, unless changes and decisions did, which are entries of their own.
	Evidence []Evidence `json:"evidence,omitempty"`
}

// storedCopy is a copy's item. Like a marker, it has its sealer's turn for a version.
type storedCopy struct {
	Seal  int            `json:"seal"`
	Entry jsontext.Value `json:"entry"`
}

// copiesOf is the partition that holds the copies of one resource's findings, by order.
func copiesOf(s finding.Subject) string { return store.Join("copy", s.Name, s.Scope) }

func (s storedCopy) decode() (Copy, error) {
	return store.Decode[Copy](store.Item{Key: sealKey(s.Seal), Body: s.Entry})
}

type digest [sha256.Size]byte

func digestOf(values ...any) digest { return sha256.Sum256(store.Encode(values)) }

// likeness stands for a finding when it is compared. It is zero for no finding.
type likeness struct {
	// outcome covers when and how it opened and closed, how serious it is, and what was decided.
	outcome digest
	review  digest
	// details covers all that is stored of it, which one more change alters.
	details digest
}

func likenessOf(f *finding.Finding) likeness {
	if f == nil {
		return likeness{}
	}
	stored := *f
	stored.EventIDs, stored.NextStep = nil, ""
	return likeness{
		outcome: digestOf(f.Kind, f.Status, f.Severity, f.OpenedAt, f.ClosedAt, f.How, f.Evidence, f.AcknowledgedBy, f.Assignee, f.Undo, f.Exception, f.Request),
		review:  digestOf(f.Review),
		details: digestOf(&stored),
	}
}

// follows reports whether a stored finding is the one that its history gives. Either may be nil.
// It leaves out what is rightly stored as it was when the history was last read, such as a state's owner.
func follows(stored, derived *finding.Episode, now time.Time) bool {
	if stored == nil || derived == nil {
		return stored == derived
	}
	a, b := stored.Finding.AsOf(now), derived.Finding.AsOf(now)
	x, y := likenessOf(&a), likenessOf(&b)
	return x.outcome == y.outcome && x.review == y.review && a.Changes == b.Changes && a.Actor == b.Actor && a.Origin == b.Origin && a.Resource.ID == b.Resource.ID
}

func findingOf(e *finding.Episode) *finding.Finding {
	if e == nil {
		return nil
	}
	return &e.Finding
}

// historyPlace is a place in one resource's history.
type historyPlace struct {
	subject  finding.Subject
	position finding.Position
}

// tracked is one finding as last sealed, and as the ledger lists it. Either may be missing.
type tracked struct {
	last           Copy // without its Finding, or the values in its Evidence
	sealed, listed likeness
	// start and end are those of the listed one.
	start historyPlace
	end   finding.Position
}

// tracking holds every finding that is sealed or listed, by id.
type tracking map[string]*tracked

func (all tracking) of(id string) *tracked {
	if all[id] == nil {
		all[id] = new(tracked)
	}
	return all[id]
}

// track reads the copies that a chain covers, and then the ledger's list. It does not check the copies against the seals.
func (l Log) track(ctx context.Context, c chain) (tracking, error) {
	var copies []iter.Seq2[storedCopy, error]
	for _, day := range Days(c.seals, "", "") {
		if strings.HasPrefix(day, findingsFrom) {
			copies = append(copies, stream.Paged(c.marked(ctx, day), sealPage, func(page []marked) ([]storedCopy, error) { return l.copiesAt(ctx, page) }))
		}
	}
	return trackingOf(stream.Concat(copies...), l.ledger.Episodes(ctx))
}

// copiesAt leaves out those that were deleted, which an audit reports.
func (l Log) copiesAt(ctx context.Context, page []marked) ([]storedCopy, error) {
	items, err := l.itemsOf(ctx, page)
	if err != nil {
		return nil, err
	}
	var copies []storedCopy
	for _, item := range items {
		c, err := store.Decode[storedCopy](item)
		if err != nil {
			return nil, err
		}
		copies = append(copies, c)
	}
	return copies, nil
}

// trackResource is track for one resource.
func (l Log) trackResource(ctx context.Context, c chain, subject finding.Subject) (tracking, error) {
	written := store.Stream[storedCopy](ctx, l.ledger.Store, store.Query{Partition: copiesOf(subject)})
	sealed := stream.Filter(written, func(s store.Stored[storedCopy]) (bool, error) { return c.holds(ctx, s.Value.Seal, s.Version) })
	copies := stream.Map(sealed, func(s store.Stored[storedCopy]) (storedCopy, error) { return s.Value, nil })
	return trackingOf(copies, l.ledger.EpisodesOf(ctx, subject))
}

func trackingOf(copies iter.Seq2[storedCopy, error], episodes iter.Seq2[*finding.Episode, error]) (tracking, error) {
	all := tracking{}
	for sealed, err := range stream.Map(copies, storedCopy.decode) {
		if err != nil {
			return nil, fmt.Errorf("read the sealed findings: %w", err)
		}
		if t := all.of(sealed.ID); sealed.Seq > t.last.Seq {
			t.last, t.sealed = sealed, likenessOf(sealed.Finding)
			t.last.Finding = nil
			for i := range t.last.Evidence {
				t.last.Evidence[i].Observation, t.last.Evidence[i].Values = nil, nil
			}
		}
	}
	for e, err := range episodes {
		if err != nil {
			return nil, fmt.Errorf("read the findings: %w", err)
		}
		t := all.of(e.Finding.ID)
		t.listed, t.start, t.end = likenessOf(&e.Finding), historyPlace{e.Subject, e.First}, e.End
	}
	return all, nil
}

// A doubt is a stretch of one history that is to be worked out again, and the findings in it that are not as sealed.
type doubt struct {
	from finding.Position
	ids  []string
}

type doubts map[finding.Subject]doubt

func (all doubts) add(at historyPlace, ids ...string) {
	d, known := all[at.subject]
	if !known || at.position < d.from {
		d.from = at.position
	}
	d.ids = append(d.ids, ids...)
	all[at.subject] = d
}

// doubts gives those of the findings that are wanted.
func (all tracking) doubts(wanted func(*tracked) bool) doubts {
	found := doubts{}
	for id, t := range all {
		switch sealedAt := (historyPlace{t.last.Subject, t.last.First}); {
		case !wanted(t):
		case t.last.Seq == 0:
			found.add(t.start, id)
		default:
			found.add(sealedAt, id)
			if t.listed != (likeness{}) {
				found.add(t.start)
			}
		}
	}
	return found
}

// erased reports whether the history has lost the change that opened a sealed finding. Nothing that driftledger does removes one.
func (l Log) erased(ctx context.Context, t *tracked) (bool, error) {
	if t.sealed == (likeness{}) {
		return false, nil
	}
	present, err := l.ledger.HasEntry(ctx, t.last.Subject, t.last.First)
	return !present, err
}
