package seal

import (
	"container/heap"
	"context"
	"crypto/sha256"
	"iter"
	"maps"
	"slices"
	"strconv"

	"github.com/driftledger/driftledger/internal/base/parallel"
	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/store"
)

const (
	markerShards = 8   // partitions for one day's markers
	markerSize   = 100 // entries in one marker, at most
)

// A marker says which seal covers some entries of one day, and where they are. Its sort key is the first one's order,
// and its version is its sealer's turn. A seal's changes of one minute share markers, as do its copies of findings.
// Any other entry has its own, and so has each change that format 1 sealed.
type marker struct {
	Seal int       `json:"seal"`
	Item store.Key `json:"item"`
	More []marked  `json:"more,omitempty"`
}

// marked is one entry of a marker.
type marked struct {
	Order string    `json:"order"`
	Item  store.Key `json:"item"`
	seal  int
}

func entriesOf(m store.Stored[marker]) []marked {
	all := append([]marked{{Order: m.Key.Sort, Item: m.Value.Item}}, m.Value.More...)
	for i := range all {
		all[i].seal = m.Value.Seal
	}
	return all
}

func markerPartition(day string, shard int) string {
	return store.Join("sealed", day, strconv.Itoa(shard))
}

// A group is the entries that may share markers: those of one day whose orders begin alike.
type group struct{ day, prefix string }

func groupOf(e Entry) group {
	switch e.Kind {
	case Change, Amendment:
		return group{e.Day, e.Order[:min(len(e.Order), len("20060102T1504"))]}
	case Finding:
		return group{e.Day, ""}
	}
	return group{e.Day, e.Order}
}

func (g group) partition() string {
	return markerPartition(g.day, int(sha256.Sum256([]byte(g.prefix))[0])%markerShards)
}

// markerKey is that of an entry that has a marker of its own.
func markerKey(e Entry) store.Key { return store.At(group{e.Day, e.Order}.partition(), e.Order) }

// markersFor gives the markers of a seal's entries, which are in order.
func markersFor(entries []unsealed, seal int) map[store.Key]marker {
	groups := map[group][]marked{}
	for _, e := range entries {
		groups[e.group] = append(groups[e.group], e.marked)
	}
	markers := map[store.Key]marker{}
	for g, all := range groups {
		for some := range slices.Chunk(all, markerSize) {
			markers[store.At(g.partition(), some[0].Order)] = marker{Seal: seal, Item: some[0].Item, More: some[1:]}
		}
	}
	return markers
}

// markers streams those that a query selects and that belong to a seal.
func (c chain) markers(ctx context.Context, q store.Query) iter.Seq2[store.Stored[marker], error] {
	return stream.Filter(store.Stream[marker](ctx, c.store, q), func(m store.Stored[marker]) (bool, error) {
		return c.holds(ctx, m.Value.Seal, m.Version)
	})
}

// marked streams a day's sealed entries in order. Those of different seals' markers may fall among one another.
func (c chain) marked(ctx context.Context, day string) iter.Seq2[marked, error] {
	var q store.Query
	for shard := range markerShards {
		q.Shards = append(q.Shards, markerPartition(day, shard))
	}
	return stream.Of(func(yield func(marked) bool) error {
		var waiting byOrder
		for m, err := range c.markers(ctx, q) {
			if err != nil {
				return err
			}
			for len(waiting) > 0 && waiting[0].Order < m.Key.Sort {
				if !yield(heap.Pop(&waiting).(marked)) {
					return nil
				}
			}
			for _, e := range entriesOf(m) {
				heap.Push(&waiting, e)
			}
		}
		for len(waiting) > 0 {
			if !yield(heap.Pop(&waiting).(marked)) {
				return nil
			}
		}
		return nil
	})
}

// byOrder is a heap.
type byOrder []marked

func (h *byOrder) Len() int           { return len(*h) }
func (h *byOrder) Less(i, j int) bool { return (*h)[i].Order < (*h)[j].Order }
func (h *byOrder) Swap(i, j int)      { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }
func (h *byOrder) Push(e any)         { *h = append(*h, e.(marked)) }

func (h *byOrder) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

// covered holds the orders of the sealed entries of the groups that have been read.
type covered map[group]map[string]bool

// read adds the groups of some entries.
func (known covered) read(ctx context.Context, c chain, entries []Entry) error {
	lacking := map[group]bool{}
	for _, e := range entries {
		if g := groupOf(e); e.Kind == Change && known[g] == nil {
			lacking[g] = true
		}
	}
	groups := slices.Collect(maps.Keys(lacking))
	found, err := parallel.Map(ctx, groups, func(ctx context.Context, g group) ([]store.Stored[marker], error) {
		return stream.Collect(c.markers(ctx, store.Prefixed(g.partition(), g.prefix)))
	})
	if err != nil {
		return err
	}
	for i, g := range groups {
		known[g] = map[string]bool{}
		for _, m := range found[i] {
			for _, e := range entriesOf(m) {
				known[g][e.Order] = true
			}
		}
	}
	return nil
}

// check reports of each entry whether a seal covers it.
func (known covered) check(ctx context.Context, c chain, entries []Entry) ([]bool, error) {
	if err := known.read(ctx, c, entries); err != nil {
		return nil, err
	}
	sealed := make([]bool, len(entries))
	var keys []store.Key
	for i, e := range entries {
		sealed[i] = known[groupOf(e)][e.Order]
		if !sealed[i] && (e.Kind != Change || e.Day <= c.format1Through) {
			keys = append(keys, markerKey(e))
		}
	}
	if len(keys) == 0 {
		return sealed, nil
	}
	own, err := store.ReadAll[marker](ctx, c.store, keys)
	if err != nil {
		return nil, err
	}
	for i, e := range entries {
		if m := own[markerKey(e)]; m.Version > 0 {
			sealed[i], err = c.holds(ctx, m.Value.Seal, m.Version)
			if err != nil {
				return nil, err
			}
		}
	}
	return sealed, nil
}
