package dynamo

import (
	"context"
	"errors"
	"fmt"

	"github.com/driftledger/driftledger/internal/store"
)

// formatKey is that of the item whose version is the table's ledger.Format.
var formatKey = store.At("%driftledger", "format")

// noFormat is the format of a table as Terraform leaves it.
const noFormat = 0

// checkFormat learns the table's format. It refuses a newer one, and a table that is no ledger.
func (s *Store) checkFormat(ctx context.Context) error {
	found, err := s.getBatch(ctx, []store.Key{formatKey}, true)
	if len(found) > 0 {
		s.format.Store(found[0].Version)
		return store.CheckFormat(found[0].Version)
	}
	// A table with other keys refuses the read, and its description says how it differs.
	if err != nil && errorCode(err) != "ValidationException" {
		return err
	}
	if layoutErr := s.checkLayout(ctx); layoutErr != nil {
		return layoutErr
	}
	return err
}

// raiseFormat marks the table so that older releases refuse it. It must come before any write, and
// makes no request once it has succeeded.
func (s *Store) raiseFormat(ctx context.Context) error {
	if s.format.Load() == store.Format {
		return nil
	}
	mark, err := s.prepare(&store.Write{Item: store.Item{Key: formatKey, Version: store.Format}, If: store.IfHigher})
	if err != nil {
		return err
	}
	err = s.writeOne(ctx, mark)
	switch {
	case errors.Is(err, store.ErrConflict): // another writer has raised it, perhaps further
		return s.checkFormat(ctx)
	case errorCode(err) == "AccessDeniedException":
		return fmt.Errorf("mark it as format %d: %w\nthe first write by this version must come from a role that may write the whole table, such as an upgraded function's", store.Format, err)
	case err != nil:
		return fmt.Errorf("mark it as format %d: %w", store.Format, err)
	}
	s.format.Store(store.Format)
	return nil
}
