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
	selectItems = "SELECT pk, sk, version, body, " + joinedIndexKeys() + " FROM items"
	selectItem  = selectItems + " WHERE pk = ? AND sk = ?"
	intoItems   = fmt.Sprintf(" INTO items (%s) VALUES (?%s)", strings.Join(columns, ", "), strings.Repeat(", ?", len(columns)-1))
	replaceItem = "REPLACE" + intoItems
	createItem  = "INSERT OR IGNORE" + intoItems
)

// joinedIndexKeys selects an item's secondary keys as one value, which is null if it has none. The driver's work for each
// column of a query costs more than SQLite's in finding the row. They are separated by a byte that UTF-8 never holds.
func joinedIndexKeys() string {
	var partitions, keys []string
	for _, index := range store.IndexNames[1:] {
		partitions = append(partitions, index+"_pk")
		keys = append(keys, fmt.Sprintf("ifnull(%[1]s_pk, ''), x'ff', ifnull(%[1]s_sk, ''), x'ff'", index))
	}
	return fmt.Sprintf("iif(coalesce(%s) IS NULL, NULL, concat(%s))", strings.Join(partitions, ", "), strings.Join(keys, ", "))
}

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

func scanItem(rows *sql.Rows) (item store.Item, err error) {
	var (
		body    any
		indexed sql.NullString
	)
	if err := rows.Scan(&item.Partition, &item.Sort, &item.Version, &body, &indexed); err != nil {
		return item, err
	}
	for index, rest := store.Primary+1, indexed.String; rest != ""; index++ {
		var key store.Key
		key.Partition, rest, _ = strings.Cut(rest, aboveAllText)
		key.Sort, rest, _ = strings.Cut(rest, aboveAllText)
		if key.Partition != "" {
			item.Indexed = append(item.Indexed, store.IndexKey{Index: index, Key: key})
		}
	}
	item.Body, err = unpacked(body)
	if err != nil {
		return item, fmt.Errorf("item %s %s is damaged: %w", item.Partition, item.Sort, err)
	}
	return item, nil
}

// keysAtOnce is how many keys one statement looks up.
const keysAtOnce = 32

var selectSeveral = "WITH wanted (partition_key, sort_key) AS (VALUES (?, ?)" + strings.Repeat(", (?, ?)", keysAtOnce-1) + ") " +
	strings.Replace(selectItems, "FROM items", "FROM wanted CROSS JOIN items ON pk = partition_key AND sk = sort_key", 1)

// get gives read each of the items that there is.
func (c *connection) get(keys []store.Key, read func(store.Item) bool) error {
	for len(keys) > 0 {
		query, n := selectSeveral, keysAtOnce
		if len(keys) < n {
			query, n = selectItem, 1
		}
		args := make([]any, 0, 2*n)
		for _, key := range keys[:n] {
			args = append(args, key.Partition, key.Sort)
		}
		if err := c.each(query, args, read); err != nil {
			return err
		}
		keys = keys[n:]
	}
	return nil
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
