package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"github.com/driftledger/driftledger/internal/store"
)

const aboveAllText = "\xff"

// columns are those of an item: its key, version and body, and then its key in each secondary index.
var columns = func() []string {
	names := []string{"pk", "sk", "version", "body"}
	for _, index := range store.IndexNames[1:] {
		names = append(names, index+"_pk", index+"_sk")
	}
	return names
}()

var (
	selectItems = "SELECT " + strings.Join(columns, ", ") + " FROM items"
	selectItem  = selectItems + " WHERE pk = ? AND sk = ?"
	replaceItem = fmt.Sprintf("REPLACE INTO items (%s) VALUES (?, ?, ?, CAST(? AS TEXT)%s)", strings.Join(columns, ", "), strings.Repeat(", ?", len(columns)-4))
)

// each gives read the items that a query selects, until it returns false.
func (c *connection) each(query string, args []any, read func(store.Item) bool) error {
	statement, err := c.prepared(query)
	if err != nil {
		return err
	}
	rows, err := statement.QueryContext(context.Background(), args...)
	if err != nil {
		return err
	}
	for rows.Next() {
		item, err := scanItem(rows)
		if err != nil || !read(item) {
			return errors.Join(err, rows.Close())
		}
	}
	return rows.Err()
}

func scanItem(rows *sql.Rows) (store.Item, error) {
	var (
		item    store.Item
		indexed [store.IndexCount]struct{ partition, sort sql.NullString }
	)
	into := []any{&item.Partition, &item.Sort, &item.Version, &item.Body}
	for i := store.Primary + 1; i < store.IndexCount; i++ {
		into = append(into, &indexed[i].partition, &indexed[i].sort)
	}
	err := rows.Scan(into...)
	for i, key := range indexed {
		if key.partition.Valid {
			item.Indexed.Set(store.Index(i), store.At(key.partition.String, key.sort.String))
		}
	}
	return item, err
}

// get gives an item, whose version is 0 if there is none.
func (c *connection) get(key store.Key) (found store.Item, err error) {
	err = c.each(selectItem, []any{key.Partition, key.Sort}, func(item store.Item) bool {
		found = item
		return false
	})
	return found, err
}

// page reads up to size items that follow after, or the first ones if that is nil. Its statement has no
// LIMIT, since binding one makes SQLite plan again. The primary key orders items that share an index key.
func (c *connection) page(q store.Query, after *store.Item, size int) ([]store.Item, error) {
	direction, beyond, prefix := "ASC", ">", ""
	if q.Descending {
		direction, beyond = "DESC", "<"
	}
	order := "sk " + direction
	if q.Index != store.Primary {
		prefix = store.IndexNames[q.Index] + "_"
		order = prefix + order + ", pk " + direction + ", " + order
	}
	where := prefix + "pk = ? AND " + prefix + "sk >= ? AND " + prefix + "sk < ?"
	args := []any{q.Partition, q.From, cmp.Or(q.To, aboveAllText)}
	if after != nil {
		at := cmp.Or(after.Indexed.In(q.Index).Sort, after.Sort)
		// The range narrows to where the last page ended, so that the index seeks there.
		if q.Descending {
			args[2] = at + "\x00"
		} else {
			args[1] = at
		}
		where += " AND (+" + prefix + "sk, pk, sk) " + beyond + " (?, ?, ?)"
		args = append(args, at, after.Partition, after.Sort)
	}
	var page []store.Item
	err := c.each(selectItems+" WHERE "+where+" ORDER BY "+order, args, func(item store.Item) bool {
		page = append(page, item)
		return len(page) < size
	})
	return page, err
}

// allows reports whether a write's condition holds.
func (c *connection) allows(w store.Write) (bool, error) {
	if w.If == store.Always {
		return true, nil
	}
	old, err := c.version(w.Key)
	return old == w.Version-1 || w.If == store.IfHigher && old < w.Version, err
}

// version gives an item's version, or 0 if there is none.
func (c *connection) version(key store.Key) (version int64, err error) {
	statement, err := c.prepared("SELECT version FROM items WHERE pk = ? AND sk = ?")
	if err != nil {
		return 0, err
	}
	err = statement.QueryRowContext(context.Background(), key.Partition, key.Sort).Scan(&version)
	if errors.Is(err, sql.ErrNoRows) {
		return 0, nil
	}
	return version, err
}

// apply makes a write, whatever its condition.
func (c *connection) apply(w store.Write) error {
	query, args := "DELETE FROM items WHERE pk = ? AND sk = ?", []any{w.Partition, w.Sort}
	if !w.Delete {
		query, args = replaceItem, append(make([]any, 0, len(columns)), w.Partition, w.Sort, w.Version, w.Body)[:len(columns)]
		for _, key := range w.Indexed {
			args[2+2*key.Index], args[3+2*key.Index] = key.Partition, key.Sort
		}
	}
	statement, err := c.prepared(query)
	if err == nil {
		_, err = statement.ExecContext(context.Background(), args...)
	}
	return err
}
