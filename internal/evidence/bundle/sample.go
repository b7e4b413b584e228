package bundle

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/driftledger/driftledger/internal/change/effect"
	"github.com/driftledger/driftledger/internal/judge"
	"github.com/driftledger/driftledger/internal/ledger"
)

// MaxSample bounds a sample, which is held in memory.
const MaxSample = 10_000

// Draw says which sample to take.
type Draw struct {
	Size int
	Seed uint64
	All  bool // from every change, not only those out of band
	// Filters, if there are any, keep the draw to the changes that one of them takes.
	Filters []ledger.Filter
}

func (d Draw) takes(c *judge.Change) bool {
	if c.Effect != effect.Change || !d.All && !c.OutOfBand {
		return false
	}
	return len(d.Filters) == 0 || slices.ContainsFunc(d.Filters, func(f ledger.Filter) bool { return f.Selects(c) })
}

// Sample gives the changes with the smallest SHA-256 of the text "SEED:EVENT_ID", smallest first,
// and how many there were to draw from. Failed attempts are never drawn.
// A larger sample with the same seed extends a smaller one.
func (b *Bundle) Sample(ctx context.Context, d Draw) (sample []*judge.Change, population int, err error) {
	if d.Size < 1 || d.Size > MaxSample {
		return nil, 0, fmt.Errorf("a sample's size is from 1 to %d", MaxSample)
	}
	var tickets [][]byte
	for change, err := range b.Changes() {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, 0, err
		}
		if !d.takes(change) {
			continue
		}
		population++
		ticket := sha256.Sum256(fmt.Appendf(nil, "%d:%s", d.Seed, change.EventID))
		if place, _ := slices.BinarySearchFunc(tickets, ticket[:], slices.Compare); place < d.Size {
			kept := min(len(sample), d.Size-1)
			tickets, sample = slices.Insert(tickets[:kept], place, ticket[:]), slices.Insert(sample[:kept], place, change)
		}
	}
	return sample, population, nil
}
