package dynamo

import (
	"context"
	"iter"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/driftledger/driftledger/internal/store"
)

// All streams every item, in no order, and needs dynamodb:Scan. It sees every write made before it
// began, but is no snapshot: of those made since, it may see some and not others.
func (s *Store) All(ctx context.Context) iter.Seq2[store.Item, error] {
	return func(yield func(store.Item, error) bool) {
		if err := s.scan(ctx, func(item store.Item) bool { return yield(item, nil) }); err != nil {
			yield(store.Item{}, s.wrap("scan", err))
		}
	}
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
