package seal

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/driftledger/driftledger/internal/store"
)

// storedSeal is a seal with the turn in which it was made: see sealing.
type storedSeal struct {
	Signed Signed `json:"signed"`
	Turn   int64  `json:"turn"`
	// Format is 0 for a seal of the ledger's format 1, which gave each change a marker of its own.
	Format int `json:"format,omitzero"`
	// Format1Through is the latest day that any such seal covers.
	Format1Through string `json:"format1_through,omitempty"`
}

func sealKey(number int) store.Key { return store.At("seal", fmt.Sprintf("%010d", number)) }

// chain is the ledger's seals, from the first or from a later one.
type chain struct {
	seals          []Signed
	format1Through string
	// knowsFormat1 means that format1Through allows for the seals that were not read.
	knowsFormat1 bool

	store store.Store
	turns *sync.Map // seal's number -> int64
}

func (l Log) chain(ctx context.Context) (chain, error) { return l.chainFrom(ctx, "") }

func (l Log) chainFrom(ctx context.Context, from string) (chain, error) {
	c := chain{store: l.ledger.Store, turns: new(sync.Map)}
	for found, err := range store.StreamValues[storedSeal](ctx, l.ledger.Store, store.Query{Partition: sealKey(0).Partition, From: from}) {
		if err != nil {
			return chain{}, fmt.Errorf("read the seals: %w", err)
		}
		c.add(found)
	}
	return c, nil
}

func (c *chain) add(s storedSeal) {
	c.seals = append(c.seals, s.Signed)
	c.turns.Store(s.Signed.Number, s.Turn)
	if s.Format > 0 {
		c.format1Through, c.knowsFormat1 = max(c.format1Through, s.Format1Through), true
		return
	}
	for _, day := range s.Signed.Days {
		c.format1Through = max(c.format1Through, day.Day)
	}
}

// holds tells what was written for a seal from what was written for one that never came to be.
func (c chain) holds(ctx context.Context, seal int, turn int64) (bool, error) {
	if known, ok := c.turns.Load(seal); ok {
		return known == turn, nil
	}
	if seal < 1 || len(c.seals) == 0 || seal > c.seals[0].Number {
		return false, nil
	}
	earlier, err := store.Read[storedSeal](ctx, c.store, sealKey(seal))
	if err != nil {
		return false, fmt.Errorf("read seal %d: %w", seal, err)
	}
	if earlier.Version == 0 {
		return false, fmt.Errorf("the ledger's seals are damaged: seal %d is missing", seal)
	}
	c.turns.Store(seal, earlier.Value.Turn)
	return earlier.Value.Turn == turn, nil
}

// verifiedChain reads a chain that may be extended. If a seal was kept away from the ledger, the chain must hold it, and is
// read only from there on: its hash stands for all before it.
func (l Log) verifiedChain(ctx context.Context, kept *Signed) (chain, error) {
	if kept != nil {
		c, err := l.chainFrom(ctx, sealKey(kept.Number).Sort)
		if err != nil {
			return chain{}, err
		}
		if c.knowsFormat1 && c.seals[0].equal(*kept) {
			return c, damaged(verifyLinks(c.seals, 1))
		}
	}
	c, err := l.chain(ctx)
	if err == nil {
		err = damaged(verifyLinks(c.seals, 0))
	}
	if err == nil && kept != nil {
		err = Continues(c.seals, *kept)
	}
	return c, err
}

func (s Signed) equal(other Signed) bool {
	return s.Hash() == other.Hash() && s.PublicKey == other.PublicKey && bytes.Equal(s.Signature, other.Signature)
}

func damaged(err error) error {
	if err != nil {
		return fmt.Errorf("the ledger's seals are damaged: %w", err)
	}
	return nil
}

// Seals gives all the seals, from the first. It does not verify them.
func (l Log) Seals(ctx context.Context) ([]Signed, error) {
	c, err := l.chain(ctx)
	return c.seals, err
}

// SealsAfter gives the seals that follow one that was kept away from the ledger, or all of them for nil. It fails unless
// they do follow from it.
func (l Log) SealsAfter(ctx context.Context, kept *Signed) ([]Signed, error) {
	c, err := l.verifiedChain(ctx, kept)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(c.seals, func(s Signed) bool { return kept != nil && s.Number <= kept.Number }), nil
}

// LastNumber gives that of the ledger's last seal, or 0. It does not verify it.
func (l Log) LastNumber(ctx context.Context) (int, error) {
	last, _, err := store.First[storedSeal](ctx, l.ledger.Store, store.Query{Partition: sealKey(0).Partition, Descending: true})
	if err != nil {
		return 0, fmt.Errorf("read the last seal: %w", err)
	}
	return last.Signed.Number, nil
}
