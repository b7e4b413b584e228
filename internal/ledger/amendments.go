package ledger

import (
	"context"
	"fmt"

	"github.com/driftledger/driftledger/internal/store"
)

// RevisionBefore gives the revision that an amendment replaced.
func (l *Ledger) RevisionBefore(ctx context.Context, amendment *Revision) (*Revision, error) {
	found, err := store.Read[*Revision](ctx, l.Store, revisionKey(amendment.change(), amendment.Seq-1))
	if err == nil && found.Value == nil {
		err = fmt.Errorf("the ledger is damaged: change %s lacks revision %d", amendment.change(), amendment.Seq-1)
	}
	return found.Value, err
}
