package sqlite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/driftledger/driftledger/internal/base/parallel"
	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/store"
)

const (
	// pageSize is how many items a query reads at a time.
	pageSize = 256
	// writesPerTurn is how many of a Put's writes have the connection at a time. Other cores pack the next ones meanwhile.
	writesPerTurn = 128
)

// Store is a store.Store on one connection, which its callers use in turn.
// Other processes may have the same file open.
type Store struct {
	path string
	c    *connection
	// turn is held while the connection is in use. A Batch holds it throughout, and gives its work
	// a Store with a turn of its own.
	turn    turn
	inBatch bool
	// wrote means that the batch has made a write, and so has marked the file with this format.
	wrote bool
	// spoilt is why it takes no more work: it is closed, its batch is over, or a write in that failed half way.
	spoilt error
}

var errClosed = errors.New("it is closed")

// Close waits for work in progress, and releases the file.
func (s *Store) Close() error {
	err := s.use(context.Background(), "close", func() error {
		s.spoilt = errClosed
		return s.c.close()
	})
	if errors.Is(err, errClosed) {
		return nil
	}
	return err
}

// use runs work with the connection to itself.
func (s *Store) use(ctx context.Context, verb string, work func() error) error {
	err := s.turn.take(ctx)
	if err == nil {
		defer s.turn.release()
		err = s.spoilt
	}
	if err == nil {
		err = work()
	}
	if err != nil {
		return fmt.Errorf("%s ledger %s: %w", verb, s.path, err)
	}
	return nil
}

// Get implements store.Store.
func (s *Store) Get(ctx context.Context, keys ...store.Key) (map[store.Key]store.Item, error) {
	items := map[store.Key]store.Item{}
	return items, s.use(ctx, "read", func() error {
		if err := store.CheckKeys(keys...); err != nil {
			return err
		}
		return s.c.get(keys, func(item store.Item) bool {
			items[item.Key] = item
			return true
		})
	})
}

// Query implements store.Store. No statement is open while the caller has control.
func (s *Store) Query(ctx context.Context, q store.Query) iter.Seq2[store.Item, error] {
	return stream.Of(func(yield func(store.Item) bool) error {
		if err := store.CheckQuery(q); err != nil {
			return err
		}
		var after *store.Item
		for left := cmp.Or(q.Limit, math.MaxInt); left > 0; left -= pageSize {
			var page []store.Item
			err := s.use(ctx, "query", func() (err error) {
				page, err = s.c.page(q, after, min(left, pageSize))
				return err
			})
			if err != nil {
				return err
			}
			for _, item := range page {
				if !yield(item) {
					return nil
				}
			}
			if len(page) < pageSize {
				break
			}
			after = &page[pageSize-1]
		}
		return nil
	})
}

// All streams every item in key order. It is one statement, and so a snapshot, whatever other
// processes write. Unlike Query, it keeps the store to itself until the iteration ends.
func (s *Store) All(ctx context.Context) iter.Seq2[store.Item, error] {
	return stream.Of(func(yield func(store.Item) bool) error {
		var interrupted error
		return s.use(ctx, "read", func() error {
			err := s.c.each(selectItems+" ORDER BY pk, sk", nil, func(item store.Item) bool {
				interrupted = ctx.Err()
				return interrupted == nil && yield(item)
			})
			return errors.Join(err, interrupted)
		})
	})
}

// Put implements store.Store.
func (s *Store) Put(ctx context.Context, writes ...store.Write) ([]store.Key, error) {
	if err := store.CheckPut(writes); err != nil {
		return nil, err
	}
	if len(writes) <= writesPerTurn {
		return s.write(ctx, writes, (*connection).put)
	}
	var conflicts [][]store.Key
	err := s.batch(ctx, func(s *Store) (err error) {
		conflicts, err = parallel.Map(ctx, slices.Collect(slices.Chunk(writes, writesPerTurn)), func(ctx context.Context, some []store.Write) ([]store.Key, error) {
			return s.write(ctx, some, (*connection).put)
		})
		return err
	})
	return slices.Concat(conflicts...), err
}

// Commit implements store.Store.
func (s *Store) Commit(ctx context.Context, writes ...store.Write) error {
	if err := store.CheckCommit(writes); err != nil {
		return err
	}
	conflicts, err := s.write(ctx, writes, (*connection).commit)
	if len(conflicts) > 0 {
		return fmt.Errorf("write ledger %s: %w", s.path, store.ErrConflict)
	}
	return err
}

func (s *Store) write(ctx context.Context, writes []store.Write, apply func(*connection, []write) ([]store.Key, error)) (conflicts []store.Key, err error) {
	if len(writes) == 0 {
		return nil, nil
	}
	ready := prepare(writes)
	err = s.batch(ctx, func(s *Store) error {
		return s.use(ctx, "write", func() error {
			if !s.wrote {
				s.wrote, s.spoilt = true, s.c.raiseFormat()
			}
			if s.spoilt == nil {
				conflicts, s.spoilt = apply(s.c, ready)
			}
			return s.spoilt
		})
	})
	return conflicts, err
}

// Batch runs work in one transaction, which is undone if work fails. A Batch within it joins it.
func (s *Store) Batch(ctx context.Context, work func(store.Store) error) error {
	return s.batch(ctx, func(s *Store) error { return work(s) })
}

func (s *Store) batch(ctx context.Context, work func(*Store) error) error {
	if s.inBatch {
		return work(s)
	}
	view := &Store{path: s.path, c: s.c, turn: &shortTurn{}, inBatch: true}
	var workErr error
	err := s.use(ctx, "write", func() error {
		return s.c.transact(ctx, func() error {
			workErr = work(view)
			return errors.Join(workErr, view.use(context.WithoutCancel(ctx), "write", func() error {
				view.spoilt = errors.New("its batch has ended")
				return nil
			}))
		})
	})
	return cmp.Or(workErr, err)
}
