package meter_test

import (
	"encoding/base64"
	"fmt"
	"math"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/driftledger/driftledger/internal/testkit/meter"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

// item is one of so many bytes, 6 of them its key, and 18 its place in by_time if it has one.
func item(size int, place string) string {
	indexed := ""
	if place != "" {
		indexed, size = fmt.Sprintf(`,"time_pk":{"S":"t#0"},"time_sk":{"S":%q}`, place), size-18
	}
	body := base64.StdEncoding.EncodeToString(make([]byte, size-6-1-3))
	return fmt.Sprintf(`{"pk":{"S":"p"},"sk":{"S":"s"},"v":{"N":"12"},"b":{"B":%q}%s}`, body, indexed)
}

func TestUnitsFollowDynamoDBsRules(t *testing.T) {
	const key, absent = `{"pk":{"S":"p"},"sk":{"S":"s"}}`, `{"pk":{"S":"p"},"sk":{"S":"other"}}`
	type units = map[string]float64
	m := meter.New()
	for _, step := range []struct {
		name, operation, request, reply string
		fails                           bool
		writes, reads                   units
		stored                          int
	}{
		{name: "1 KB is a unit", operation: "PutItem", request: `{"Item":` + item(1024, "") + `}`, writes: units{"p": 1}, stored: 1124},
		{name: "a byte more is two", operation: "PutItem", request: `{"Item":` + item(1025, "") + `}`, writes: units{"p": 2}, stored: 1},
		{
			name: "the larger of old and new counts, and a new index entry", operation: "BatchWriteItem",
			request: `{"RequestItems":{"t":[{"PutRequest":{"Item":` + item(100, "a") + `}}]}}`,
			writes:  units{"p": 2, "index by_time": 1}, stored: -925 + 124,
		},
		{name: "an entry that stays is free", operation: "PutItem", request: `{"Item":` + item(100, "a") + `}`, writes: units{"p": 1}},
		{name: "a failed condition is charged", operation: "PutItem", request: `{"Item":` + item(3000, "b") + `}`, fails: true, writes: units{"p": 3}},
		{
			name: "a transaction is double, and an entry that moves is two", operation: "TransactWriteItems",
			request: `{"TransactItems":[{"Put":{"Item":` + item(4097, "b") + `}},{"Delete":{"Key":` + absent + `}}]}`,
			writes:  units{"p": 12, "index by_time": 2}, stored: 3997,
		},
		{
			name: "each item of a batch is rounded, found or not", operation: "BatchGetItem",
			request: `{"RequestItems":{"t":{"ConsistentRead":true,"Keys":[` + key + `,` + absent + `]}}}`, reads: units{"p": 3},
		},
		{
			name: "a query is rounded as a whole", operation: "Query", reply: `{"Items":[` + strings.Repeat(item(1000, "")+",", 4) + item(1000, "") + `]}`,
			request: `{"ConsistentRead":true,"KeyConditionExpression":"#0 = :0","ExpressionAttributeValues":{":0":{"S":"p"}}}`, reads: units{"p": 2},
		},
		{name: "an index is read at half", operation: "Query", request: `{"IndexName":"by_time"}`, reply: `{"Items":[]}`, reads: units{"index by_time": 0.5}},
		{name: "a delete costs what it removes", operation: "DeleteItem", request: `{"Key":` + key + `}`, writes: units{"p": 5, "index by_time": 1}, stored: -4197 - 124},
	} {
		reply := standin.Reply{Status: http.StatusOK, Body: []byte(step.reply)}
		if step.fails {
			reply.Status = http.StatusBadRequest
		}
		m.Of("ingest")(standin.Call{Service: "dynamodb", Operation: step.operation, Body: []byte(step.request)}, func(standin.Call) standin.Reply { return reply })
		u := m.Take()
		if got, want := fmt.Sprint(meter.ByKind(u.Writes), meter.ByKind(u.Reads), u.TableBytes+u.IndexBytes), fmt.Sprint(step.writes, step.reads, step.stored); got != want {
			t.Errorf("%s: got %s, want %s", step.name, got, want)
		}
	}
}

func TestABillPricesEachLine(t *testing.T) {
	p := meter.Partition{Key: "p"}
	usage := meter.Usage{
		Writes: map[meter.Partition]float64{p: 80}, Reads: map[meter.Partition]float64{p: 80},
		TableBytes: 10 << 10, IndexBytes: 10 << 10, Events: 10, Messages: 10, Batches: 1, LogBytes: 9940,
		Requests:  map[meter.Request]float64{meter.Free: 9, meter.S3Read: 5, meter.S3ListOrWrite: 4, meter.KMS: 2, meter.Secret: 1},
		Functions: map[string]meter.Function{"notify": {Invocations: 1, Calls: 1350, SlackCalls: 1}},
	}
	var got []float64
	for _, line := range usage.Bill(map[string]int{"notify": 256}) {
		got = append(got, math.Round(100*meter.Bill{line}.PerMillion(10))/100)
	}
	if diff := cmp.Diff([]float64{5, 1, 0.48, 0.19, 1, 0.48, 0.02, 1, 0.48, 0.2, 2, 3, 0.5}, got); diff != "" {
		t.Error(diff)
	}
}
