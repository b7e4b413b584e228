package coverage

import (
	"context"
	"maps"
	"slices"

	"github.com/driftledger/driftledger/internal/base/parallel"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
)

// A measurement needs little of the ledger's changes: when each place and state last had one, and who
// made each resource. It keeps that as notes, so that each change is read once. Noting a change again, or
// out of order, gives the same notes.

// notesPartition holds the notes on places and states, and how far the changes have been read.
const notesPartition = "coverage"

// pageLength is how many changes are read before the notes are saved.
const pageLength = 5000

// catchUp notes the changes and amendments that were recorded since it last ran. One that is cut short
// keeps its progress.
func catchUp(ctx context.Context, l *ledger.Ledger) error {
	return store.Contend(ctx, func() error {
		cursor, err := store.Read[ledger.Cursor](ctx, l.Store, store.At(notesPartition, "read"))
		if err != nil {
			return err
		}
		p, resume := newPage(), ledger.ResumeCursor(l.Now())
		save := func() error {
			if err := p.save(ctx, l); err != nil {
				return err
			}
			err := store.PutAll(ctx, l.Store, cursor.Next(min(p.end, resume)))
			p = newPage()
			cursor.Version++
			return err
		}
		for r, err := range l.Recorded(ctx, cursor.Value) {
			if err == nil && p.length == pageLength {
				err = save()
			}
			if err != nil {
				return err
			}
			p.add(r)
		}
		if p.length == 0 {
			return nil
		}
		p.end = resume // or a quiet ledger's last change would be read again every day
		return save()
	})
}

// A page is what some revisions have to add to the notes.
type page struct {
	marks
	amended []*ledger.Revision
	length  int
	end     ledger.Cursor
}

func newPage() *page { return &page{marks: newMarks()} }

func (p *page) add(r ledger.Recording) {
	p.marks.add(&r.Change, r.Observation.Record.Key())
	if r.Seq > 1 {
		p.amended = append(p.amended, r.Revision)
	}
	p.length, p.end = p.length+1, r.Cursor
}

func (p *page) save(ctx context.Context, l *ledger.Ledger) error {
	withdrawn, err := p.withdrawn(ctx, l)
	if err != nil {
		return err
	}
	if err := noteActivity(ctx, l, p.activity, withdrawn.activity); err != nil {
		return err
	}
	return noteLives(ctx, l, p.lives, withdrawn.lives)
}

// withdrawn gives the marks that the page's amendments no longer make.
func (p *page) withdrawn(ctx context.Context, l *ledger.Ledger) (marks, error) {
	earlier, err := parallel.Map(ctx, p.amended, l.RevisionBefore)
	if err != nil {
		return marks{}, err
	}
	withdrawn := newMarks()
	for i, r := range p.amended {
		was, is := newMarks(), newMarks()
		was.add(&earlier[i].Change, r.Observation.Record.Key())
		is.add(&r.Change, r.Observation.Record.Key())
		for where, at := range was.activity {
			if !is.activity[where].Equal(at) {
				withdrawn.activity.add(where, at)
			}
		}
		for id, events := range was.lives {
			if !slices.Equal(is.lives[id], events) {
				withdrawn.lives[id] = events
			}
		}
	}
	return withdrawn, nil
}

// marks are what some changes tell coverage.
type marks struct {
	activity activity
	lives    lives
}

func newMarks() marks { return marks{activity{}, lives{}} }

func (m marks) add(c *judge.Change, key string) {
	if c.Effect.Stored() {
		m.activity.addChange(c)
		m.lives.addChange(c, key)
	}
}

// updateNotes reads the notes on some subjects, and stores those that update alters. It fails with
// ErrConflict if another measurement has written one meanwhile.
func updateNotes[S, N comparable](ctx context.Context, s store.Store, subjects map[store.Key]S, update func(context.Context, S, N) (N, error)) error {
	keys := slices.Collect(maps.Keys(subjects))
	stored, err := store.ReadAll[N](ctx, s, keys)
	if err != nil {
		return err
	}
	notes, err := parallel.Map(ctx, keys, func(ctx context.Context, key store.Key) (N, error) {
		return update(ctx, subjects[key], stored[key].Value)
	})
	if err != nil {
		return err
	}
	var writes []store.Write
	for i, key := range keys {
		if notes[i] != stored[key].Value {
			writes = append(writes, stored[key].Next(notes[i]))
		}
	}
	return store.PutAll(ctx, s, writes...)
}

// byKey files the subjects of some maps under the keys of their notes.
func byKey[S comparable, V any](keyOf func(S) store.Key, some ...map[S]V) map[store.Key]S {
	subjects := map[store.Key]S{}
	for _, m := range some {
		for subject := range m {
			subjects[keyOf(subject)] = subject
		}
	}
	return subjects
}
