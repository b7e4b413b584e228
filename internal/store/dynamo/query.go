package dynamo

import (
	"context"
	"iter"
	"strings"

	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/expression"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/driftledger/driftledger/internal/base/parallel"
	"github.com/driftledger/driftledger/internal/base/stream"
	"github.com/driftledger/driftledger/internal/store"
)

const pageSize = 500

// Query implements store.Store. A secondary index may miss a recent write, but each item that it
// gives is current, unless the query is Lagging, and does have that place in the index.
func (s *Store) Query(ctx context.Context, q store.Query) iter.Seq2[store.Item, error] {
	return stream.Of(func(yield func(store.Item) bool) error { return s.wrap("query", s.query(ctx, q, yield)) })
}

func (s *Store) query(ctx context.Context, q store.Query, yield func(store.Item) bool) error {
	if err := store.CheckQuery(q); err != nil || q.To != "" && q.From >= q.To {
		return err
	}
	entries, err := s.entries(ctx, q)
	if err != nil {
		return err
	}
	size, given := keysPerGet, 0
	if q.Limit > 0 {
		size = min(size, q.Limit)
	}
	for item, err := range stream.Paged(entries, size, func(page []attributes) ([]store.Item, error) { return s.itemsOf(ctx, q, page) }) {
		given++
		if err != nil || !yield(item) || given == q.Limit {
			return err
		}
	}
	return nil
}

// itemsOf gives the items that index entries stand for, less those that have since moved or gone.
func (s *Store) itemsOf(ctx context.Context, q store.Query, entries []attributes) ([]store.Item, error) {
	i := q.Index
	items := make([]store.Item, 0, len(entries))
	if i == store.Primary {
		for _, entry := range entries {
			item, err := unmarshal(entry)
			if err != nil {
				return nil, err
			}
			items = append(items, item)
		}
		return items, nil
	}
	keys := make([]store.Key, len(entries))
	for n, entry := range entries {
		keys[n] = keyIn(store.Primary, entry)
	}
	read := func(consistent bool) error {
		found, err := s.get(ctx, keys, consistent)
		items = items[:0]
		for n, entry := range entries {
			if item, ok := found[keys[n]]; ok && item.Indexed.In(i) == keyIn(i, entry) {
				items = append(items, item)
			}
		}
		return err
	}
	err := read(!q.Lagging)
	if err == nil && q.Lagging && len(items) < len(entries) { // a replica may be behind the index
		err = read(true)
	}
	return items, err
}

// entries reads the shards of a partition as one, in order. Their first pages are read side by side.
func (s *Store) entries(ctx context.Context, q store.Query) (iter.Seq2[attributes, error], error) {
	sortKey := func(entry attributes) string { return textOf(entry[indexes[q.Index].sort]) }
	shards := make([]iter.Seq2[attributes, error], indexes[q.Index].shards)
	err := parallel.Each(ctx, len(shards), func(starting context.Context, n int) error {
		input, err := s.queryInput(q, uint32(n))
		if err != nil {
			return err
		}
		pages := dynamodb.NewQueryPaginator(s.client, input)
		page, err := pages.NextPage(starting)
		shards[n] = stream.Of(func(yield func(attributes) bool) (err error) {
			for ; err == nil; page, err = pages.NextPage(ctx) {
				for _, entry := range page.Items {
					if sortKey(entry) != q.To && !yield(entry) {
						return nil
					}
				}
				if !pages.HasMorePages() {
					break
				}
			}
			return err
		})
		return err
	})
	return stream.Merge(func(a, b attributes) int {
		if q.Descending {
			a, b = b, a
		}
		return strings.Compare(sortKey(a), sortKey(b))
	}, shards...), err
}

func (s *Store) queryInput(q store.Query, shard uint32) (*dynamodb.QueryInput, error) {
	x := indexes[q.Index]
	input := &dynamodb.QueryInput{TableName: &s.table, ScanIndexForward: new(!q.Descending), Limit: new(int32(pageSize))}
	if q.Limit > 0 && q.Limit < pageSize {
		input.Limit = new(int32(q.Limit))
	}
	partition := q.Partition
	if q.Index == store.Primary {
		input.ConsistentRead = new(!q.Lagging)
	} else {
		input.IndexName, partition = &x.name, sharded(partition, shard)
	}
	where, sort := expression.Key(x.partition).Equal(expression.Value(partition)), expression.Key(x.sort)
	switch {
	case q.From != "" && q.To != "": // the only test of both ends includes To, which entries drops
		where = where.And(sort.Between(expression.Value(q.From), expression.Value(q.To)))
	case q.From != "":
		where = where.And(sort.GreaterThanEqual(expression.Value(q.From)))
	case q.To != "":
		where = where.And(sort.LessThan(expression.Value(q.To)))
	}
	built, err := expression.NewBuilder().WithKeyCondition(where).Build()
	input.KeyConditionExpression = built.KeyCondition()
	input.ExpressionAttributeNames, input.ExpressionAttributeValues = built.Names(), built.Values()
	return input, err
}

// All streams every item, in no order, and needs dynamodb:Scan. It sees every write made before it
// began, but is no snapshot: of those made since, it may see some and not others.
func (s *Store) All(ctx context.Context) iter.Seq2[store.Item, error] {
	return stream.Of(func(yield func(store.Item) bool) error { return s.wrap("scan", s.scan(ctx, yield)) })
}

func (s *Store) scan(ctx context.Context, yield func(store.Item) bool) error {
	input := &dynamodb.ScanInput{TableName: &s.table, ConsistentRead: new(true), Limit: new(int32(pageSize))}
	for pages := dynamodb.NewScanPaginator(s.client, input); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return err
		}
		for _, attrs := range page.Items {
			item, err := unmarshal(attrs)
			if err != nil {
				return err
			}
			if item.Key != formatKey && !yield(item) {
				return nil
			}
		}
	}
	return nil
}
