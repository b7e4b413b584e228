package dynamo

import (
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"strings"
	"unicode/utf8"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/attributevalue"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/store"
)

const (
	// longestPlainBody is about where packing starts to save storage.
	longestPlainBody = 200
	largestItem      = 400 << 10
)

type attributes = map[string]types.AttributeValue

// content is an item without its keys.
type content struct {
	Version int64  `dynamodbav:"version"`
	Plain   string `dynamodbav:"body,omitempty"`
	Packed  []byte `dynamodbav:"body_zlib,omitempty"`
	// Queue is the Pending partition without its sink or shard, for a stream filter to match.
	Queue string `dynamodbav:"queue,omitempty"`
}

// The attributes of content that expressions and streams name.
const (
	versionAttribute = "version"
	queueAttribute   = "queue"
)

func text(s string) types.AttributeValue { return &types.AttributeValueMemberS{Value: s} }

func textOf(value types.AttributeValue) string {
	if s, ok := value.(*types.AttributeValueMemberS); ok {
		return s.Value
	}
	return ""
}

func keyAttributes(key store.Key) attributes {
	x := indexes[store.Primary]
	return attributes{x.partition: text(key.Partition), x.sort: text(key.Sort)}
}

// sharded names one shard of a secondary partition.
func sharded(partition string, shard uint32) string { return fmt.Sprintf("%s#%x", partition, shard) }

// keyIn reads an item's key in an index, or the zero Key.
func keyIn(i store.Index, attrs attributes) store.Key {
	key := store.At(textOf(attrs[indexes[i].partition]), textOf(attrs[indexes[i].sort]))
	if end := strings.LastIndexByte(key.Partition, '#'); i != store.Primary && end >= 0 {
		key.Partition = key.Partition[:end]
	}
	return key
}

// marshal gives an item's attributes and, to within a few bytes, their size as DynamoDB counts it.
func marshal(item *store.Item) (attrs attributes, size int, err error) {
	queue, _, _ := strings.Cut(item.Indexed.In(store.Pending).Partition, ":")
	c := content{Version: item.Version, Queue: queue}
	if len(item.Body) <= longestPlainBody && utf8.Valid(item.Body) {
		c.Plain = string(item.Body)
	} else {
		c.Packed, err = pack(item.Body)
		if err != nil {
			return nil, 0, err
		}
	}
	attrs, err = attributevalue.MarshalMap(c)
	if err != nil {
		return nil, 0, err
	}
	hash := crc32.ChecksumIEEE([]byte(item.Partition + "\x00" + item.Sort))
	maps.Copy(attrs, keyAttributes(item.Key))
	for _, key := range item.Indexed {
		x := indexes[key.Index]
		attrs[x.partition], attrs[x.sort] = text(sharded(key.Partition, hash%x.shards)), text(key.Sort)
	}
	const longestNumber = 21
	size = len(c.Packed) + longestNumber
	for name, value := range attrs {
		size += len(name) + len(textOf(value))
	}
	if size > largestItem {
		return nil, 0, fmt.Errorf("item %q %q is %d KB when compressed, and DynamoDB holds at most %d KB",
			item.Partition, item.Sort, size>>10, largestItem>>10)
	}
	return attrs, size, nil
}

func unmarshal(attrs attributes) (store.Item, error) {
	item := store.Item{Key: keyIn(store.Primary, attrs)}
	for i := store.Primary + 1; i < store.IndexCount; i++ {
		if key := keyIn(i, attrs); key != (store.Key{}) {
			item.Indexed = append(item.Indexed, store.IndexKey{Index: i, Key: key})
		}
	}
	var err error
	item.Version, item.Body, err = contentOf(attrs)
	if err != nil {
		return item, fmt.Errorf("item %q %q is damaged: %w", item.Partition, item.Sort, err)
	}
	return item, nil
}

func contentOf(attrs attributes) (version int64, body []byte, err error) {
	var c content
	switch err := attributevalue.UnmarshalMap(attrs, &c); {
	case err != nil:
		return 0, nil, err
	case attrs[versionAttribute] == nil:
		return 0, nil, errors.New("it has no version")
	case c.Packed == nil:
		return c.Version, []byte(c.Plain), nil
	}
	body, err = unpack(c.Packed)
	return c.Version, body, err
}

// UnsentAlert reports whether a record of the table's stream shows an item that is pending in any sink's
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
