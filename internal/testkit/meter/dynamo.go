package meter

import (
	"net/http"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/driftledger/driftledger/internal/testkit/standin"
)

const (
	writeUnit = 1 << 10
	readUnit  = 4 << 10
	// overhead is what DynamoDB stores beside each item and each index entry.
	overhead = 100
)

type key struct{ partition, sort string }

func keyOf(attributes gjson.Result) key {
	return key{attributes.Get("pk.S").Str, attributes.Get("sk.S").Str}
}

// item is what the price of replacing an item depends on. The zero item is an absent one.
type item struct {
	size    int
	entries map[string]entry // by index
}

// entry is an item's place in an index that holds only keys.
type entry struct {
	key
	size int
}

// itemOf finds an item's index entries by their attributes' names: by_time has time_pk and time_sk.
func itemOf(attributes gjson.Result) item {
	all := attributes.Map()
	it := item{size: sizeOf(attributes), entries: map[string]entry{}}
	for name, partition := range all {
		if index, ok := strings.CutSuffix(name, "_pk"); ok {
			e := entry{key: key{partition.Get("S").Str, all[index+"_sk"].Get("S").Str}}
			for _, name := range []string{"pk", "sk", index + "_pk", index + "_sk"} {
				e.size += len(name) + valueSize(all[name])
			}
			it.entries["by_"+index] = e
		}
	}
	return it
}

func sizeOf(attributes gjson.Result) (size int) {
	for name, value := range attributes.ForEach {
		size += len(name.Str) + valueSize(value)
	}
	return size
}

// valueSize knows the types that a ledger has: strings, numbers and bytes.
func valueSize(value gjson.Result) (size int) {
	for kind, text := range value.ForEach {
		switch kind.Str {
		case "N":
			size = (len(strings.Trim(text.Str, "0"))+1)/2 + 1
		case "B":
			size = len(strings.TrimRight(text.Str, "=")) * 3 / 4
		default:
			size = len(text.Str)
		}
	}
	return size
}

// units rounds up, and is at least one: a call that finds nothing is charged too.
func units(size, unit int) float64 { return float64(max(1, (size+unit-1)/unit)) }

// charge counts a call. One whose condition fails costs what it would have, but for the indexes.
func (m *Meter) charge(call standin.Call, reply standin.Reply) {
	request, answer := gjson.ParseBytes(call.Body), gjson.ParseBytes(reply.Body)
	made := reply.Status == http.StatusOK
	switch call.Operation {
	case "PutItem", "DeleteItem":
		m.write(request, 1, made)
	case "BatchWriteItem":
		for _, w := range request.Get("RequestItems.*.#.*").Array() {
			m.write(w, 1, made)
		}
	case "TransactWriteItems":
		for _, w := range request.Get("TransactItems.#.*").Array() {
			m.write(w, 2, made)
		}
	case "BatchGetItem":
		asked := request.Get("RequestItems.*")
		for _, wanted := range asked.Get("Keys").Array() {
			k := keyOf(wanted)
			m.read(Partition{Key: k.partition}, m.items[k].size, asked)
		}
	case "Query", "Scan":
		size := 0
		for _, found := range answer.Get("Items").Array() {
			if index := request.Get("IndexName").Str; index != "" {
				size += m.items[keyOf(found)].entries[index].size
			} else {
				size += sizeOf(found)
			}
		}
		m.read(Partition{request.Get("IndexName").Str, queried(request)}, size, request)
	}
}

var partitionTest = regexp.MustCompile(`= (:\w+)`)

func queried(request gjson.Result) string {
	test := partitionTest.FindStringSubmatch(request.Get("KeyConditionExpression").Str)
	if test == nil {
		return "scan"
	}
	return request.Get("ExpressionAttributeValues").Map()[test[1]].Get("S").Str
}

func (m *Meter) read(p Partition, size int, request gjson.Result) {
	n := units(size, readUnit)
	if !request.Get("ConsistentRead").Bool() {
		n /= 2
	}
	m.usage.Reads[p] += n
}

// write charges for the larger of the old item and the new, and for each index entry that comes or goes.
func (m *Meter) write(w gjson.Result, times float64, made bool) {
	k, next := keyOf(w.Get("Key")), item{}
	if put := w.Get("Item"); put.Exists() {
		k, next = keyOf(put), itemOf(put)
	}
	old := m.items[k]
	m.usage.Writes[Partition{Key: k.partition}] += times * units(max(old.size, next.size), writeUnit)
	if !made {
		return
	}
	m.replace(k, old, next, -1)
	m.replace(k, next, old, +1)
	m.items[k] = next
}

// replace counts an item as gone (-1) or come (+1), with the index entries that the other lacks.
func (m *Meter) replace(k key, it, other item, sign int) {
	if it.size > 0 {
		m.usage.TableBytes += sign * (it.size + overhead)
		m.usage.Stored[Partition{Key: k.partition}] += float64(sign * (it.size + overhead))
	}
	for index, e := range it.entries {
		if other.entries[index] != e {
			m.usage.Writes[Partition{index, e.partition}] += units(e.size, writeUnit)
			m.usage.IndexBytes += sign * (e.size + overhead)
			m.usage.Stored[Partition{index, e.partition}] += float64(sign * (e.size + overhead))
		}
	}
}
