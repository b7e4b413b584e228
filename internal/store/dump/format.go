// Package dump moves a whole ledger between stores, through a file.
//
// A dump is gzipped JSON Lines: a header, a line for each item, and a trailer with the number of
// items and the SHA-256 of all the lines before it. Each item's line has the CRC-32 of the items
// so far, which places damage. These find accidents; only seals stand up to a forger.
package dump

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/driftledger/driftledger/internal/store"
)

const (
	kind        = "driftledger ledger"
	version     = 1
	longestLine = 64 << 20
)

// A Store can list all that it holds.
type Store interface {
	store.Store
	// All streams every item once. The caller must not use the store while it iterates.
	All(ctx context.Context) iter.Seq2[store.Item, error]
}

type header struct {
	Kind    string    `json:"dump"`
	Version int       `json:"version"`
	Format  int64     `json:"ledger_format"`
	Time    time.Time `json:"time"`
}

// line is any line but the header: an item with its running checksum, or the trailer.
type line struct {
	Item    jsontext.Value `json:"item,omitzero"`
	CRC     uint32         `json:"crc32,omitzero"`
	Trailer *trailer       `json:"end,omitzero"`
}

type trailer struct {
	Items  int    `json:"items"`
	SHA256 string `json:"sha256"`
}

// record is an item as a dump spells it. Seals depend on a body's exact bytes, so it is quoted and not nested.
type record struct {
	Key     [2]string            `json:"key"`
	Version int64                `json:"version"`
	Indexed map[string][2]string `json:"indexed,omitempty"`
	Body    string               `json:"body,omitempty"`
	Binary  []byte               `json:"body_base64,omitempty"`
}

func recordOf(item *store.Item) record {
	r := record{Key: [2]string{item.Partition, item.Sort}, Version: item.Version, Indexed: map[string][2]string{}}
	for _, key := range item.Indexed {
		r.Indexed[store.IndexNames[key.Index]] = [2]string{key.Partition, key.Sort}
	}
	if utf8.Valid(item.Body) {
		r.Body = string(item.Body)
	} else {
		r.Binary = item.Body
	}
	return r
}

func (r *record) item() (store.Item, error) {
	item := store.Item{Key: store.At(r.Key[0], r.Key[1]), Version: r.Version, Body: append(r.Binary, r.Body...)}
	for name, key := range r.Indexed {
		i := slices.Index(store.IndexNames[:], name)
		if i <= int(store.Primary) {
			return item, fmt.Errorf("there is no index %.40q", name)
		}
		item.Indexed.Set(store.Index(i), store.At(key[0], key[1]))
	}
	return item, store.CheckPut([]store.Write{{Item: item}})
}
