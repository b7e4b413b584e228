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
	"github.com/driftledger/driftledger/internal/gap"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/trace"
)

const (
	// sealOverlap is how far back from the last pass the next one looks, for what a lagging index
	// or a slow clock had not yet shown.
	sealOverlap = time.Hour
	// sealStretch is how many entries a sealer reads before it seals the new ones and saves its place.
	sealStretch = 20_000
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
}

// Seal covers all that is new, and gives the seals that it made, even if it then failed; the
// next run carries on from them. A key's first run makes a seal even if nothing is new, since a
// key vouches for a chain only by signing in it.
func (l Log) Seal(ctx context.Context, signer Signer, o Options) ([]Signed, error) {
	s := &sealer{Log: l, Options: o, signer: signer, evidence: &evidenceReader{ledger: l.ledger}}
	if err := store.Contend(ctx, func() error { return s.begin(ctx) }); err != nil {
		return nil, err
	}
	before := len(s.seals)
	err := s.pass(ctx)
	return s.seals[before:], err
}

type sealer struct {
	Log
	Options
	chain
	signer   Signer
	place    store.Stored[sealing]
	fresh    []unsealed
	evidence *evidenceReader
	// outOfLine holds the places of the new changes that belong in a finding.
	outOfLine []historyPlace
}

// unsealed is all that is kept of a new entry until its seal is made.
type unsealed struct {
	day          string
	marker, item store.Key
	leaf         Leaf
	entry        []byte // of a finding, which has no item
}

func (s *sealer) begin(ctx context.Context) (err error) {
	// The turn is read first, so that taking it fails if a seal is made after the chain is read.
	s.place, err = store.Read[sealing](ctx, s.ledger.Store, sealingKey())
	if err != nil {
		return fmt.Errorf("read how far sealing has come: %w", err)
	}
	s.chain, err = s.Log.chain(ctx)
	if err != nil {
		return err
	}
	if len(s.seals) > 0 {
		if err := VerifyChain(s.seals, s.seals[0].PublicKey); err != nil {
			return fmt.Errorf("the ledger's seals are damaged: %w", err)
		}
	}
	if s.Earlier != nil {
		if err := Continues(s.seals, *s.Earlier); err != nil {
			return err
		}
	}
	if err := MayExtend(s.seals, s.signer.Public()); err != nil {
		return err
	}
	if s.Full {
		s.place.Value = sealing{}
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
	place, read := &s.place.Value, 0
	var newest time.Time
	for _, partition := range []string{"decision", trace.Recorded, gap.Recorded, "change"} {
		q := store.Query{Index: store.ByRecording, Partition: partition, From: place.Resume[partition]}
		if q.From == "" && !place.Through.IsZero() {
			q.From = store.Stamp(place.Through.Add(-sealOverlap))
		}
		for page, err := range stream.Pages(s.ledger.Store.Query(ctx, q), sealPage) {
			if err == nil {
				err = s.gather(ctx, page)
			}
			if err != nil {
				return fmt.Errorf("find what is to be sealed: %w", err)
			}
			at := recordedAt(page[len(page)-1])
			place.Resume[partition] = store.Stamp(at)
			if at.After(newest) {
				newest = at
			}
			read += len(page)
			if read >= sealStretch {
				if err := s.commit(ctx, PublicKey{}); err != nil {
					return err
				}
				read = 0
			}
		}
	}
	if err := s.gatherUnindexed(ctx); err != nil {
		return fmt.Errorf("find what is to be sealed: %w", err)
	}
	if err := s.gatherFindings(ctx); err != nil {
		return fmt.Errorf("seal the findings: %w", err)
	}
	// This clock or a writer's may run fast. Take the earlier of when the pass began and the newest
	// entry that it read, so that the next pass skips nothing.
	through := slices.MinFunc([]time.Time{place.Began, newest}, time.Time.Compare)
	*place = sealing{Through: slices.MaxFunc([]time.Time{place.Through, through}, time.Time.Compare)}
	return s.commit(ctx, s.Next)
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
	entries, keys := make([]Entry, len(items)), make([]store.Key, len(items))
	for i, item := range items {
		if entries[i], err = placeOf(item); err != nil {
			return err
		}
		keys[i] = markerKey(entries[i])
	}
	markers, err := store.ReadAll[marker](ctx, s.ledger.Store, keys)
	if err != nil {
		return err
	}
	for i, e := range entries {
		if s.holds(markers[keys[i]]) {
			continue
		}
		if err := fillFromItem(&e, items[i]); err != nil {
			return err
		}
		s.fresh = append(s.fresh, unsealed{day: e.Day, marker: keys[i], item: items[i].Key, leaf: LeafOf(e.Body)})
		if err := s.noteOutOfLine(items[i]); err != nil {
			return err
		}
	}
	return nil
}

// commit saves the sealer's place, with a seal if there is cause for one.
func (s *sealer) commit(ctx context.Context, next PublicKey) error {
	number, turn := len(s.seals)+1, s.place.Version
	takingOver := number > 1 && !s.seals[number-2].NextKey.IsZero()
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
	for page := range slices.Chunk(s.fresh, 4*sealPage) {
		if err := s.mark(ctx, page, number); err != nil {
			return fmt.Errorf("mark the entries of seal %d: %w", number, err)
		}
	}
	err = s.endTurn(ctx, store.Create(sealKey(number), storedSeal{signed, turn}))
	if err != nil {
		return err
	}
	s.seals, s.turns, s.fresh = append(s.seals, signed), append(s.turns, turn), s.fresh[:0]
	return nil
}

func (s *sealer) roots() (days []Day, err error) {
	slices.SortFunc(s.fresh, func(a, b unsealed) int {
		return cmp.Or(cmp.Compare(a.day, b.day), cmp.Compare(a.marker.Sort, b.marker.Sort))
	})
	trees := map[string]Tree{}
	for i, e := range s.fresh {
		if i > 0 && e.marker == s.fresh[i-1].marker {
			return nil, fmt.Errorf("the ledger is damaged: items %s and %s hold the same entry", e.item.Partition, s.fresh[i-1].item.Partition)
		}
		if _, ok := trees[e.day]; !ok {
			trees[e.day] = NewTree()
		}
		if err := trees[e.day].Add(e.leaf); err != nil {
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

func (s *sealer) mark(ctx context.Context, entries []unsealed, number int) error {
	writes := make([]store.Write, len(entries))
	for i, e := range entries {
		writes[i] = store.Write{Item: store.Item{Key: e.marker, Version: s.place.Version, Body: store.Encode(marker{number, e.item, e.entry})}, If: store.IfHigher}
	}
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
