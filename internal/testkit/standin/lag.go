package standin

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

// Lag keeps each new entry of a secondary index out of that index's queries, until it is as old as delay.
// It calls missed for each query that this alters. It needs a query's items in one page, as Spread gives them.
func Lag(delay time.Duration, now func() time.Time, missed func()) Layer {
	var written sync.Map // when each entry was first written
	return func(call Call, send Send) Reply {
		reply := send(call)
		if reply.Status != http.StatusOK {
			return reply
		}
		if path, ok := itemsPut[call.Operation]; ok {
			for _, item := range gjson.GetBytes(call.Body, path).Array() {
				for name := range item.ForEach {
					if index, ok := strings.CutSuffix(name.Str, "pk"); ok && index != "" {
						written.LoadOrStore(entryOf(item, index), now())
					}
				}
			}
		}
		if call.Operation != "Query" || !gjson.GetBytes(call.Body, "IndexName").Exists() {
			return reply
		}
		index, items := indexPrefix(gjson.ParseBytes(call.Body)), gjson.GetBytes(reply.Body, "Items").Array()
		visible := slices.DeleteFunc(slices.Clone(items), func(item gjson.Result) bool {
			at, known := written.Load(entryOf(item, index))
			return known && now().Sub(at.(time.Time)) < delay
		})
		if len(visible) == len(items) {
			return reply
		}
		missed()
		return JSON(http.StatusOK, map[string]any{"Items": raw(visible), "Count": len(visible)})
	}
}

// entryOf identifies an item's entry in the index whose keys' names have a prefix.
func entryOf(item gjson.Result, prefix string) [4]string {
	return [4]string{item.Get("pk.S").Str, item.Get("sk.S").Str, prefix + item.Get(prefix+"pk.S").Str, item.Get(prefix + "sk.S").Str}
}
