package coverage

import (
	"context"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/config"
	"github.com/driftledger/driftledger/internal/coverage/inventory"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
)

// Preview is Measure for someone who may only read the ledger. It keeps its notes in memory.
func Preview(ctx context.Context, l *ledger.Ledger, cfg *config.Config, inv *inventory.Inventory, now time.Time) (*Result, error) {
	view := *l
	view.Store = unsaved{l.Store, map[store.Key]store.Item{}}
	return Measure(ctx, &view, cfg, inv, now)
}

// unsaved is a store whose notes are written to memory. They are written by one goroutine, while no other reads.
type unsaved struct {
	store.Store
	notes map[store.Key]store.Item
}

func (s unsaved) Put(_ context.Context, writes ...store.Write) ([]store.Key, error) {
	for _, w := range writes {
		s.notes[w.Key] = w.Item
	}
	return nil, nil
}

func (s unsaved) Get(ctx context.Context, keys ...store.Key) (map[store.Key]store.Item, error) {
	items, err := s.Store.Get(ctx, keys...)
	if err != nil {
		return nil, err
	}
	for _, key := range keys {
		if note, ok := s.notes[key]; ok {
			items[key] = note
		}
	}
	return items, nil
}

func (s unsaved) Query(ctx context.Context, q store.Query) iter.Seq2[store.Item, error] {
	if q.Partition != notesPartition {
		return s.Store.Query(ctx, q)
	}
	return stream.Of(func(yield func(store.Item) bool) error {
		items := map[store.Key]store.Item{}
		for item, err := range s.Store.Query(ctx, q) {
			if err != nil {
				return err
			}
			items[item.Key] = item
		}
		for key, note := range s.notes {
			if key.Partition == q.Partition && key.Sort >= q.From && key.Sort < q.To {
				items[key] = note
			}
		}
		inOrder := slices.SortedFunc(maps.Values(items), func(a, b store.Item) int { return strings.Compare(a.Sort, b.Sort) })
		slices.Values(inOrder)(yield)
		return nil
	})
}
