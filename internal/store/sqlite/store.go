package sqlite

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/store/internal/contract"
)

// pageSize is how many items a query reads at a time.
const pageSize = 256

// Store is a ledger.Store on one connection, which its callers use in turn.
// Other processes may have the same file open.
type Store struct {
	path string
	c    *connection
	// turn is held while the connection is in use. A Batch holds it throughout, and gives its work
	// a Store with a turn of its own.
	turn    chan struct{}
	inBatch bool
	behind  behind
	// outdated means that the file was last seen marked with an older format.
	outdated bool
	// spoilt is why it takes no more work: it is closed, its batch is over, or a write in that failed half way.
	spoilt error
}

var _ store.Store = (*Store)(nil)

// Close waits for work in progress, and releases the file.
func (s *Store) Close() error {
	if err := s.acquire(context.Background()); err != nil {
		return err
	}
	defer s.release()
	s.spoilt = errors.New("it is closed")
	return s.wrap("close", s.c.close())
}

func (s *Store) acquire(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case s.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *Store) release() { <-s.turn }

func (s *Store) wrap(verb string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s ledger %s: %w", verb, s.path, err)
}

// use runs f with the connection to itself.
func (s *Store) use(ctx context.Context, verb string, f func() error) error {
	if err := s.acquire(ctx); err != nil {
		return s.wrap(verb, err)
	}
	defer s.release()
	if s.spoilt != nil {
		return s.wrap(verb, s.spoilt)
	}
	return s.wrap(verb, f())
}

// Get implements ledger.Store.
func (s *Store) Get(ctx context.Context, keys ...store.Key) (map[store.Key]store.Item, error) {
	if err := contract.Keys(keys...); err != nil {
		return nil, s.wrap("read", err)
	}
	items := map[store.Key]store.Item{}
	err := s.use(ctx, "read", func() error {
		for _, key := range keys {
			if err := s.behind.await(key); err != nil {
				return err
			}
		}
		return s.c.lookUp(selectItems, keys, func(r row) {
			item := r.item()
			items[item.Key] = item
		})
	})
	if err != nil {
		return nil, err
	}
	return items, nil
}

// Query implements ledger.Store. No statement is open while the caller has control.
func (s *Store) Query(ctx context.Context, q store.Query) iter.Seq2[store.Item, error] {
	return func(yield func(store.Item, error) bool) {
		if err := contract.Query(q); err != nil {
			yield(store.Item{}, s.wrap("query", err))
			return
		}
		var after *store.Item
		for given := 0; ; given += pageSize {
			size := pageSize
			if q.Limit > 0 {
				size = min(size, q.Limit-given)
			}
			var page []store.Item
			err := s.use(ctx, "query", func() (err error) {
				if err = s.behind.awaitQuery(q); err == nil {
					page, err = s.c.page(q, after, size)
				}
				return err
			})
			if err != nil {
				yield(store.Item{}, err)
				return
			}
			for i := range page {
				if !yield(page[i], nil) {
					return
				}
			}
			if len(page) < size || given+size == q.Limit {
				return
			}
			after = &page[size-1]
		}
	}
}

// Put implements ledger.Store.
func (s *Store) Put(ctx context.Context, writes ...store.Write) ([]store.Key, error) {
	if err := contract.Put(writes); err != nil {
		return nil, s.wrap("write", err)
	}
	return s.write(ctx, writes, false)
}

// Commit implements ledger.Store.
func (s *Store) Commit(ctx context.Context, writes ...store.Write) error {
	if err := contract.Commit(writes); err != nil {
		return s.wrap("write", err)
	}
	conflicts, err := s.write(ctx, writes, true)
	if len(conflicts) > 0 {
		return s.wrap("write", store.ErrConflict)
	}
	return err
}

// write checks every condition before it writes, so a conflict leaves nothing to undo.
func (s *Store) write(ctx context.Context, writes []store.Write, allOrNone bool) (conflicts []store.Key, err error) {
	if len(writes) == 0 {
		return nil, nil
	}
	err = s.use(ctx, "write", func() error {
		work := func() error {
			if s.outdated {
				if err := s.c.raiseFormat(ctx); err != nil {
					return err
				}
			}
			for i := range writes {
				if err := s.behind.await(writes[i].Key); err != nil {
					return err
				}
			}
			failed, err := s.failing(writes)
			if err != nil {
				return err
			}
			if len(failed) > 0 {
				writes = slices.DeleteFunc(slices.Clone(writes), func(w store.Write) bool {
					if failed[w.Key] {
						conflicts = append(conflicts, w.Key)
					}
					return allOrNone || failed[w.Key]
				})
			}
			if s.inBatch {
				return s.behind.apply(s.c, writes)
			}
			return s.c.apply(writes)
		}
		if s.inBatch {
			s.spoilt = work()
			s.outdated = false
			return s.spoilt
		}
		if err := s.c.transact(ctx, work); err != nil {
			return err
		}
		s.outdated = false
		return nil
	})
	if err != nil {
		return nil, err
	}
	return conflicts, nil
}

// Batch runs work in one transaction, which is undone if work fails. A Batch within it joins it.
func (s *Store) Batch(ctx context.Context, work func(store.Store) error) error {
	if s.inBatch {
		return work(s)
	}
	if err := s.acquire(ctx); err != nil {
		return s.wrap("write", err)
	}
	defer s.release()
	if s.spoilt != nil {
		return s.wrap("write", s.spoilt)
	}
	view := &Store{path: s.path, c: s.c, turn: make(chan struct{}, 1), inBatch: true, outdated: s.outdated}
	var workErr error
	err := s.c.transact(ctx, func() error {
		defer func() { _ = view.behind.awaitAll() }() // after a panic, before the rollback
		workErr = work(view)
		view.turn <- struct{}{}
		defer view.release()
		failure := errors.Join(workErr, view.spoilt, view.behind.awaitAll())
		view.spoilt = errors.New("its batch has ended")
		return failure
	})
	if err == nil {
		s.outdated = view.outdated
	}
	if workErr != nil {
		return workErr
	}
	return s.wrap("write", err)
}
