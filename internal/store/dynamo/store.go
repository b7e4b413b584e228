package dynamo

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/driftledger/driftledger/internal/base/parallel"
	"github.com/driftledger/driftledger/internal/store"
)

const (
	keysPerGet = 100
	// inFlight bounds the requests that one call of the store has under way.
	inFlight = 16
)

// Store is a store.Store in a table.
type Store struct {
	client *dynamodb.Client
	table  string
	// format is what the table was last seen marked with.
	format atomic.Int64
}

var _ store.Store = (*Store)(nil)

func (s *Store) wrap(verb string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s table %s: %w", verb, s.table, err)
}

// Batch just calls work: every write takes effect as it is made.
func (s *Store) Batch(_ context.Context, work func(store.Store) error) error { return work(s) }

// Get implements store.Store.
func (s *Store) Get(ctx context.Context, keys ...store.Key) (map[store.Key]store.Item, error) {
	if err := store.CheckKeys(keys...); err != nil {
		return nil, s.wrap("read", err)
	}
	items, err := s.get(ctx, keys, true)
	return items, s.wrap("read", err)
}

func (s *Store) get(ctx context.Context, keys []store.Key, consistent bool) (map[store.Key]store.Item, error) {
	// DynamoDB refuses a batch that names a key twice.
	seen := make(map[store.Key]bool, len(keys))
	keys = slices.DeleteFunc(slices.Clone(keys), func(key store.Key) bool {
		repeat := seen[key]
		seen[key] = true
		return repeat
	})

	var mu sync.Mutex
	items := map[store.Key]store.Item{}
	batches := slices.Collect(slices.Chunk(keys, keysPerGet))
	err := parallel.Each(ctx, len(batches), func(ctx context.Context, n int) error {
		found, err := s.getBatch(ctx, batches[n], consistent)
		mu.Lock()
		defer mu.Unlock()
		for i := range found {
			items[found[i].Key] = found[i]
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return items, nil
}

func (s *Store) getBatch(ctx context.Context, keys []store.Key, consistent bool) ([]store.Item, error) {
	wanted := make([]attributes, len(keys))
	for i, key := range keys {
		wanted[i] = keyAttributes(key)
	}
	var items []store.Item
	err := drain(ctx, wanted, func(wanted []attributes) ([]attributes, error) {
		out, err := s.client.BatchGetItem(ctx, &dynamodb.BatchGetItemInput{
			RequestItems: map[string]types.KeysAndAttributes{s.table: {Keys: wanted, ConsistentRead: &consistent}},
		})
		if err != nil {
			return nil, err
		}
		// Replies are keyed by the table's name, which s.table is not if it is an ARN.
		for _, found := range out.Responses {
			for _, attrs := range found {
				item, err := unmarshal(attrs)
				if err != nil {
					return nil, err
				}
				items = append(items, item)
			}
		}
		var left []attributes
		for _, unprocessed := range out.UnprocessedKeys {
			left = append(left, unprocessed.Keys...)
		}
		return left, nil
	})
	return items, err
}
