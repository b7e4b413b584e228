package standin

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"sort"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

// A Mirror answers the reads of one ledger's table from a sorted copy, because kumo reads a whole table for
// every query, and its indexes never lag. Writes, with their conditions and transactions, are still the stand-in's.
type Mirror struct {
	// Lag is how long after a write, by Now, the secondary indexes show it.
	Lag time.Duration
	Now func() time.Time
	// Behind, if set, is called for each query of an index's partition that has yet to show a write.
	Behind func()

	writing sync.Mutex // keeps the copy's writes in the stand-in's order

	mu         sync.Mutex
	partitions map[partition][]*row
	queued     []indexWrite // oldest first
	owed       map[partition]int
}

// A partition is of the table or of an index. The names of their keys are pk and sk, after the index's prefix.
type partition struct{ prefix, value string }

// A row is an item, or its entry in an index.
type row struct {
	sort, pk, sk string
	json         string // empty in a row that is to be removed
}

func compareRows(a, b *row) int {
	return cmp.Or(strings.Compare(a.sort, b.sort), strings.Compare(a.pk, b.pk), strings.Compare(a.sk, b.sk))
}

type indexWrite struct {
	due time.Time
	in  partition
	row *row
}

// keysDeleted finds the keys in each request that deletes some.
var keysDeleted = map[string]string{
	"DeleteItem": "[Key]", "TransactWriteItems": "TransactItems.#.Delete.Key", "BatchWriteItem": "RequestItems.*.#.DeleteRequest.Key",
}

// Layer must see every write to the table.
func (m *Mirror) Layer(call Call, send Send) Reply {
	switch call.Operation {
	case "PutItem", "DeleteItem", "BatchWriteItem", "TransactWriteItems":
		m.writing.Lock()
		defer m.writing.Unlock()
		reply := send(call)
		if reply.Status == http.StatusOK {
			m.copyWrites(call)
		}
		return reply
	case "BatchGetItem":
		return m.get(gjson.ParseBytes(call.Body))
	case "Query":
		return m.query(gjson.ParseBytes(call.Body))
	}
	return send(call)
}

func rowAt(key gjson.Result, prefix string) (partition, *row) {
	return partition{prefix, key.Get(prefix + "pk.S").Str}, &row{sort: key.Get(prefix + "sk.S").Str, pk: key.Get("pk.S").Str, sk: key.Get("sk.S").Str}
}

// keysOf gives an item's key in the table, and in the index with a prefix.
func keysOf(item gjson.Result, prefix string) string {
	if prefix == "" {
		return item.Get("{pk,sk}").Raw
	}
	return item.Get(fmt.Sprintf("{pk,sk,%spk,%[1]ssk}", prefix)).Raw
}

func (m *Mirror) copyWrites(call Call) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.partitions == nil {
		m.partitions, m.owed = map[partition][]*row{}, map[partition]int{}
	}
	for _, key := range gjson.GetBytes(call.Body, keysDeleted[call.Operation]).Array() {
		m.queueIndexWrites(m.set(rowAt(key, "")), false)
	}
	for _, item := range gjson.GetBytes(call.Body, itemsPut[call.Operation]).Array() {
		in, r := rowAt(item, "")
		r.json = item.Raw
		m.queueIndexWrites(m.set(in, r), false)
		m.queueIndexWrites(r.json, true)
	}
}

// set puts or removes a row, and gives the JSON of the one that was there.
func (m *Mirror) set(in partition, r *row) (old string) {
	rows := m.partitions[in]
	at, found := slices.BinarySearchFunc(rows, r, compareRows)
	if found {
		old = rows[at].json
		rows = slices.Delete(rows, at, at+1)
	}
	if r.json != "" {
		rows = slices.Insert(rows, at, r)
	}
	m.partitions[in] = rows
	return old
}

// queueIndexWrites adds an item to its indexes, or removes it, once the lag has passed.
func (m *Mirror) queueIndexWrites(text string, add bool) {
	item := gjson.Parse(text)
	for name := range item.ForEach {
		if prefix, ok := strings.CutSuffix(name.Str, "pk"); ok && prefix != "" {
			in, r := rowAt(item, prefix)
			if add {
				r.json = keysOf(item, prefix)
			}
			m.queued = append(m.queued, indexWrite{m.Now().Add(m.Lag), in, r})
			m.owed[in]++
		}
	}
}

func (m *Mirror) updateIndexes() {
	for now := m.Now(); len(m.queued) > 0 && !m.queued[0].due.After(now); m.queued = m.queued[1:] {
		w := m.queued[0]
		m.set(w.in, w.row)
		m.owed[w.in]--
	}
}

func (m *Mirror) get(request gjson.Result) Reply {
	m.mu.Lock()
	defer m.mu.Unlock()
	var found []*row
	for _, key := range request.Get("RequestItems.*.Keys").Array() {
		in, r := rowAt(key, "")
		if at, ok := slices.BinarySearchFunc(m.partitions[in], r, compareRows); ok {
			found = append(found, m.partitions[in][at])
		}
	}
	return listing(fmt.Sprintf(`{"Responses":{%s:`, request.Get("RequestItems.@keys.0").Raw), found, "}}")
}

// keyCondition matches the four forms that the store uses.
var keyCondition = regexp.MustCompile(`^\(?(#\w+) = (:\w+)(?:\) AND \(#\w+ (?:BETWEEN (:\w+) AND (:\w+)|>= (:\w+)|< (:\w+))\))?$`)

func (m *Mirror) query(request gjson.Result) Reply {
	test := keyCondition.FindStringSubmatch(request.Get("KeyConditionExpression").Str)
	if test == nil || request.Get("FilterExpression").Exists() {
		return JSON(http.StatusBadRequest, refusal{Type: "ValidationException", Message: "the mirror cannot answer " + request.Raw})
	}
	values := request.Get("ExpressionAttributeValues").Map()
	value := func(placeholder string) string { return values[placeholder].Get("S").Str }
	in := partition{strings.TrimSuffix(request.Get("ExpressionAttributeNames").Map()[test[1]].Str, "pk"), value(test[2])}
	from, through, before := value(test[3]+test[5]), value(test[4]), value(test[6])

	m.mu.Lock()
	defer m.mu.Unlock()
	m.updateIndexes()
	if m.owed[in] > 0 && m.Behind != nil {
		m.Behind()
	}
	rows := m.partitions[in]
	rows = rows[first(rows, func(r *row) bool { return r.sort >= from }):]
	rows = rows[:first(rows, func(r *row) bool { return through != "" && r.sort > through || before != "" && r.sort >= before })]
	return page(request, in, rows)
}

func first(rows []*row, is func(*row) bool) int {
	return sort.Search(len(rows), func(i int) bool { return is(rows[i]) })
}

// page gives the part of a query's rows that one request asks for. As on DynamoDB, a full page names a next, which may be empty.
func page(request gjson.Result, in partition, rows []*row) Reply {
	forward, limit := request.Get("ScanIndexForward").Type != gjson.False, int(request.Get("Limit").Int())
	if start := request.Get("ExclusiveStartKey"); start.Exists() {
		_, last := rowAt(start, in.prefix)
		if forward {
			rows = rows[first(rows, func(r *row) bool { return compareRows(r, last) > 0 }):]
		} else {
			rows = rows[:first(rows, func(r *row) bool { return compareRows(r, last) >= 0 })]
		}
	}
	size := min(len(rows), cmp.Or(limit, len(rows)))
	if forward {
		rows = rows[:size]
	} else {
		rows = slices.Clone(rows[len(rows)-size:])
		slices.Reverse(rows)
	}
	end := fmt.Sprintf(`,"Count":%d`, size)
	if size > 0 && size == limit {
		end += `,"LastEvaluatedKey":` + keysOf(gjson.Parse(rows[size-1].json), in.prefix)
	}
	return listing(`{"Items":`, rows, end+"}")
}

// listing is a reply with some rows as an array, between two pieces of JSON.
func listing(start string, rows []*row, end string) Reply {
	body := bytes.NewBufferString(start + "[")
	for i, r := range rows {
		if i > 0 {
			body.WriteByte(',')
		}
		body.WriteString(r.json)
	}
	body.WriteString("]" + end)
	return Reply{Status: http.StatusOK, Header: http.Header{"Content-Type": {"application/x-amz-json-1.0"}}, Body: body.Bytes()}
}
