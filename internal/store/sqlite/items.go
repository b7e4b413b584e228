package sqlite

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/driftledger/driftledger/internal/store"
)

const (
	maxRows      = 64
	aboveAllText = "\xff"
)

// inStatements divides rows among statements. Many rows share the cost of a call, and few sizes
// keep the statements that are prepared few.
func inStatements[T any](rows []T) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		for _, size := range [...]int{maxRows, 8, 1} {
			for ; len(rows) >= size; rows = rows[size:] {
				if !yield(rows[:size]) {
					return
				}
			}
		}
	}
}

// lookUp reads the rows that have the keys.
func (c *connection) lookUp(v verb, keys []store.Key, read func(row)) error {
	if len(keys) == 0 {
		return nil
	}
	defer c.hold()() // throughout, or each statement would wait for one of a write's
	args := make(arguments, 0, 2*min(len(keys), maxRows))
	for chunk := range inStatements(keys) {
		args = args[:0]
		for _, key := range chunk {
			args = args.with(key.Partition, key.Sort)
		}
		if err := c.each(shape{verb: v, rows: len(chunk)}, args, func(r row) bool { read(r); return true }); err != nil {
			return err
		}
	}
	return nil
}

// page reads up to size items that follow after, or the first ones if that is nil.
func (c *connection) page(q store.Query, after *store.Item, size int) ([]store.Item, error) {
	args := make(arguments, 0, 6).with(q.Partition, q.From, cmp.Or(q.To, aboveAllText))
	if after != nil {
		at := after.Sort
		if q.Index != store.Primary {
			at = after.Indexed.In(q.Index).Sort
		}
		// The range narrows to where the last page ended, so that the index seeks there.
		if q.Descending {
			args[2].Value = at + "\x00"
		} else {
			args[1].Value = at
		}
		args = args.with(at, after.Partition, after.Sort)
	}
	defer c.hold()()
	var page []store.Item
	s := shape{verb: selectRange, index: q.Index, descending: q.Descending, resumed: after != nil}
	err := c.each(s, args, func(r row) bool {
		page = append(page, r.item())
		return len(page) < size
	})
	return page, err
}

// failing gives the keys of the writes whose condition does not hold.
func (s *Store) failing(writes []store.Write) (map[store.Key]bool, error) {
	keys := make([]store.Key, 0, len(writes))
	for i := range writes {
		if writes[i].If != store.Always {
			keys = append(keys, writes[i].Key)
		}
	}
	versions := map[store.Key]int64{}
	if err := s.c.lookUp(selectVersions, keys, func(r row) { versions[r.key(0)] = r.number(2) }); err != nil {
		return nil, err
	}
	failed := map[store.Key]bool{}
	for i := range writes {
		w := &writes[i]
		if w.If == store.IfNext && versions[w.Key] != w.Version-1 || w.If == store.IfHigher && versions[w.Key] >= w.Version {
			failed[w.Key] = true
		}
	}
	return failed, nil
}

// apply makes writes, whatever their conditions.
func (c *connection) apply(writes []store.Write) error {
	var args arguments
	byColumns := map[indexSet][]*store.Item{}
	for i := range writes {
		w := &writes[i]
		if !w.Delete {
			byColumns[indexesOf(&w.Item)] = append(byColumns[indexesOf(&w.Item)], &w.Item)
		} else if err := c.exec(shape{verb: deleteItem}, args[:0].with(w.Partition, w.Sort)); err != nil {
			return err
		}
	}
	for columns, items := range byColumns {
		// In key order, one insert finds the pages of the last still in the processor's cache.
		slices.SortFunc(items, func(a, b *store.Item) int { return strings.Compare(a.Partition, b.Partition) })
		for chunk := range inStatements(items) {
			args = args[:0]
			for _, item := range chunk {
				args = args.withItem(item)
			}
			if err := c.exec(shape{verb: replaceItems, rows: len(chunk), columns: columns}, args); err != nil {
				return err
			}
		}
	}
	return nil
}
