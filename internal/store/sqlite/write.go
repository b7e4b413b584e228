package sqlite

import (
	"context"
	"database/sql"
	"errors"

	"github.com/driftledger/driftledger/internal/store"
)

// write is one that is ready for the connection, so that packing it holds up no other caller.
type write struct {
	*store.Write
	// values are those of columns, or just the key for a deletion.
	values []any
}

func prepare(writes []store.Write) []write {
	ready := make([]write, len(writes))
	for i := range writes {
		w := &writes[i]
		if w.Delete {
			ready[i] = write{w, []any{w.Partition, w.Sort}}
			continue
		}
		values := append(make([]any, 0, len(columns)), w.Partition, w.Sort, w.Version, packed(w.Body))[:len(columns)]
		for _, key := range w.Indexed {
			values[2+2*key.Index], values[3+2*key.Index] = key.Partition, key.Sort
		}
		ready[i] = write{w, values}
	}
	return ready
}

// allowedOver reports whether the write's condition holds of an item at a version.
func (w write) allowedOver(version int64) bool {
	return w.If == store.Always || version == w.Version-1 || w.If == store.IfHigher && version < w.Version
}

// allows reports whether a write's condition holds.
func (c *connection) allows(w write) (bool, error) {
	if w.If == store.Always {
		return true, nil
	}
	statement, err := c.prepared("SELECT version FROM items WHERE pk = ? AND sk = ?")
	if err != nil {
		return false, err
	}
	var version int64
	err = statement.QueryRowContext(context.Background(), w.Partition, w.Sort).Scan(&version)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return false, err
	}
	return w.allowedOver(version), nil
}

// apply makes a write, whatever its condition.
func (c *connection) apply(w write) error {
	query := replaceItem
	if w.Delete {
		query = "DELETE FROM items WHERE pk = ? AND sk = ?"
	}
	_, err := c.change(query, w.values)
	return err
}

// applyIfAllowed makes a write if its condition holds, and reports whether it did. Most are of new items, which take one statement.
func (c *connection) applyIfAllowed(w write) (bool, error) {
	if !w.Delete && w.If != store.Always && w.allowedOver(0) {
		if created, err := c.change(createItem, w.values); created || err != nil {
			return created, err
		}
	}
	if allowed, err := c.allows(w); !allowed || err != nil {
		return false, err
	}
	return true, c.apply(w)
}

// change runs a statement, and reports whether it changed a row.
func (c *connection) change(query string, args []any) (bool, error) {
	statement, err := c.prepared(query)
	if err != nil {
		return false, err
	}
	result, err := statement.ExecContext(context.Background(), args...)
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
}

// put makes each write whose condition holds, and gives the keys of the others.
func (c *connection) put(writes []write) (conflicts []store.Key, _ error) {
	for _, w := range writes {
		switch applied, err := c.applyIfAllowed(w); {
		case err != nil:
			return nil, err
		case !applied:
			conflicts = append(conflicts, w.Key)
		}
	}
	return conflicts, nil
}

// commit checks every condition before it writes, so a conflict leaves nothing to undo.
func (c *connection) commit(writes []write) (conflicts []store.Key, _ error) {
	for _, w := range writes {
		if allowed, err := c.allows(w); !allowed || err != nil {
			return []store.Key{w.Key}, err
		}
	}
	for _, w := range writes {
		if err := c.apply(w); err != nil {
			return nil, err
		}
	}
	return nil, nil
}
