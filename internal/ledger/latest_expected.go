package ledger

import (
	"context"

	"github.com/driftledger/driftledger/internal/base/parallel"
	"github.com/driftledger/driftledger/internal/store"
)

// LatestExpected is Latest for changes that were nearly all stored minutes ago, and that will only be read. It may miss
// an amendment of the last moment. Latest first asks which are there, which doubles the reads of those that are.
func (l *Ledger) LatestExpected(ctx context.Context, changes []string) (map[string]*Revision, error) {
	found, err := parallel.Map(ctx, changes, func(ctx context.Context, change string) (*Revision, error) {
		q := store.Query{Partition: revisionKey(change, 1).Partition, Descending: true, Lagging: true}
		last, found, err := store.First[*Revision](ctx, l.Store, q)
		if err == nil && !found {
			q.Lagging = false
			last, _, err = store.First[*Revision](ctx, l.Store, q)
		}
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
