package ledger

import (
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/driftledger/driftledger/internal/base/parallel"
	"github.com/driftledger/driftledger/internal/base/stream"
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

// RevisionsOf gives a change and its amendments, in order.
func (l *Ledger) RevisionsOf(ctx context.Context, change string) ([]*Revision, error) {
	return store.Values[*Revision](ctx, l.Store, store.Query{Partition: revisionKey(change, 1).Partition})
}

// change gives its record's key.
func (r *Revision) change() string { return r.Observation.Record.Key() }

func (r *Revision) key() store.Key { return revisionKey(r.change(), r.Seq) }

func (r *Revision) write() store.Write {
	w := store.Create(r.key(), r)
	w.Indexed.Set(store.ByRecording, store.At("change", store.Join(store.Stamp(r.RecordedAt), r.change(), w.Sort)))
	return w
}

// Cursor is a place in the order in which revisions were recorded. Cursors compare with <.
type Cursor string

// CursorAt is the place before all that was recorded from a time on.
func CursorAt(t time.Time) Cursor { return Cursor(store.Stamp(t)) }

// ResumeCursor is where the next read of Recorded starts, after one that began at now and reached the end.
// It lies 20 minutes back, so that writes which were slow to land or to be indexed are not missed.
func ResumeCursor(now time.Time) Cursor { return CursorAt(now.Add(-20 * time.Minute)) }

// Recording is a revision and its place in the order of recording.
type Recording struct {
	*Revision
	Cursor Cursor
}

// Recorded streams revisions from a place on, as the ledger learned of them, however old their
// events are. It reads an index that may lag.
func (l *Ledger) Recorded(ctx context.Context, from Cursor) iter.Seq2[Recording, error] {
	q := store.Query{Index: store.ByRecording, Partition: "change", From: string(from), Lagging: true}
	return stream.Map(store.StreamValues[*Revision](ctx, l.Store, q), func(r *Revision) (Recording, error) {
		return Recording{r, Cursor(store.Join(store.Stamp(r.RecordedAt), r.change()))}, nil
	})
}

// LastConfiguration gives the hash that the latest verdict carries, or "" if there is none. It reads an index that may lag.
func (l *Ledger) LastConfiguration(ctx context.Context) (string, error) {
	last, found, err := store.First[*Revision](ctx, l.Store, store.Query{Index: store.ByRecording, Partition: "change", Descending: true})
	if !found {
		return "", err
	}
	return last.Change.ConfigHash, nil
}
