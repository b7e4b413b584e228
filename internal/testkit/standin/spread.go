package standin

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

// Spread keeps a ledger's table as n tables of the stand-in, each with whole partitions, because
// kumo reads a whole table for every query. Conditions and transactions are still the stand-in's.
// A query of a secondary index gets all its items in one page.
func Spread(n uint32) Layer {
	return func(call Call, send Send) Reply {
		if call.Service != "dynamodb" {
			return send(call)
		}
		s := spread{call: call, send: send, n: n, request: gjson.ParseBytes(call.Body)}
		switch call.Operation {
		case "CreateTable", "DeleteTable":
			for part := range n {
				if reply := s.ask(renamed(s.request, part)); reply.Status != http.StatusOK {
					return reply
				}
			}
		case "PutItem", "DeleteItem":
			return s.ask(renamed(s.request, s.partOf(s.request)))
		case "TransactWriteItems":
			return s.transact()
		case "BatchGetItem", "BatchWriteItem":
			return s.batch()
		case "Query":
			return s.query()
		}
		return send(call)
	}
}

type spread struct {
	call    Call
	send    Send
	n       uint32
	request gjson.Result
}

func (s spread) ask(body []byte) Reply {
	s.call.Body = body
	return s.send(s.call)
}

func (s spread) part(partition string) uint32 { return crc32.ChecksumIEEE([]byte(partition)) % s.n }

// partOf places a key, or a write of any form.
func (s spread) partOf(entry gjson.Result) uint32 {
	for _, path := range []string{"pk.S", "Item.pk.S", "Key.pk.S", "*.Item.pk.S", "*.Key.pk.S"} {
		if partition := entry.Get(path); partition.Exists() {
			return s.part(partition.Str)
		}
	}
	return 0
}

func partName(table string, part uint32) string { return fmt.Sprintf("%s.%d", table, part) }

// renamed points a request at one part of its table.
func renamed(request gjson.Result, part uint32) []byte {
	table := request.Get("TableName").Str
	return []byte(strings.Replace(request.Raw, `"TableName":"`+table, `"TableName":"`+partName(table, part), 1))
}

func (s spread) transact() Reply {
	body := s.call.Body
	for _, item := range s.request.Get("TransactItems.#.*").Array() {
		body = bytes.Replace(body, []byte(item.Raw), renamed(item, s.partOf(item)), 1)
	}
	return s.ask(body)
}

func (s spread) batch() Reply {
	table, entries := s.request.Get("RequestItems.@keys.0").Str, s.request.Get("RequestItems.*")
	reading := s.call.Operation == "BatchGetItem"
	if reading {
		entries = entries.Get("Keys")
	}
	parts := map[string][]jsontext.Value{}
	for _, entry := range entries.Array() {
		name := partName(table, s.partOf(entry))
		parts[name] = append(parts[name], jsontext.Value(entry.Raw))
	}
	if !reading {
		return s.ask(JSON(http.StatusOK, map[string]any{"RequestItems": parts}).Body)
	}
	reads := map[string]any{}
	for name, keys := range parts {
		reads[name] = map[string]any{"Keys": keys, "ConsistentRead": true}
	}
	reply := s.ask(JSON(http.StatusOK, map[string]any{"RequestItems": reads}).Body)
	if reply.Status != http.StatusOK {
		return reply
	}
	var found []gjson.Result
	for _, items := range gjson.GetBytes(reply.Body, "Responses").Map() {
		found = append(found, items.Array()...)
	}
	return JSON(http.StatusOK, map[string]any{"Responses": map[string]any{table: raw(found)}})
}

var (
	partitionTest = regexp.MustCompile(`(#\w+) = (:\w+)`)
	pageLimit     = regexp.MustCompile(`"Limit":\d+`)
)

func (s spread) query() Reply {
	test := partitionTest.FindStringSubmatch(s.request.Get("KeyConditionExpression").Str)
	if test == nil {
		return Refuse("ValidationException")(s.call, s.send)
	}
	if !s.request.Get("IndexName").Exists() {
		return s.ask(renamed(s.request, s.part(s.request.Get("ExpressionAttributeValues").Map()[test[2]].Get("S").Str)))
	}
	var found []gjson.Result
	for part := range s.n {
		reply := s.ask(pageLimit.ReplaceAll(renamed(s.request, part), []byte(`"Limit":1000000`)))
		if reply.Status != http.StatusOK {
			return reply
		}
		found = append(found, gjson.GetBytes(reply.Body, "Items").Array()...)
	}
	// An index's keys are named alike, ending in pk and sk.
	sort := strings.TrimSuffix(s.request.Get("ExpressionAttributeNames").Map()[test[1]].Str, "pk") + "sk.S"
	slices.SortFunc(found, func(a, b gjson.Result) int { return strings.Compare(a.Get(sort).Str, b.Get(sort).Str) })
	if s.request.Get("ScanIndexForward").Type == gjson.False {
		slices.Reverse(found)
	}
	return JSON(http.StatusOK, map[string]any{"Items": raw(found), "Count": len(found)})
}

func raw(values []gjson.Result) []jsontext.Value {
	out := make([]jsontext.Value, len(values))
	for i, value := range values {
		out[i] = jsontext.Value(value.Raw)
	}
	return out
}
