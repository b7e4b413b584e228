package sqlite

import (
	"database/sql/driver"
	"fmt"
	"strings"

	"github.com/driftledger/driftledger/internal/store"
)

type verb uint8

const (
	selectItems verb = iota
	selectVersions
	selectRange
	selectAll
	replaceItems
	deleteItem
)

// shape identifies a statement without the cost of writing its text. Values are always bound.
type shape struct {
	verb       verb
	rows       int
	columns    indexSet
	index      store.Index
	descending bool
	resumed    bool
}

// indexSet has a bit for each secondary index. An item is written with the columns of those that it is in.
type indexSet uint8

const everyIndex = ^indexSet(0)

func indexesOf(item *store.Item) indexSet {
	var set indexSet
	for _, key := range item.Indexed {
		set |= 1 << key.Index
	}
	return set
}

func (set indexSet) columns() []string {
	columns := []string{"pk", "sk", "version", "body"}
	for i := 1; i < len(indexNames); i++ {
		if set&(1<<i) != 0 {
			columns = append(columns, indexNames[i]+"_pk", indexNames[i]+"_sk")
		}
	}
	return columns
}

func allColumns() string { return strings.Join(everyIndex.columns(), ", ") }

func (s shape) sql() string {
	switch s.verb {
	case selectItems:
		return s.byKeys(allColumns())
	case selectVersions:
		return s.byKeys("pk, sk, version")
	case selectRange:
		return s.byRange()
	case selectAll:
		return "SELECT " + allColumns() + " FROM items ORDER BY pk, sk"
	case replaceItems:
		columns := s.columns.columns()
		row := "(?,?,?,CAST(? AS TEXT)" + strings.Repeat(",?", len(columns)-4) + ")"
		return fmt.Sprintf("REPLACE INTO items (%s) %s", strings.Join(columns, ", "), s.values(row))
	default:
		return "DELETE FROM items WHERE pk = ? AND sk = ?"
	}
}

func (s shape) values(row string) string { return "VALUES " + row + strings.Repeat(","+row, s.rows-1) }

// byKeys joins with CROSS JOIN, which fixes the keys as the outer loop.
func (s shape) byKeys(columns string) string {
	if s.rows == 1 {
		return fmt.Sprintf("SELECT %s FROM items WHERE pk = ? AND sk = ?", columns)
	}
	return fmt.Sprintf("SELECT %s FROM (%s) CROSS JOIN items ON pk = column1 AND sk = column2", columns, s.values("(?,?)"))
}

// byRange has no LIMIT: binding one makes SQLite plan again, and the reader can simply stop.
// The primary key orders items that share a key in a secondary index.
func (s shape) byRange() string {
	direction, beyond := "ASC", ">"
	if s.descending {
		direction, beyond = "DESC", "<"
	}
	prefix, order := "", "sk "+direction
	if s.index != store.Primary {
		prefix = indexNames[s.index] + "_"
		order = fmt.Sprintf("%ssk %s, pk %[2]s, sk %[2]s", prefix, direction)
	}
	where := fmt.Sprintf("%[1]spk = ? AND %[1]ssk >= ? AND %[1]ssk < ?", prefix)
	if s.resumed {
		where += fmt.Sprintf(" AND (+%ssk, pk, sk) %s (?, ?, ?)", prefix, beyond)
	}
	return fmt.Sprintf("SELECT %s FROM items WHERE %s ORDER BY %s", allColumns(), where, order)
}

// arguments are a statement's, in order.
type arguments []driver.NamedValue

func (a arguments) with(values ...driver.Value) arguments {
	for _, v := range values {
		a = append(a, driver.NamedValue{Ordinal: len(a) + 1, Value: v})
	}
	return a
}

// withItem adds the values of an item's columns.
func (a arguments) withItem(item *store.Item) arguments {
	a = a.with(item.Partition, item.Sort, item.Version, item.Body)
	for _, key := range item.Indexed {
		a = a.with(key.Partition, key.Sort)
	}
	return a
}

// row is a result. Its columns are allColumns, or the first few of them.
type row []driver.Value

// text is empty where the column is NULL.
func (r row) text(column int) string {
	if blob, ok := r[column].([]byte); ok {
		return string(blob)
	}
	text, _ := r[column].(string)
	return text
}

func (r row) number(column int) int64 {
	n, _ := r[column].(int64)
	return n
}

func (r row) key(column int) store.Key {
	return store.At(r.text(column), r.text(column+1))
}

func (r row) item() store.Item {
	item := store.Item{Key: r.key(0), Version: r.number(2), Body: []byte(r.text(3))}
	for i := store.Primary + 1; i < store.IndexCount; i++ {
		if key := r.key(2 + 2*int(i)); key.Partition != "" {
			item.Indexed = append(item.Indexed, store.IndexKey{Index: i, Key: key})
		}
	}
	return item
}
