package sqlite

import (
	"context"
	"errors"
	"iter"

	"github.com/driftledger/driftledger/internal/store"
)

// All streams every item in key order. It is one statement, and so a snapshot, whatever other
// processes write. Unlike Query, it keeps the store to itself until the iteration ends.
func (s *Store) All(ctx context.Context) iter.Seq2[store.Item, error] {
	return func(yield func(store.Item, error) bool) {
		wanted := true
		err := s.use(ctx, "read", func() error {
			if err := s.behind.awaitAll(); err != nil {
				return err
			}
			defer s.c.hold()()
			return errors.Join(s.c.each(shape{verb: selectAll}, nil, func(r row) bool {
				wanted = yield(r.item(), nil)
				return wanted && ctx.Err() == nil
			}), ctx.Err())
		})
		if err != nil && wanted {
			yield(store.Item{}, err)
		}
	}
}
