// Package dynamo keeps a ledger in one DynamoDB table. Only Store.All scans it.
package dynamo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/smithy-go"

	"github.com/driftledger/driftledger/internal/store"
)

// index is how a ledger.Index is laid out. A secondary one holds only keys, and each of its
// partitions is spread over shards, as one partition takes only 1,000 writes a second.
type index struct {
	name, partition, sort string
	shards                uint32
}

var indexes = [store.IndexCount]index{
	store.Primary:     {"", "pk", "sk", 1},
	store.ByTime:      secondary(store.ByTime, 16),
	store.ByActor:     secondary(store.ByActor, 8),
	store.ByOwner:     secondary(store.ByOwner, 8),
	store.ByState:     secondary(store.ByState, 8),
	store.ByRecording: secondary(store.ByRecording, 16),
	store.Pending:     secondary(store.Pending, 8),
}

func secondary(i store.Index, shards uint32) index {
	name := store.IndexNames[i]
	return index{"by_" + name, name + "_pk", name + "_sk", shards}
}

var errNoLedger = errors.New("it is not a driftledger ledger")

func (x index) keySchema() []types.KeySchemaElement {
	return []types.KeySchemaElement{
		{AttributeName: &x.partition, KeyType: types.KeyTypeHash},
		{AttributeName: &x.sort, KeyType: types.KeyTypeRange},
	}
}

func (x index) hasSchema(schema []types.KeySchemaElement) bool {
	return slices.EqualFunc(schema, x.keySchema(), func(a, b types.KeySchemaElement) bool {
		return aws.ToString(a.AttributeName) == aws.ToString(b.AttributeName) && a.KeyType == b.KeyType
	})
}

// Create makes an on-demand table with a stream, and waits until it can be used.
// If the table is a ledger already, it stays as it is.
func Create(ctx context.Context, client *dynamodb.Client, table string) error {
	input := &dynamodb.CreateTableInput{
		TableName:           &table,
		BillingMode:         types.BillingModePayPerRequest,
		KeySchema:           indexes[store.Primary].keySchema(),
		StreamSpecification: &types.StreamSpecification{StreamEnabled: new(true), StreamViewType: types.StreamViewTypeNewImage},
	}
	for _, x := range indexes {
		input.AttributeDefinitions = append(input.AttributeDefinitions,
			types.AttributeDefinition{AttributeName: &x.partition, AttributeType: types.ScalarAttributeTypeS},
			types.AttributeDefinition{AttributeName: &x.sort, AttributeType: types.ScalarAttributeTypeS})
		if x.name != "" {
			input.GlobalSecondaryIndexes = append(input.GlobalSecondaryIndexes, types.GlobalSecondaryIndex{
				IndexName:  &x.name,
				KeySchema:  x.keySchema(),
				Projection: &types.Projection{ProjectionType: types.ProjectionTypeKeysOnly},
			})
		}
	}
	if _, err := client.CreateTable(ctx, input); err != nil && errorCode(err) != "ResourceInUseException" {
		return fmt.Errorf("create table %s: %w", table, err)
	}
	waiter := dynamodb.NewTableExistsWaiter(client, func(o *dynamodb.TableExistsWaiterOptions) {
		o.MinDelay, o.MaxDelay = time.Second, 5*time.Second
	})
	if err := waiter.Wait(ctx, &dynamodb.DescribeTableInput{TableName: &table}, 10*time.Minute); err != nil {
		return fmt.Errorf("wait for table %s: %w", table, err)
	}
	s, err := Open(ctx, client, table)
	if err != nil || s.format.Load() != noFormat {
		return err
	}
	return s.wrap("create", s.raiseFormat(ctx))
}

// Open opens the ledger in a table that Create or Terraform made. It writes nothing. It needs
// dynamodb:BatchGetItem and, for a table that was never written to, dynamodb:DescribeTable.
func Open(ctx context.Context, client *dynamodb.Client, table string) (*Store, error) {
	s := &Store{table: table, client: dynamodb.New(client.Options(), func(o *dynamodb.Options) { o.Retryer = newRetryer() })}
	err := s.checkFormat(ctx)
	if errorCode(err) == "ResourceNotFoundException" {
		err = fmt.Errorf("there is none in region %s: make it with driftledger ledger create --table %s", client.Options().Region, table)
	}
	if err != nil {
		return nil, s.wrap("open", err)
	}
	return s, nil
}

func (s *Store) checkLayout(ctx context.Context) error {
	out, err := s.client.DescribeTable(ctx, &dynamodb.DescribeTableInput{TableName: &s.table})
	if err != nil {
		return err
	}
	schemas := map[string][]types.KeySchemaElement{"": out.Table.KeySchema}
	for _, described := range out.Table.GlobalSecondaryIndexes {
		schemas[aws.ToString(described.IndexName)] = described.KeySchema
	}
	for _, x := range indexes {
		if !x.hasSchema(schemas[x.name]) {
			return fmt.Errorf("%w (nothing is keyed by %s and %s): name another with --table", errNoLedger, x.partition, x.sort)
		}
	}
	return nil
}

func errorCode(err error) string {
	if failure, ok := errors.AsType[smithy.APIError](err); ok {
		return failure.ErrorCode()
	}
	return ""
}
