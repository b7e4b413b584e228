package dynamo_test

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"hash/adler32"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/store/dynamo"
	"github.com/driftledger/driftledger/internal/testkit/standin"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
)

var (
	format = store.At("%driftledger", "format")
	byTime = store.Query{Index: store.ByTime, Partition: "day"}
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refused(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func writes(n int, when store.Condition) []store.Write {
	all := make([]store.Write, n)
	for i := range all {
		all[i] = store.Write{Item: store.Item{Key: store.At("p", fmt.Sprintf("%03d", i)), Version: 1}, If: when}
		all[i].Indexed.Set(store.ByTime, store.At("day", all[i].Sort))
	}
	return all
}

func listed(t *testing.T, s store.Store, q store.Query) (sorts []string) {
	t.Helper()
	for item, err := range s.Query(t.Context(), q) {
		check(t, err)
		sorts = append(sorts, item.Sort)
	}
	return sorts
}

// faulty gives two stores on one table: one behind a layer, and one not.
func faulty(t *testing.T, layer standin.Layer) (behind, direct *dynamo.Store) {
	t.Helper()
	cloud := storetest.Cloud(t)
	table := storetest.Table(t, cloud)
	return storetest.Open(t, cloud.Through(t, layer), table), storetest.Open(t, cloud, table)
}

func TestOpenAndCreate(t *testing.T) {
	ctx, cloud := t.Context(), storetest.Cloud(t)
	client, table := dynamodb.NewFromConfig(cloud.Config()), storetest.Table(t, cloud)
	s := storetest.Open(t, cloud, table)
	marked := func() bool {
		items, err := s.Get(ctx, format)
		check(t, err)
		return items[format].Version == store.Format
	}

	if !marked() {
		t.Error("Create did not mark the table")
	}
	check(t, s.Commit(ctx, writes(2, store.IfNext)...))
	check(t, dynamo.Create(ctx, client, table))
	if len(listed(t, s, byTime)) != 2 {
		t.Error("a second Create lost items")
	}

	// With no format item, the table is as Terraform leaves it.
	check(t, s.Commit(ctx, store.Write{Item: store.Item{Key: format}, Delete: true}))
	opened := storetest.Open(t, cloud, table)
	if len(listed(t, opened, byTime)) != 2 || marked() {
		t.Error("a table with no mark cannot be read, or reading has marked it")
	}
	check(t, opened.Commit(ctx, writes(1, store.Always)...))
	if !marked() {
		t.Error("the first write did not mark the table")
	}

	check(t, s.Commit(ctx, store.Write{Item: store.Item{Key: format, Version: store.Format + 1}}))
	_, err := dynamo.Open(ctx, client, table)
	refused(t, err, "upgrade driftledger")

	_, err = dynamo.Open(ctx, client, "absent")
	refused(t, err, "driftledger ledger create --table absent")
}

func TestAnotherTableIsRefused(t *testing.T) {
	client := dynamodb.NewFromConfig(storetest.Cloud(t).Config())
	for _, partition := range []string{"LockID", "pk"} {
		table := standin.Name("other")
		_, err := client.CreateTable(t.Context(), &dynamodb.CreateTableInput{
			TableName: &table, BillingMode: types.BillingModePayPerRequest,
			KeySchema: []types.KeySchemaElement{
				{AttributeName: &partition, KeyType: types.KeyTypeHash}, {AttributeName: new("sk"), KeyType: types.KeyTypeRange},
			},
			AttributeDefinitions: []types.AttributeDefinition{
				{AttributeName: &partition, AttributeType: "S"}, {AttributeName: new("sk"), AttributeType: "S"},
			},
		})
		check(t, err)
		refused(t, dynamo.Create(t.Context(), client, table), "not a driftledger ledger")
	}
}

func TestSizeLimits(t *testing.T) {
	s := storetest.Dynamo(t, storetest.Cloud(t))
	noise := make([]byte, 401<<10)
	_, err := rand.Read(noise)
	check(t, err)
	big := writes(12, store.Always)
	for i := range big {
		big[i].Body = noise[:390<<10]
	}
	refused(t, s.Commit(t.Context(), big...), "more than the 4096 KB")
	big[1].Body = noise
	_, err = s.Put(t.Context(), big...)
	refused(t, err, `item "p" "001" is 401 KB`)
	if got := listed(t, s, byTime); len(got) != 0 {
		t.Errorf("refused writes left %v", got)
	}
}

func TestPassingFaultsAreRetried(t *testing.T) {
	for name, fault := range map[string]standin.Layer{
		"throttling":              standin.On(standin.Refuse("ProvisionedThroughputExceededException"), "PutItem", "BatchWriteItem", "BatchGetItem", "Query"),
		"write meets transaction": standin.On(standin.Refuse("TransactionConflictException"), "PutItem"),
		"transactions collide":    standin.Cancel("None", "TransactionConflict"),
		"transaction throttled":   standin.Cancel("ThrottlingError", "None"),
		"unprocessed":             standin.Unprocessed,
		"lost reply":              standin.On(standin.LoseReply, "BatchWriteItem", "Query"),
	} {
		t.Run(name, func(t *testing.T) {
			var perOperation sync.Map
			s, _ := faulty(t, func(call standin.Call, send standin.Send) standin.Reply {
				layer, _ := perOperation.LoadOrStore(call.Operation, standin.First(3, fault))
				return layer.(standin.Layer)(call, send)
			})
			conditional := writes(6, store.IfNext)
			check(t, s.Commit(t.Context(), conditional[:3]...))
			conflicts, err := s.Put(t.Context(), append(conditional[3:], writes(60, store.Always)[6:]...)...)
			check(t, err)
			if got := listed(t, s, byTime); len(got) != 60 || len(conflicts) != 0 {
				t.Errorf("got %d items and conflicts %v", len(got), conflicts)
			}
		})
	}
}

func TestUnprocessedKeysAreNotTakenForMissingItems(t *testing.T) {
	var armed atomic.Bool
	halve := standin.On(standin.First(3, standin.Unprocessed), "BatchGetItem")
	s, direct := faulty(t, func(call standin.Call, send standin.Send) standin.Reply {
		if armed.Load() {
			return halve(call, send)
		}
		return send(call)
	})
	check(t, direct.Commit(t.Context(), writes(20, store.Always)...))
	armed.Store(true)
	if got := listed(t, s, byTime); len(got) != 20 {
		t.Errorf("got %v", got)
	}
}

func TestLastingFaultsAreErrorsAndNotConflicts(t *testing.T) {
	t.Run("transactions collide", func(t *testing.T) {
		t.Parallel()
		s, _ := faulty(t, standin.Cancel("TransactionConflict", "None"))
		refused(t, s.Commit(t.Context(), writes(2, store.IfNext)...), "TransactionCanceledException")
	})
	t.Run("unprocessed", func(t *testing.T) {
		t.Parallel()
		s, _ := faulty(t, standin.On(standin.Unprocessed, "BatchWriteItem"))
		_, err := s.Put(t.Context(), writes(1, store.Always)...)
		refused(t, err, "still unprocessed")
	})
}

func TestACommitWhoseReplyIsLostIsAConflictThatTookEffect(t *testing.T) {
	s, direct := faulty(t, standin.On(standin.First(1, standin.LoseReply), "TransactWriteItems"))
	if err := s.Commit(t.Context(), writes(2, store.IfNext)...); !errors.Is(err, store.ErrConflict) {
		t.Errorf("got %v", err)
	}
	if got := listed(t, direct, byTime); len(got) != 2 {
		t.Errorf("got %v", got)
	}
}

func TestStaleIndexEntriesAreDropped(t *testing.T) {
	var first sync.Map // a lagging index repeats its first answers
	s, direct := faulty(t, standin.On(func(call standin.Call, send standin.Send) standin.Reply {
		asked := gjson.GetBytes(call.Body, "[ExpressionAttributeValues,ExclusiveStartKey]|@pretty:{\"sortKeys\":true}").Raw
		reply, _ := first.LoadOrStore(asked, send(call))
		return reply.(standin.Reply)
	}, "Query"))
	all, q := writes(5, store.Always), byTime
	q.Limit = 2
	check(t, direct.Commit(t.Context(), all...))
	listed(t, s, byTime)

	all[0].Delete = true
	all[1].Indexed = store.IndexKeys{}
	all[2].Indexed.Set(store.ByTime, store.At("day", "later"))
	check(t, direct.Commit(t.Context(), all[:3]...))
	if got := fmt.Sprint(listed(t, s, q)); got != "[003 004]" {
		t.Errorf("got %s", got)
	}
}

func TestAnEmptyPageIsNotTheEnd(t *testing.T) {
	s, direct := faulty(t, standin.On(standin.First(1, func(standin.Call, standin.Send) standin.Reply {
		return standin.Reply{Status: http.StatusOK, Body: []byte(`{"Items":[],"LastEvaluatedKey":{"pk":{"S":"p"},"sk":{"S":"000"}}}`)}
	}), "Query"))
	check(t, direct.Commit(t.Context(), writes(3, store.Always)...))
	if got := fmt.Sprint(listed(t, s, store.Query{Partition: "p"})); got != "[001 002]" {
		t.Errorf("got %s", got)
	}
}

func TestWritesAreBatchedCompressedAndSpread(t *testing.T) {
	var mu sync.Mutex
	requests, sent, shards := 0, 0, map[string]bool{}
	s, _ := faulty(t, standin.On(func(call standin.Call, send standin.Send) standin.Reply {
		mu.Lock()
		defer mu.Unlock()
		requests, sent = requests+1, sent+len(call.Body)
		for _, shard := range gjson.GetBytes(call.Body, "RequestItems.*.#.PutRequest.Item.time_pk.S").Array() {
			shards[shard.Str] = true
		}
		return send(call)
	}, "BatchWriteItem"))
	all := writes(200, store.Always)
	for i := range all {
		all[i].Body = bytes.Repeat([]byte(`{"key":"value"}`), 200)
	}
	_, err := s.Put(t.Context(), all...)
	check(t, err)
	mu.Lock()
	defer mu.Unlock()
	if requests != 8 || len(shards) != 16 || sent > len(all)*500 {
		t.Errorf("%d requests of %d bytes in all, on %d shards", requests, sent, len(shards))
	}
}

// A stored table can be read only with the very phrases that packed it.
func TestThePhrasesAreThoseOfEveryRelease(t *testing.T) {
	phrases, err := os.ReadFile("format1_phrases.txt")
	check(t, err)
	if sum := adler32.Checksum(phrases); sum != 0xfd6ea751 {
		t.Errorf("the checksum is %#x: other phrases need a file of their own, and these must stay to be read with", sum)
	}
}

func TestADamagedBodyIsNamed(t *testing.T) {
	cloud := storetest.Cloud(t)
	table := storetest.Table(t, cloud)
	s, sound := storetest.Open(t, cloud, table), writes(1, store.Always)[0]
	sound.Body = bytes.Repeat([]byte("sound "), 100)
	check(t, s.Commit(t.Context(), sound))
	client := dynamodb.NewFromConfig(cloud.Config())
	found, err := client.GetItem(t.Context(), &dynamodb.GetItemInput{
		TableName: &table, ConsistentRead: new(true),
		Key: map[string]types.AttributeValue{"pk": &types.AttributeValueMemberS{Value: "p"}, "sk": &types.AttributeValueMemberS{Value: "000"}},
	})
	check(t, err)
	found.Item["sk"] = &types.AttributeValueMemberS{Value: "damaged"}
	packed := found.Item["body_zlib"].(*types.AttributeValueMemberB).Value
	packed[len(packed)-1]++
	_, err = client.PutItem(t.Context(), &dynamodb.PutItemInput{TableName: &table, Item: found.Item})
	check(t, err)

	_, err = s.Get(t.Context(), store.At("p", "damaged"))
	refused(t, err, `item "p" "damaged" is damaged`)
	items, err := s.Get(t.Context(), sound.Key)
	if check(t, err); !bytes.Equal(items[sound.Key].Body, sound.Body) {
		t.Errorf("the next item read is %q", items[sound.Key].Body)
	}
}
