package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/driftledger/driftledger/internal/base/parallel"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/store"
)

// Cause is the late fact that led to an amendment.
type Cause string

// The causes.
const (
	ByRecord        Cause = "record" // the record came again, fuller or under new rules
	BySession       Cause = "session"
	ByStateVersion  Cause = "state"
	BySighting      Cause = "sighting"
	ByConfiguration Cause = "configuration"
	ByWaiting       Cause = "time"
	ByRace          Cause = "concurrent fact"
)

// Operator is whoever ran a command.
type Operator struct {
	Name string `json:"name"` // as typed
	// Identity is their AWS ARN, if the ledger is a DynamoDB table.
	Identity string `json:"identity,omitempty"`
}

// Revision is a change as first stored, or an amendment to it. It is whole in itself, and once
// written it is never written again.
type Revision struct {
	Seq         int64              `json:"seq"` // 1 for the change, then one more for each amendment
	RecordedAt  time.Time          `json:"recorded_at"`
	Cause       Cause              `json:"cause,omitempty"`
	Change      judge.Change       `json:"change"`
	Observation *judge.Observation `json:"observation"`
	// By is who ran the `reclassify` that made an amendment.
	By Operator `json:"by,omitzero"`

	FormerOwners judge.FormerOwners `json:"former_owners,omitempty"`

	// Digest covers all else that the verdict led to, to tell whether another one differs.
	Digest string `json:"digest"`
	// Format is 0 for a revision of format 1, whose Digest is of entries that are no longer written.
	Format int `json:"format,omitzero"`
	// Filed lists where earlier revisions had entries, so that none is left behind. Alerted
	// reports that one of those had an alert.
	Filed   []entryPlace `json:"filed,omitempty"`
	Alerted bool         `json:"alerted,omitzero"`
	// Entries lists where this revision has them, and Said the digest of each.
	Entries []entryPlace `json:"entries,omitempty"`
	Said    []string     `json:"said,omitempty"`

	// observed is the Observation of a revision of format 1 as Latest read it, before a judge had it.
	observed []byte
}

type entryPlace struct {
	finding.Subject
	Position finding.Position `json:"position"`
}

func revisionKey(change string, seq int64) store.Key {
	if seq == 1 { // as nearly all are
		return store.At(store.Join("change", change), "000001")
	}
	return store.At(store.Join("change", change), fmt.Sprintf("%06d", seq))
}

// Latest gives the last revision of each change that is stored, by its record's key.
func (l *Ledger) Latest(ctx context.Context, changes []string) (map[string]*Revision, error) {
	keys := make([]store.Key, 0, len(changes))
	for _, change := range changes {
		keys = append(keys, revisionKey(change, 1))
	}
	firsts, err := l.Store.Get(ctx, keys...)
	if err != nil {
		return nil, err
	}
	found := make([]*Revision, len(changes))
	err = parallel.Each(ctx, len(changes), func(ctx context.Context, i int) error {
		if _, ok := firsts[keys[i]]; !ok {
			return nil
		}
		var err error
		found[i], _, err = store.First[*Revision](ctx, l.Store, store.Query{Partition: keys[i].Partition, Descending: true})
		return err
	})
	latest := make(map[string]*Revision, len(firsts))
	for i, revision := range found {
		if revision != nil {
			latest[changes[i]] = revision
			if revision.Format == 0 {
				revision.observed = store.Encode(revision.Observation)
			}
		}
	}
	return latest, err
}

// LatestExpected is Latest for changes that were nearly all stored minutes ago, and that will only be read. It may miss
// an amendment of the last moment.
func (l *Ledger) LatestExpected(ctx context.Context, changes []string) (map[string]*Revision, error) {
	return l.lastRevisions(ctx, changes, true)
}

// lastRevisions does not first ask which changes are there, as Latest does, which doubles the reads of those that are.
func (l *Ledger) lastRevisions(ctx context.Context, changes []string, lagging bool) (map[string]*Revision, error) {
	found, err := parallel.Map(ctx, changes, func(ctx context.Context, change string) (*Revision, error) {
		q := store.Query{Partition: revisionKey(change, 1).Partition, Descending: true, Lagging: lagging}
		last, found, err := store.First[*Revision](ctx, l.Store, q)
		if lagging && err == nil && !found {
			q.Lagging = false
			last, _, err = store.First[*Revision](ctx, l.Store, q)
		}
		return last, err
	})
	latest := make(map[string]*Revision, len(changes))
	for i, revision := range found {
		if revision != nil {
			latest[changes[i]] = revision
		}
	}
	return latest, err
}

// RevisionsOf gives a change and its amendments, in order.
func (l *Ledger) RevisionsOf(ctx context.Context, change string) ([]*Revision, error) {
	return store.Values[*Revision](ctx, l.Store, store.Query{Partition: revisionKey(change, 1).Partition})
}

// change gives its record's key.
func (r *Revision) change() string { return r.Observation.Record.Key() }

func (r *Revision) key() store.Key { return revisionKey(r.change(), r.Seq) }

func (r *Revision) write() store.Write {
	w := store.Create(r.key(), r)
	if r.timely() {
		w.Indexed.Set(store.ByRecording, store.At(Timely, string(r.position())))
	} else {
		w.Indexed.Set(store.ByRecording, store.At(everyChange, store.Join(store.Stamp(r.RecordedAt), r.change(), w.Sort)))
	}
	return w
}

func (r *Revision) position() finding.Position { return finding.PositionOf(r.Change.Time, r.change()) }
