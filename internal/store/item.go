package store

import (
	"cmp"
	"context"
	"fmt"
	"iter"

	"github.com/driftledger/driftledger/internal/base/fastjson"
	"github.com/driftledger/driftledger/internal/base/stream"
)

// Encode gives an item's body. Equal values give equal bytes.
func Encode[T any](value T) []byte {
	body, err := fastjson.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("store: %T does not encode: %v", value, err))
	}
	return body
}

// Decode reads an item's body.
func Decode[T any](item Item) (T, error) {
	var value T
	if err := fastjson.Unmarshal(item.Body, &value); err != nil {
		return value, fmt.Errorf("ledger item %s %s is damaged: %w", item.Partition, item.Sort, err)
	}
	return value, nil
}

// Stored is a value with the key and version that it was read at. An absent one has version 0.
type Stored[T any] struct {
	Key     Key
	Version int64
	Value   T
}

// Next replaces the stored value, unless another writer has.
func (s Stored[T]) Next(value T) Write {
	return Write{Item: Item{Key: s.Key, Version: s.Version + 1, Body: Encode(value)}, If: IfNext}
}

// Create writes a value unless the key has one.
func Create[T any](key Key, value T) Write { return Stored[T]{Key: key}.Next(value) }

// Set writes a value whatever was there.
func Set[T any](key Key, value T) Write {
	return Write{Item: Item{Key: key, Version: 1, Body: Encode(value)}}
}

// Remove deletes whatever is there.
func Remove(key Key) Write { return Write{Item: Item{Key: key}, Delete: true} }

// PutAll is Put for a caller to whom a conflict is an error. It costs half of what Commit does.
func PutAll(ctx context.Context, s Store, writes ...Write) error {
	conflicts, err := s.Put(ctx, writes...)
	if err == nil && len(conflicts) > 0 {
		return ErrConflict
	}
	return err
}

// Read reads one value.
func Read[T any](ctx context.Context, s Store, key Key) (Stored[T], error) {
	found, err := ReadAll[T](ctx, s, []Key{key})
	return found[key], err
}

// ReadAll reads values by key. Every key is in the result.
func ReadAll[T any](ctx context.Context, s Store, keys []Key) (map[Key]Stored[T], error) {
	items, err := s.Get(ctx, keys...)
	if err != nil {
		return nil, err
	}
	values := make(map[Key]Stored[T], len(keys))
	for _, key := range keys {
		values[key] = Stored[T]{Key: key}
	}
	for key, item := range items {
		values[key], err = decoded[T](item)
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

func decoded[T any](item Item) (Stored[T], error) {
	value, err := Decode[T](item)
	return Stored[T]{item.Key, item.Version, value}, err
}

// Stream gives what a query selects. It ends after an error.
func Stream[T any](ctx context.Context, s Store, q Query) iter.Seq2[Stored[T], error] {
	if q.Shards == nil {
		return stream.Map(s.Query(ctx, q), decoded[T])
	}
	var shards []iter.Seq2[Stored[T], error]
	for _, partition := range q.Shards {
		one := q
		one.Partition, one.Shards = partition, nil
		shards = append(shards, Stream[T](ctx, s, one))
	}
	return stream.Merge(func(a, b Stored[T]) int {
		if q.Descending {
			a, b = b, a
		}
		return cmp.Compare(a.Key.Sort, b.Key.Sort)
	}, shards...)
}

// StreamValues is Stream without keys or versions.
func StreamValues[T any](ctx context.Context, s Store, q Query) iter.Seq2[T, error] {
	return stream.Map(Stream[T](ctx, s, q), func(found Stored[T]) (T, error) { return found.Value, nil })
}

// Values reads all that a query selects.
func Values[T any](ctx context.Context, s Store, q Query) ([]T, error) {
	return stream.Collect(StreamValues[T](ctx, s, q))
}

// First reads the first value that a query selects, if there is one.
func First[T any](ctx context.Context, s Store, q Query) (value T, found bool, err error) {
	q.Limit = 1
	for value, err := range StreamValues[T](ctx, s, q) {
		return value, err == nil, err
	}
	return value, false, nil
}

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
