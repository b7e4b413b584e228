// Package store is the ordered map that all that is stored lives in, and the typed values, tables and leases on it.
package store

import (
	"context"
	"errors"
	"iter"
	"math/rand/v2"
	"time"
)

// Format is the version of what a ledger stores. A store refuses to open a newer one. It opens
// an older one as it is, and marks it with this format no later than its first write.
const Format = 2

// MaxCommit is the most writes that one Commit takes.
const MaxCommit = 100

// ErrConflict means that an item was not at the version that a write expected.
// The write may still have been made, by an attempt whose reply was lost: read again to know.
var ErrConflict = errors.New("another writer got there first")

// A Store is an ordered map of versioned items. It knows nothing of changes or findings: the
// ledger lays those out once, for every store. It is safe for concurrent use.
type Store interface {
	// Get reads any number of items, consistently. Missing ones are left out.
	Get(ctx context.Context, keys ...Key) (map[Key]Item, error)
	// Query streams one partition's items in sort order, a page at a time. The caller may use
	// the store while it iterates. The Primary index is consistent unless the query is Lagging; the others may lag.
	Query(ctx context.Context, q Query) iter.Seq2[Item, error]
	// Put makes any number of writes to distinct keys, each on its own, and returns the keys of those that conflicted.
	Put(ctx context.Context, writes ...Write) (conflicts []Key, err error)
	// Commit makes up to MaxCommit writes to distinct keys, all or none. It fails with ErrConflict if any conflicts.
	Commit(ctx context.Context, writes ...Write) error
	// Batch runs a stretch of work, which must use only the store that it is given. SQLite makes
	// it one transaction; DynamoDB just calls it. So work must be right either way.
	Batch(ctx context.Context, work func(Store) error) error
}

// Key places an item in an index. Both parts are non-empty UTF-8 of at most 1,000 bytes, ordered bytewise.
type Key struct{ Partition, Sort string }

// At gives a key.
func At(partition, sort string) Key { return Key{partition, sort} }

// Item is what a store holds.
type Item struct {
	Key
	Version int64 // from 1
	Body    []byte
	Indexed IndexKeys
}

// Condition is what a write expects of the stored item's version, an absent item's being 0.
type Condition uint8

// The conditions.
const (
	Always   Condition = iota
	IfNext             // the stored version is the write's less one
	IfHigher           // the stored version is below the write's
)

// Write replaces or deletes an item.
type Write struct {
	Item
	If     Condition
	Delete bool
}

// Query selects the items of one partition whose sort key is at least From and, if To is set, below To.
type Query struct {
	Index      Index
	Partition  string
	From, To   string
	Descending bool
	Limit      int // 0 for all
	// Lagging says that items as they were a moment ago will do, as they always will if they are written once.
	// DynamoDB reads those at half the price.
	Lagging bool

	// Shards, if set, are the partitions that Stream merges in the place of Partition. No store sees such a query.
	Shards []string
}

// Prefixed selects the primary items of a partition whose sort key starts with prefix.
func Prefixed(partition, prefix string) Query {
	return Query{Partition: partition, From: prefix, To: prefix + "\U0010FFFF"}
}

// Contend repeats an attempt while it loses to other writers, pausing longer each time.
func Contend(ctx context.Context, attempt func() error) error {
	const attempts, longestPause = 40, 200 * time.Millisecond
	pause := 2 * time.Millisecond
	for n := 1; ; n++ {
		if err := attempt(); !errors.Is(err, ErrConflict) || n == attempts {
			return err
		}
		select {
		case <-time.After(rand.N(pause)):
			pause = min(2*pause, longestPause)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
