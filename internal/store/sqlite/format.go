package sqlite

import (
	"context"
	"fmt"

	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/store/internal/contract"
)

// noFormat is the format of a blank file.
const noFormat = 0

// readFormat gives the ledger.Format in the file's header. It refuses a newer one, and a file that is no ledger.
func (c *connection) readFormat(ctx context.Context) (format int64, err error) {
	var id, objects int64
	err = c.readNumbers(ctx, `SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`, &id, &format, &objects)
	switch {
	case err != nil:
		return noFormat, err
	case id == applicationID:
		return format, contract.Format(format)
	case id == 0 && objects == 0:
		return noFormat, nil
	}
	return noFormat, errNoLedger
}

// raiseFormat marks the file so that older releases refuse it. It must be called in the transaction
// of a write, and is undone with it. It reads the mark again, as another process may have raised it further.
func (c *connection) raiseFormat(ctx context.Context) error {
	format, err := c.readFormat(ctx)
	if err != nil || format == store.Format {
		return err
	}
	return c.run(fmt.Sprintf("PRAGMA user_version = %d", store.Format))
}
