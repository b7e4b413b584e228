package ledger

import (
	"context"
	"iter"
	"strings"

	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/store"
)

// Rewritten is the partition of the ByRecording index that lists findings by when they were last written or withdrawn.
// It lets a scheduled job read only those that have changed since its last run. It lacks those that format 1 wrote.
const Rewritten = "finding"

func holdsFinding(key store.Key) bool { return strings.HasPrefix(key.Sort, findingPrefix+"#") }

// listAsRewritten files the findings among a fold's writes under the present time.
func (l *Ledger) listAsRewritten(groups [][]store.Write) {
	for _, group := range groups {
		for i, w := range group {
			if !w.Delete && (holdsFinding(w.Key) || strings.HasPrefix(w.Sort, withdrawnPrefix+"#")) {
				order := store.Join(store.Stamp(l.Now()), finding.Fingerprint(w.Partition, w.Sort))
				group[i].Indexed.Set(store.ByRecording, store.At(Rewritten, order))
			}
		}
	}
}

// rewrittenFrom can be Lagging, since an earlier version of a finding has another place in the index.
func rewrittenFrom(from Cursor) store.Query {
	return store.Query{Index: store.ByRecording, Partition: Rewritten, From: string(from), Lagging: true}
}

// FindingsRewritten streams the findings that were written from a place on, each with only its latest event id.
// It reads an index that may lag.
func (l *Ledger) FindingsRewritten(ctx context.Context, from Cursor) iter.Seq2[*finding.Finding, error] {
	all := store.Stream[*finding.Episode](ctx, l.Store, rewrittenFrom(from))
	standing := stream.Filter(all, func(e store.Stored[*finding.Episode]) (bool, error) { return holdsFinding(e.Key), nil })
	return stream.Map(standing, func(e store.Stored[*finding.Episode]) (*finding.Finding, error) {
		return &e.Value.Finding, l.complete(ctx, e.Value)
	})
}

// ResourcesRewritten streams the resources of the findings that were written or withdrawn from a place on, some more than once.
// It reads an index that may lag.
func (l *Ledger) ResourcesRewritten(ctx context.Context, from Cursor) iter.Seq2[finding.Subject, error] {
	return stream.Map(l.Store.Query(ctx, rewrittenFrom(from)), SubjectOf)
}

// UnreconciledOf gives a resource's finding that is not reconciled, as it is stored, or nil. It reads consistently.
func (l *Ledger) UnreconciledOf(ctx context.Context, subject finding.Subject) (*finding.Finding, error) {
	q := derivedFrom(subject, findingPrefix, "")
	q.Descending = true
	last, found, err := store.First[*finding.Episode](ctx, l.Store, q)
	if !found || last.Finding.Status == finding.Reconciled {
		return nil, err
	}
	return &last.Finding, nil
}

// EpisodesOf is Episodes for one resource. It reads consistently.
func (l *Ledger) EpisodesOf(ctx context.Context, subject finding.Subject) iter.Seq2[*finding.Episode, error] {
	view := l.timeless()
	stored := store.StreamValues[*finding.Episode](ctx, l.Store, derivedFrom(subject, findingPrefix, ""))
	return stream.Map(stored, func(e *finding.Episode) (*finding.Episode, error) { return e, view.complete(ctx, e) })
}

// SubjectOf gives the resource that a finding's or a decision's item is about.
func SubjectOf(item store.Item) (finding.Subject, error) {
	about, err := store.Decode[struct {
		Subject finding.Subject `json:"subject"`
	}](item)
	return about.Subject, err
}
