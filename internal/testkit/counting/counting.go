// Package counting measures what is asked of a store.Store, for tests and benchmarks. Counts,
// unlike times, are the same on every machine.
package counting

import (
	"context"
	"iter"
	"sync"

	"github.com/driftledger/driftledger/internal/store"
)

// Usage is what a stretch of work asked of a store.
type Usage struct {
	// Requests counts the calls that had anything to do. A query is one, however many pages it has.
	Requests int
	// Read counts the items that were handed over, and Written those that were put or deleted.
	Read, Written int
	// Bytes adds up the keys and bodies of both.
	Bytes int
}

// Store counts the use of another. It is safe for concurrent use.
type Store struct {
	store.Store
	total *total
}

type total struct {
	sync.Mutex
	Usage
}

// New wraps a store.
func New(s store.Store) *Store { return &Store{s, &total{}} }

// During gives the use of the store while work runs. Only one may run at a time.
func (s *Store) During(work func()) Usage {
	s.take()
	work()
	return s.take()
}

func (s *Store) take() (u Usage) {
	s.count(func(total *Usage) { u, *total = *total, Usage{} })
	return u
}

func (s *Store) count(add func(*Usage)) {
	s.total.Lock()
	defer s.total.Unlock()
	add(&s.total.Usage)
}

func size(item *store.Item) int {
	n := len(item.Partition) + len(item.Sort) + len(item.Body)
	for _, key := range item.Indexed {
		n += len(key.Partition) + len(key.Sort)
	}
	return n
}

func (u *Usage) read(item *store.Item) { u.Read, u.Bytes = u.Read+1, u.Bytes+size(item) }

func (u *Usage) write(writes []store.Write) {
	u.Requests += min(1, len(writes))
	for i := range writes {
		u.Written, u.Bytes = u.Written+1, u.Bytes+size(&writes[i].Item)
	}
}

// Get implements store.Store.
func (s *Store) Get(ctx context.Context, keys ...store.Key) (map[store.Key]store.Item, error) {
	items, err := s.Store.Get(ctx, keys...)
	s.count(func(u *Usage) {
		u.Requests += min(1, len(keys))
		for _, item := range items {
			u.read(&item)
		}
	})
	return items, err
}

// Query implements store.Store.
func (s *Store) Query(ctx context.Context, q store.Query) iter.Seq2[store.Item, error] {
	return func(yield func(store.Item, error) bool) {
		s.count(func(u *Usage) { u.Requests++ })
		for item, err := range s.Store.Query(ctx, q) {
			if err == nil {
				s.count(func(u *Usage) { u.read(&item) })
			}
			if !yield(item, err) {
				return
			}
		}
	}
}

// Put implements store.Store.
func (s *Store) Put(ctx context.Context, writes ...store.Write) ([]store.Key, error) {
	s.count(func(u *Usage) { u.write(writes) })
	return s.Store.Put(ctx, writes...)
}

// Commit implements store.Store.
func (s *Store) Commit(ctx context.Context, writes ...store.Write) error {
	s.count(func(u *Usage) { u.write(writes) })
	return s.Store.Commit(ctx, writes...)
}

// Batch implements store.Store.
func (s *Store) Batch(ctx context.Context, work func(store.Store) error) error {
	return s.Store.Batch(ctx, func(inner store.Store) error { return work(&Store{inner, s.total}) })
}
