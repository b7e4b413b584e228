package sqlite

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/ncruces/go-sqlite3"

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

// These are places in columns. A statement's parameters count from 1, so each is bound at the next.
const (
	partitionColumn = iota
	sortColumn
	versionColumn
	bodyColumn
)

// indexColumn is the place of a secondary index's partition, which its sort key follows.
func indexColumn(index store.Index) int { return 2 + 2*int(index) }

var (
	selectItems = "SELECT " + strings.Join(columns, ", ") + " FROM items"
	selectItem  = selectItems + " WHERE pk = ? AND sk = ?"
	intoItems   = fmt.Sprintf(" INTO items (%s) VALUES (?%s)", strings.Join(columns, ", "), strings.Repeat(", ?", len(columns)-1))
	replaceItem = "REPLACE" + intoItems
	createItem  = "INSERT OR IGNORE" + intoItems
)

// each gives read the items that a query selects, until it returns false.
func (c *connection) each(query string, args []string, read func(store.Item) bool) error {
	var damage error
	err := c.rows(query, args, func(row *sqlite3.Stmt) bool {
		var item store.Item
		item, damage = readItem(row)
		return damage == nil && read(item)
	})
	return errors.Join(err, damage)
}

func readItem(row *sqlite3.Stmt) (item store.Item, err error) {
	item.Key, item.Version = readKey(row, partitionColumn), row.ColumnInt64(versionColumn)
	for index := store.Primary + 1; index < store.IndexCount; index++ {
		if column := indexColumn(index); row.ColumnType(column) != sqlite3.NULL {
			item.Indexed = append(item.Indexed, store.IndexKey{Index: index, Key: readKey(row, column)})
		}
	}
	item.Body, err = readBody(row)
	if err != nil {
		return item, fmt.Errorf("item %s %s is damaged: %w", item.Partition, item.Sort, err)
	}
	return item, nil
}

func readKey(row *sqlite3.Stmt, column int) store.Key {
	return store.At(row.ColumnText(column), row.ColumnText(column+1))
}

// get gives read each of the items that there is.
func (c *connection) get(keys []store.Key, read func(store.Item) bool) error {
	for _, key := range keys {
		if err := c.each(selectItem, []string{key.Partition, key.Sort}, read); err != nil {
			return err
		}
	}
	return nil
}

// pageShape is what tells the statements for pages apart.
type pageShape struct {
	index               store.Index
	descending, resumed bool
}

// statement has no LIMIT, since binding one makes SQLite plan again. The primary key orders items that share an index key.
func (p pageShape) statement() string {
	direction, beyond, prefix := "ASC", ">", ""
	if p.descending {
		direction, beyond = "DESC", "<"
	}
	order := "sk " + direction
	if p.index != store.Primary {
		prefix = store.IndexNames[p.index] + "_"
		order = prefix + order + ", pk " + direction + ", " + order
	}
	where := prefix + "pk = ? AND " + prefix + "sk >= ? AND " + prefix + "sk < ?"
	if p.resumed {
		where += " AND (+" + prefix + "sk, pk, sk) " + beyond + " (?, ?, ?)"
	}
	return selectItems + " WHERE " + where + " ORDER BY " + order
}

// page reads up to size items that follow after, or the first ones if that is nil.
func (c *connection) page(q store.Query, after *store.Item, size int) ([]store.Item, error) {
	shape := pageShape{q.Index, q.Descending, after != nil}
	if c.pages[shape] == "" {
		c.pages[shape] = shape.statement()
	}
	args := []string{q.Partition, q.From, cmp.Or(q.To, aboveAllText)}
	if after != nil {
		at := cmp.Or(after.Indexed.In(q.Index).Sort, after.Sort)
		// The range narrows to where the last page ended, so that the index seeks there.
		if q.Descending {
			args[2] = at + "\x00"
		} else {
			args[1] = at
		}
		args = append(args, at, after.Partition, after.Sort)
	}
	var page []store.Item
	err := c.each(c.pages[shape], args, func(item store.Item) bool {
		page = append(page, item)
		return len(page) < size
	})
	return page, err
}
