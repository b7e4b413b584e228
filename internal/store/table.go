package store

import (
	"context"

	"github.com/driftledger/driftledger/internal/base/stream"
)

// Table is a partition of values of one type, by name. The last write to a name wins.
type Table[T any] struct {
	Store     Store
	Partition string
	// Prefix begins each sort key.
	Prefix string
}

func (t Table[T]) key(name string) Key { return Key{t.Partition, t.Prefix + Join(name)} }

// Get gives a value, which is zero if there is none.
func (t Table[T]) Get(ctx context.Context, name string) (T, error) {
	found, err := Read[T](ctx, t.Store, t.key(name))
	return found.Value, err
}

// Put stores a value.
func (t Table[T]) Put(ctx context.Context, name string, value T) error {
	return PutAll(ctx, t.Store, Set(t.key(name), value))
}

// Delete removes a value.
func (t Table[T]) Delete(ctx context.Context, name string) error {
	return PutAll(ctx, t.Store, Remove(t.key(name)))
}

// From gives the values from a name on, in the order of their names.
func (t Table[T]) From(ctx context.Context, name string) ([]T, error) {
	q := Prefixed(t.Partition, t.Prefix)
	q.From = t.key(name).Sort
	return Values[T](ctx, t.Store, q)
}

// All gives every value.
func (t Table[T]) All(ctx context.Context) ([]T, error) { return t.From(ctx, "") }

// Clear removes every value.
func (t Table[T]) Clear(ctx context.Context) error {
	return Clear(ctx, t.Store, Prefixed(t.Partition, t.Prefix))
}

// Clear removes all that a query selects.
func Clear(ctx context.Context, s Store, q Query) error {
	writes, err := stream.Collect(stream.Map(s.Query(ctx, q), func(item Item) (Write, error) { return Remove(item.Key), nil }))
	if err != nil {
		return err
	}
	return PutAll(ctx, s, writes...)
}
