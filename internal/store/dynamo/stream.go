package dynamo

import (
	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/driftledger/driftledger/internal/store"
)

// Written gives the item that a record of the table's stream shows was written.
func Written(record *events.DynamoDBEventRecord) (store.Item, error) {
	attrs := attributes{}
	for name, value := range record.Change.NewImage {
		switch value.DataType() {
		case events.DataTypeString:
			attrs[name] = text(value.String())
		case events.DataTypeNumber:
			attrs[name] = &types.AttributeValueMemberN{Value: value.Number()}
		case events.DataTypeBinary:
			attrs[name] = &types.AttributeValueMemberB{Value: value.Binary()}
		default: // no item has another type
		}
	}
	return unmarshal(attrs)
}
