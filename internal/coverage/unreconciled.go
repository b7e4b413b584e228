package coverage

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/base/parallel"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
)

// A finding can stay open for months, and DynamoDB charges for each one that is read through an index. So each resource
// with such a finding has a short note, of which many are read for the price of one, and only rewritten findings are read again.

const (
	unreconciledPrefix = "unreconciled#"
	// rereadAfter is how often every finding is read, in case a slow clock hid that one was rewritten.
	rereadAfter = 30 * 24 * time.Hour
)

// unreconciledNotes holds, for each resource, what identifies it in an inventory and in a state. A zero note is to be removed.
type unreconciledNotes map[store.Key]finding.Resource

func (notes unreconciledNotes) set(subject finding.Subject, f *finding.Finding) {
	var note finding.Resource
	if f != nil {
		r := f.Resource
		note = finding.Resource{ID: cmp.Or(r.ARN, r.ID), Service: r.Service, Type: r.Type, Account: r.Account, Region: r.Region, State: r.State, Address: r.Address}
	}
	notes[store.At(notesPartition, unreconciledPrefix+store.Join(subject.Name, subject.Scope))] = note
}

// findingsRead says when the notes were last brought up to date, and when from every finding.
type findingsRead struct {
	Rewritten time.Time `json:"rewritten"`
	All       time.Time `json:"all"`
}

// readFindings takes excepted findings too: an exception allows drift, and does not remove it.
func (f *facts) readFindings(ctx context.Context, l *ledger.Ledger) error {
	read, err := store.Read[findingsRead](ctx, l.Store, store.At(notesPartition, "findings"))
	if err != nil {
		return err
	}
	stored := unreconciledNotes{}
	for note, err := range store.Stream[finding.Resource](ctx, l.Store, store.Prefixed(notesPartition, unreconciledPrefix)) {
		if err != nil {
			return err
		}
		stored[note.Key] = note.Value
	}
	last, now, notes := read.Value, l.Now().UTC(), unreconciledNotes{}
	if now.Before(last.Rewritten) || now.Sub(last.All) > rereadAfter {
		last.All, err = now, notes.addAll(ctx, l)
	} else {
		maps.Copy(notes, stored)
		err = notes.addRewritten(ctx, l, last.Rewritten)
	}
	if err == nil {
		err = store.PutAll(ctx, l.Store, notes.replacing(stored)...)
	}
	if err != nil {
		return err
	}
	for _, r := range notes {
		if r != (finding.Resource{}) {
			f.open[identityOf(r)], f.openAt[address{r.State, r.Address}] = true, true
		}
	}
	return store.PutAll(ctx, l.Store, store.Set(read.Key, findingsRead{Rewritten: now, All: last.All}))
}

func (notes unreconciledNotes) addAll(ctx context.Context, l *ledger.Ledger) error {
	for e, err := range l.MatchingEpisodes(ctx, ledger.FindingFilter{Statuses: finding.UnreconciledStatuses(), Brief: true}) {
		if err != nil {
			return err
		}
		notes.set(e.Subject, &e.Finding)
	}
	return nil
}

func (notes unreconciledNotes) addRewritten(ctx context.Context, l *ledger.Ledger, since time.Time) error {
	rewritten := map[finding.Subject]bool{}
	for subject, err := range l.ResourcesRewritten(ctx, ledger.ResumeCursor(since)) {
		if err != nil {
			return err
		}
		rewritten[subject] = true
	}
	for subjects := range slices.Chunk(slices.Collect(maps.Keys(rewritten)), pageLength) {
		found, err := parallel.Map(ctx, subjects, l.UnreconciledOf)
		if err != nil {
			return err
		}
		for i, subject := range subjects {
			notes.set(subject, found[i])
		}
	}
	return nil
}

// replacing gives the writes that turn the stored notes into these.
func (notes unreconciledNotes) replacing(stored unreconciledNotes) (writes []store.Write) {
	for key := range stored {
		if notes[key] == (finding.Resource{}) {
			writes = append(writes, store.Remove(key))
		}
	}
	for key, note := range notes {
		if note != (finding.Resource{}) && note != stored[key] {
			writes = append(writes, store.Set(key, note))
		}
	}
	return writes
}
