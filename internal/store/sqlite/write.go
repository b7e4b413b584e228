package sqlite

import (
	"cmp"

	"github.com/ncruces/go-sqlite3"

	"github.com/driftledger/driftledger/internal/store"
)

// write is one that is ready for the connection, so that packing it holds up no other caller.
type write struct {
	*store.Write
	block []byte // the packed body, if it is a long one
}

func prepare(writes []store.Write) []write {
	ready := make([]write, len(writes))
	for i := range writes {
		ready[i] = write{&writes[i], packed(writes[i].Body)}
	}
	return ready
}

// bind gives a statement that takes columns all but the key.
func (w write) bind(statement *sqlite3.Stmt) (err error) {
	if w.block != nil {
		err = statement.BindBlob(bodyColumn+1, w.block)
	} else {
		err = statement.BindText(bodyColumn+1, string(w.Body))
	}
	for _, key := range w.Indexed {
		column := indexColumn(key.Index)
		err = cmp.Or(err, statement.BindText(column+1, key.Partition), statement.BindText(column+2, key.Sort))
	}
	return cmp.Or(err, statement.BindInt64(versionColumn+1, w.Version))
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
	var version int64
	err := c.rows("SELECT version FROM items WHERE pk = ? AND sk = ?", []string{w.Partition, w.Sort}, func(row *sqlite3.Stmt) bool {
		version = row.ColumnInt64(0)
		return false
	})
	return err == nil && w.allowedOver(version), err
}

// apply makes a write, whatever its condition.
func (c *connection) apply(w write) error {
	query := replaceItem
	if w.Delete {
		query = "DELETE FROM items WHERE pk = ? AND sk = ?"
	}
	_, err := c.change(query, w)
	return err
}

// applyIfAllowed makes a write if its condition holds, and reports whether it did. Most are of new items, which take one statement.
func (c *connection) applyIfAllowed(w write) (bool, error) {
	if !w.Delete && w.If != store.Always && w.allowedOver(0) {
		if created, err := c.change(createItem, w); created || err != nil {
			return created, err
		}
	}
	if allowed, err := c.allows(w); !allowed || err != nil {
		return false, err
	}
	return true, c.apply(w)
}

// change runs a statement for a write, and reports whether it changed a row.
func (c *connection) change(query string, w write) (bool, error) {
	statement, err := c.prepared(query, w.Partition, w.Sort)
	if err != nil {
		return false, err
	}
	if !w.Delete {
		err = w.bind(statement)
	}
	if err == nil {
		err = statement.Exec()
	}
	return c.db.Changes() > 0, cmp.Or(err, statement.ClearBindings())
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
