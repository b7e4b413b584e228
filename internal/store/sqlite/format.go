package sqlite

import (
	"context"
	"fmt"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/driftledger/driftledger/internal/store"
)

// noFormat is the format of a blank file.
const noFormat = 0

// readFormat gives the store.Format in the file's header. It refuses a newer one, and a file that is no ledger.
func (c *connection) readFormat() (format int64, err error) {
	var id, objects int64
	err = c.rows(`SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`, nil, func(row *sqlite3.Stmt) bool {
		id, format, objects = row.ColumnInt64(0), row.ColumnInt64(1), row.ColumnInt64(2)
		return false
	})
	switch {
	case err != nil:
		return noFormat, err
	case id == applicationID:
		return format, store.CheckFormat(format)
	case id == 0 && objects == 0:
		return noFormat, nil
	}
	return noFormat, errNoLedger
}

// raiseFormat marks the file so that older releases refuse it. It must be called in the transaction
// of a write, and is undone with it. It reads the mark again, as another process may have raised it further.
func (c *connection) raiseFormat() error {
	format, err := c.readFormat()
	if err != nil || format == store.Format {
		return err
	}
	return c.run(fmt.Sprintf("PRAGMA user_version = %d", store.Format))
}

// setUp lays out a blank file, and writes nothing to any other.
func (c *connection) setUp(ctx context.Context, create bool) error {
	var format int64
	identify := func() (err error) {
		format, err = c.readFormat()
		return err
	}
	if err := c.whenFree(ctx, identify); err != nil || format != noFormat {
		return err
	}
	if !create {
		return errNoLedger
	}
	if err := c.run(fmt.Sprintf("PRAGMA page_size = %d", pageBytes)); err != nil {
		return err
	}
	return c.transact(ctx, func() error {
		// Another process may have got here first.
		if err := identify(); err != nil || format != noFormat {
			return err
		}
		return c.run(schema())
	})
}

// schema has no constraints but its key, since writes are checked before they get here.
func schema() string {
	var columns, indexes strings.Builder
	for _, name := range store.IndexNames[1:] {
		fmt.Fprintf(&columns, ", %[1]s_pk TEXT, %[1]s_sk TEXT", name)
		fmt.Fprintf(&indexes, "CREATE INDEX by_%[1]s ON items (%[1]s_pk, %[1]s_sk) WHERE %[1]s_pk IS NOT NULL;\n", name)
	}
	return fmt.Sprintf(`CREATE TABLE items (pk TEXT, sk TEXT, version INTEGER%s, body TEXT, UNIQUE (pk, sk));
		%s PRAGMA application_id = %d; PRAGMA user_version = %d`, &columns, &indexes, applicationID, store.Format)
}
