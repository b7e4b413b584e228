package dynamo

import (
	"github.com/aws/aws-lambda-go/events"

	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/store"
)

// UnsentAlert reports whether a record of the table's stream shows an item that is pending in the
// partition "alert", and gives the conversation that holds it. The filter in infra/ledger.tf
// passes just these records.
func UnsentAlert(record *events.DynamoDBEventRecord) (outbox.Conversation, bool) {
	queue, ok := record.Change.NewImage[queueAttribute]
	if !ok || queue.DataType() != events.DataTypeString || queue.String() != "alert" {
		return "", false
	}
	partition, ok := record.Change.Keys[indexes[store.Primary].partition]
	if !ok || partition.DataType() != events.DataTypeString {
		return "", false
	}
	return outbox.Conversation(partition.String()), true
}
