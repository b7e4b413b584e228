package ledger

import (
	"context"

	"github.com/driftledger/driftledger/internal/base/parallel"
	"github.com/driftledger/driftledger/internal/store"
)

// LatestExpected is Latest for changes that are nearly all stored, and that will only be read. Latest first asks which
// are there, all at once, which doubles the reads of those that are.
func (l *Ledger) LatestExpected(ctx context.Context, changes []string) (map[string]*Revision, error) {
	found, err := parallel.Map(ctx, changes, func(ctx context.Context, change string) (*Revision, error) {
		last, _, err := store.First[*Revision](ctx, l.Store, store.Query{Partition: revisionKey(change, 1).Partition, Descending: true})
		return last, err
	})
	latest := make(map[string]*Revision, len(changes))
	for i, revision := range found {
		if revision != nil {
			latest[changes[i]] = revision
		}
	}
	return latest, err
}
