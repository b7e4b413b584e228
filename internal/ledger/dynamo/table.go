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

	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/ledger/internal/contract"
)

// index is how a ledger.Index is laid out. A secondary one holds only keys, and each of its
// partitions is spread over shards, as one partition takes only 1,000 writes a second.
type index struct {
	name, partition, sort string
	shards                uint32
}

var indexes = [ledger.IndexCount]index{
	ledger.Primary:     {"", "pk", "sk", 1},
	ledger.ByTime:      secondary(ledger.ByTime, 16),
	ledger.ByActor:     secondary(ledger.ByActor, 8),
	ledger.ByOwner:     secondary(ledger.ByOwner, 8),
	ledger.ByState:     secondary(ledger.ByState, 8),
	ledger.ByRecording: secondary(ledger.ByRecording, 16),
	ledger.Pending:     secondary(ledger.Pending, 8),
}

func secondary(i ledger.Index, shards uint32) index {
	name := ledger.IndexNames[i]
	return index{"by_" + name, name + "_pk", name + "_sk", shards}
}

// formatKey is that of the item whose version is the table's ledger.Format.
var formatKey = ledger.Key{Partition: "%driftledger", Sort: "format"}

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
		KeySchema:           indexes[ledger.Primary].keySchema(),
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
	_, err := Open(ctx, client, table)
	return err
}

// Open opens the ledger in a table that Create or Terraform made. It needs dynamodb:BatchGetItem
// and, until a role that may write has opened the table once, dynamodb:DescribeTable.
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

func (s *Store) checkFormat(ctx context.Context) error {
	found, err := s.getBatch(ctx, []ledger.Key{formatKey})
	if len(found) > 0 {
		return contract.Format(found[0].Version)
	}
	// A table with other keys refuses the read, and its description says how it differs.
	if err != nil && errorCode(err) != "ValidationException" {
		return err
	}
	if layoutErr := s.checkLayout(ctx); layoutErr != nil {
		return layoutErr
	}
	if err != nil {
		return err
	}
	mark, err := s.prepare(&ledger.Write{Item: ledger.Item{Key: formatKey, Version: ledger.Format}, If: ledger.IfHigher})
	if err != nil {
		return err
	}
	err = s.writeOne(ctx, mark)
	if errors.Is(err, ledger.ErrConflict) || errorCode(err) == "AccessDeniedException" {
		return nil // another writer has marked it, or the first one will
	}
	return err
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
