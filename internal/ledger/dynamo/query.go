package dynamo

import (
	"context"
	"iter"

	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/expression"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/ledger/internal/contract"
)

const pageSize = 500

// Query implements ledger.Store. A secondary index may miss a recent write, but each item that it
// gives is current, and does have that place in the index.
func (s *Store) Query(ctx context.Context, q ledger.Query) iter.Seq2[ledger.Item, error] {
	return func(yield func(ledger.Item, error) bool) {
		if err := s.query(ctx, q, func(item ledger.Item) bool { return yield(item, nil) }); err != nil {
			yield(ledger.Item{}, s.wrap("query", err))
		}
	}
}

func (s *Store) query(ctx context.Context, q ledger.Query, yield func(ledger.Item) bool) error {
	if err := contract.Query(q); err != nil {
		return err
	}
	if q.To != "" && q.From >= q.To {
		return nil
	}
	m, err := s.startMerge(ctx, q)
	if err != nil {
		return err
	}
	for given := 0; q.Limit <= 0 || given < q.Limit; {
		want := keysPerGet
		if q.Limit > 0 {
			want = min(want, q.Limit-given)
		}
		entries, err := m.take(ctx, want)
		if err != nil || len(entries) == 0 {
			return err
		}
		items, err := s.itemsOf(ctx, q.Index, entries)
		if err != nil {
			return err
		}
		for i := range items {
			if !yield(items[i]) {
				return nil
			}
		}
		given += len(items)
	}
	return nil
}

// itemsOf gives the items that index entries stand for, less those that have since moved or gone.
func (s *Store) itemsOf(ctx context.Context, i ledger.Index, entries []attributes) ([]ledger.Item, error) {
	items := make([]ledger.Item, 0, len(entries))
	if i == ledger.Primary {
		for _, entry := range entries {
			item, err := unmarshal(entry)
			if err != nil {
				return nil, err
			}
			items = append(items, item)
		}
		return items, nil
	}
	keys := make([]ledger.Key, len(entries))
	for n, entry := range entries {
		keys[n] = keyIn(ledger.Primary, entry)
	}
	current, err := s.get(ctx, keys)
	if err != nil {
		return nil, err
	}
	for n, entry := range entries {
		if item, ok := current[keys[n]]; ok && item.Indexed.In(i) == keyIn(i, entry) {
			items = append(items, item)
		}
	}
	return items, nil
}

// shard is a cursor on one DynamoDB partition.
type shard struct {
	pages   *dynamodb.QueryPaginator
	entries []attributes
}

// merge reads the shards of a partition as one, in order.
type merge struct {
	ledger.Query
	shards []shard
}

func (s *Store) startMerge(ctx context.Context, q ledger.Query) (*merge, error) {
	m := &merge{Query: q, shards: make([]shard, indexes[q.Index].shards)}
	return m, each(ctx, len(m.shards), func(ctx context.Context, n int) error {
		input, err := s.queryInput(q, uint32(n))
		if err != nil {
			return err
		}
		m.shards[n].pages = dynamodb.NewQueryPaginator(s.client, input)
		return m.fill(ctx, &m.shards[n])
	})
}

func (s *Store) queryInput(q ledger.Query, shard uint32) (*dynamodb.QueryInput, error) {
	x := indexes[q.Index]
	input := &dynamodb.QueryInput{TableName: &s.table, ScanIndexForward: new(!q.Descending), Limit: new(int32(pageSize))}
	if q.Limit > 0 && q.Limit < pageSize {
		input.Limit = new(int32(q.Limit))
	}
	partition := q.Partition
	if q.Index == ledger.Primary {
		input.ConsistentRead = new(true)
	} else {
		input.IndexName, partition = &x.name, sharded(partition, shard)
	}
	where, sort := expression.Key(x.partition).Equal(expression.Value(partition)), expression.Key(x.sort)
	switch {
	case q.From != "" && q.To != "": // the only test of both ends includes To, which fill drops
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

func (m *merge) sortKey(entry attributes) string { return textOf(entry[indexes[m.Index].sort]) }

// fill reads on until the shard has an entry or has ended: a page may be empty and not the last.
func (m *merge) fill(ctx context.Context, sh *shard) error {
	for len(sh.entries) == 0 && sh.pages.HasMorePages() {
		page, err := sh.pages.NextPage(ctx)
		if err != nil {
			return err
		}
		for _, entry := range page.Items {
			if m.sortKey(entry) != m.To {
				sh.entries = append(sh.entries, entry)
			}
		}
	}
	return nil
}

// take gives the next n entries, or as many as are left.
func (m *merge) take(ctx context.Context, n int) ([]attributes, error) {
	var entries []attributes
	for len(entries) < n {
		var first *shard
		for i := range m.shards {
			sh := &m.shards[i]
			if err := m.fill(ctx, sh); err != nil {
				return nil, err
			}
			if len(sh.entries) > 0 && (first == nil || (m.sortKey(sh.entries[0]) < m.sortKey(first.entries[0])) != m.Descending) {
				first = sh
			}
		}
		if first == nil {
			break
		}
		entries, first.entries = append(entries, first.entries[0]), first.entries[1:]
	}
	return entries, nil
}
