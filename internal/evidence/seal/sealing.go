package seal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/trace"
)

const (
	// sealOverlap is how far back from the last pass the next one looks, for what a lagging index
	// or a slow clock had not yet shown. A timely change may be listed up to ledger.TimelyWithin early, which comes out of it.
	sealOverlap = time.Hour
	// sealStretch is how many entries a sealer reads before it seals the new ones and saves its place.
	sealStretch = 20_000
	// These partitions of the indexes list decisions, and the revisions of changes.
	decisions = "decision"
	changes   = "change"
)

// ErrOtherSealer means that a sealer that began later has taken the work over.
var ErrOtherSealer = errors.New("another process began sealing this ledger, and will finish the work")

// sealing is how far sealing has come. Its version is the turn, which serves as a lease that never
// needs to run out: a sealer begins by moving it on, writes markers at that version only over lower
// ones, and commits a seal only if the turn is still its own. So an earlier sealer, whether dead
// or merely slow, can neither make a seal nor disturb the markers of one.
type sealing struct {
	// Through is the time of recording up to which the last whole pass read.
	Through time.Time `json:"through,omitzero"`
	// Began and Resume belong to a pass that is not finished. Resume is by index partition.
	Began  time.Time         `json:"began,omitzero"`
	Resume map[string]string `json:"resume,omitempty"`
	// FindingsCopied means that a pass has looked at every finding, so later ones need look only at those that have changed.
	FindingsCopied bool `json:"findings_copied,omitzero"`
}

func sealingKey() store.Key { return store.At("sealing", "place") }

// Options vary a run of sealing.
type Options struct {
	// Next, if set, is handed the chain once all that is new is sealed.
	Next PublicKey
	// Full reads the whole ledger, not only what was recorded since the last run, and copies each finding that differs at all.
	Full bool
	// Earlier, if set, is a seal that was kept away from the ledger. Nothing is sealed unless the chain still holds it.
	Earlier *Signed
	// TrustClock says that the ledger's clock is right, as it is on AWS. A pass then covers what was recorded up to when it
	// began, and the next looks back from that time, not from the newest entry.
	TrustClock bool
}

// Seal covers all that is new, and gives the seals that it made, even if it then failed; the
// next run carries on from them. A key's first run makes a seal even if nothing is new, since a
// key vouches for a chain only by signing in it.
func (l Log) Seal(ctx context.Context, signer Signer, o Options) ([]Signed, error) {
	s := &sealer{Log: l, Options: o, signer: signer, evidence: &evidenceReader{ledger: l.ledger}, covered: covered{}, touched: map[finding.Subject]bool{}}
	if err := store.Contend(ctx, func() error { return s.begin(ctx) }); err != nil {
		return nil, err
	}
	before := len(s.seals)
	err := s.pass(ctx)
	return s.seals[before:], err
}

// Unfinished reports whether a run stopped before it had covered all that it set out to.
func (l Log) Unfinished(ctx context.Context) (bool, error) {
	place, err := store.Read[sealing](ctx, l.ledger.Store, sealingKey())
	if err != nil {
		return false, fmt.Errorf("read how far sealing has come: %w", err)
	}
	return !place.Value.Began.IsZero(), nil
}

type sealer struct {
	Log
	Options
	chain
	signer   Signer
	place    store.Stored[sealing]
	covered  covered
	fresh    []unsealed
	evidence *evidenceReader
	// outOfLine holds the places of the new changes that belong in a finding.
	outOfLine []historyPlace
	// touched holds the resources whose findings may have changed.
	touched map[finding.Subject]bool
}

// unsealed is all that is kept of a new entry until its seal is made.
type unsealed struct {
	group group
	marked
	leaf  Leaf
	entry []byte // of a finding, whose item is yet to be written
}

func unsealedOf(e Entry, item store.Key) unsealed {
	u := unsealed{group: groupOf(e), marked: marked{Order: e.Order, Item: item}, leaf: LeafOf(e.Body)}
	if e.Kind == Finding {
		u.entry = e.Body
	}
	return u
}

func (s *sealer) begin(ctx context.Context) (err error) {
	// The turn is read first, so that taking it fails if a seal is made after the chain is read.
	s.place, err = store.Read[sealing](ctx, s.ledger.Store, sealingKey())
	if err != nil {
		return fmt.Errorf("read how far sealing has come: %w", err)
	}
	if s.Full {
		s.place.Value = sealing{}
	}
	s.chain, err = s.verifiedChain(ctx, s.Earlier)
	if err == nil && !s.place.Value.FindingsCopied && s.Earlier != nil {
		s.chain, err = s.verifiedChain(ctx, nil) // every copy is to be read, under the days that the seals name
	}
	if err != nil {
		return err
	}
	if err := MayExtend(s.seals, s.signer.Public()); err != nil {
		return err
	}
	if len(s.place.Value.Resume) == 0 {
		s.place.Value.Began, s.place.Value.Resume = s.ledger.Now().UTC(), map[string]string{}
	}
	if err := s.ledger.Store.Commit(ctx, s.place.Next(s.place.Value)); err != nil {
		return fmt.Errorf("begin sealing: %w", err)
	}
	s.place.Version++
	return nil
}

func (s *sealer) pass(ctx context.Context) error {
	newest, err := s.gatherRecorded(ctx)
	if err != nil {
		return err
	}
	if err := s.gatherUnindexed(ctx); err != nil {
		return fmt.Errorf("find what is to be sealed: %w", err)
	}
	place, copyFindings := &s.place.Value, s.copyEveryFinding
	if place.FindingsCopied {
		copyFindings = s.copyTouchedFindings
	}
	reminded, err := s.noteReminders(ctx)
	if err == nil {
		err = copyFindings(ctx)
	}
	if err != nil {
		return fmt.Errorf("seal the findings: %w", err)
	}
	through := place.Began
	if !s.TrustClock && newest.Before(through) {
		through = newest // this clock may run fast, and the next pass must skip nothing
	}
	*place = sealing{Through: slices.MaxFunc([]time.Time{place.Through, through}, time.Time.Compare), FindingsCopied: true}
	if err := s.commit(ctx, s.Next); err != nil {
		return err
	}
	return store.PutAll(ctx, s.ledger.Store, reminded...)
}

// gatherRecorded reads what the ledger lists by recording, and seals it a stretch at a time. It gives the time of the newest.
func (s *sealer) gatherRecorded(ctx context.Context) (newest time.Time, _ error) {
	place, read := &s.place.Value, 0
	partitions := []string{decisions, trace.Recorded, gap.Recorded, changes, ledger.Timely}
	if place.FindingsCopied {
		partitions = append(partitions, ledger.Rewritten)
	}
	for _, partition := range partitions {
		for page, err := range stream.Pages(s.ledger.Store.Query(ctx, s.unread(partition)), sealPage) {
			if err == nil {
				err = s.take(ctx, partition, page)
			}
			if err != nil {
				return newest, fmt.Errorf("find what is to be sealed: %w", err)
			}
			last := page[len(page)-1]
			at := recordedAt(last)
			place.Resume[partition] = store.Stamp(at)
			if partition == ledger.Timely {
				place.Resume[partition] = last.Indexed.In(store.ByRecording).Sort
			}
			if at.After(newest) {
				newest = at
			}
			read += len(page)
			if read >= sealStretch {
				if err := s.endStretch(ctx); err != nil {
					return newest, err
				}
				read = 0
			}
		}
	}
	return newest, nil
}

// unread selects what this pass has yet to read of one partition of the index by recording.
func (s *sealer) unread(partition string) store.Query {
	place := s.place.Value
	q := store.Query{Index: store.ByRecording, Partition: partition, From: place.Resume[partition]}
	q.Lagging = partition == changes || partition == ledger.Timely || partition == ledger.Rewritten
	if q.From == "" && !place.Through.IsZero() {
		q.From = store.Stamp(place.Through.Add(-sealOverlap))
	}
	if s.TrustClock {
		q.To = store.Stamp(place.Began.Add(time.Second))
	}
	return q
}

func (s *sealer) take(ctx context.Context, partition string, items []store.Item) error {
	if partition == decisions || partition == ledger.Rewritten { // a review alters a finding without rewriting it
		for _, item := range items {
			if err := s.noteSubject(item); err != nil {
				return err
			}
		}
	}
	if partition == ledger.Rewritten {
		return nil
	}
	return s.gather(ctx, items)
}

// endStretch seals what has been read, with the findings that it bears on, before the place moves past it.
func (s *sealer) endStretch(ctx context.Context) error {
	if s.place.Value.FindingsCopied {
		if err := s.copyTouchedFindings(ctx); err != nil {
			return fmt.Errorf("seal the findings: %w", err)
		}
	}
	return s.commit(ctx, PublicKey{})
}

func (s *sealer) gatherUnindexed(ctx context.Context) error {
	for _, q := range unindexed() {
		for page, err := range stream.Pages(s.ledger.Store.Query(ctx, q), sealPage) {
			if err == nil {
				err = s.gather(ctx, page)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// gather keeps the entries that no seal covers.
func (s *sealer) gather(ctx context.Context, items []store.Item) (err error) {
	entries := make([]Entry, len(items))
	for i, item := range items {
		if entries[i], err = placeOf(item); err != nil {
			return err
		}
	}
	sealed, err := s.covered.check(ctx, s.chain, entries)
	if err != nil {
		return err
	}
	for i, e := range entries {
		if sealed[i] {
			continue
		}
		if err := fillFromItem(&e, items[i]); err != nil {
			return err
		}
		s.fresh = append(s.fresh, unsealedOf(e, items[i].Key))
		if err := s.noteOutOfLine(items[i]); err != nil {
			return err
		}
	}
	return nil
}

// commit saves the sealer's place, with a seal if there is cause for one.
func (s *sealer) commit(ctx context.Context, next PublicKey) error {
	clear(s.covered)
	takingOver := len(s.seals) > 0 && !s.seals[len(s.seals)-1].NextKey.IsZero()
	if len(s.fresh) == 0 && next.IsZero() && !takingOver {
		return s.endTurn(ctx)
	}
	days, err := s.roots()
	if err != nil {
		return err
	}
	signed, err := Extend(ctx, s.seals, s.signer, s.ledger.Now(), days, next)
	if err != nil {
		return err
	}
	for writes := range slices.Chunk(s.marks(signed.Number), 4*sealPage) {
		if err := s.mark(ctx, writes); err != nil {
			return fmt.Errorf("mark the entries of seal %d: %w", signed.Number, err)
		}
	}
	stored := storedSeal{Signed: signed, Turn: s.place.Version, Format: store.Format, Format1Through: s.format1Through}
	if err := s.endTurn(ctx, store.Create(sealKey(signed.Number), stored)); err != nil {
		return err
	}
	s.add(stored)
	s.fresh = s.fresh[:0]
	return nil
}

func (s *sealer) roots() (days []Day, err error) {
	slices.SortFunc(s.fresh, func(a, b unsealed) int {
		return cmp.Or(cmp.Compare(a.group.day, b.group.day), cmp.Compare(a.Order, b.Order))
	})
	trees := map[string]Tree{}
	for i, e := range s.fresh {
		if i > 0 && e.group == s.fresh[i-1].group && e.Order == s.fresh[i-1].Order {
			return nil, fmt.Errorf("the ledger is damaged: items %s and %s hold the same entry", e.Item.Partition, s.fresh[i-1].Item.Partition)
		}
		if _, ok := trees[e.group.day]; !ok {
			trees[e.group.day] = NewTree()
		}
		if err := trees[e.group.day].Add(e.leaf); err != nil {
			return nil, err
		}
	}
	for _, day := range slices.Sorted(maps.Keys(trees)) {
		sum, err := trees[day].Sum(day)
		if err != nil {
			return nil, err
		}
		days = append(days, sum)
	}
	return days, nil
}

// marks gives the writes of a seal's markers and copies.
func (s *sealer) marks(number int) (writes []store.Write) {
	add := func(key store.Key, body []byte) {
		writes = append(writes, store.Write{Item: store.Item{Key: key, Version: s.place.Version, Body: body}, If: store.IfHigher})
	}
	for key, m := range markersFor(s.fresh, number) {
		add(key, store.Encode(m))
	}
	for _, e := range s.fresh {
		if e.entry != nil {
			add(e.Item, store.Encode(storedCopy{number, e.entry}))
		}
	}
	return writes
}

func (s *sealer) mark(ctx context.Context, writes []store.Write) error {
	conflicts, err := s.ledger.Store.Put(ctx, writes...)
	if err != nil {
		return err
	}
	// A write that conflicted may be this one's own, whose first reply was lost.
	found, err := s.ledger.Store.Get(ctx, conflicts...)
	if err == nil && slices.ContainsFunc(conflicts, func(key store.Key) bool { return found[key].Version != s.place.Version }) {
		return ErrOtherSealer
	}
	return err
}

// endTurn saves the sealer's place together with a seal, if one is given, and takes the next turn.
func (s *sealer) endTurn(ctx context.Context, made ...store.Write) error {
	err := s.ledger.Store.Commit(ctx, append(made, s.place.Next(s.place.Value))...)
	if errors.Is(err, store.ErrConflict) {
		return ErrOtherSealer
	}
	if err != nil {
		return fmt.Errorf("store the seal: %w", err)
	}
	s.place.Version++
	return nil
}
