package store

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

const longestKeyPart = 160

var keyEscaper = strings.NewReplacer("%", "%25", "#", "%23", "\x00", "%00")

// Join builds a partition or sort key. Parts may be users' text of any length: none can pass for
// two, and a long one is replaced by its start and its hash.
func Join(parts ...string) string {
	key := make([]byte, 0, 128)
	for i, part := range parts {
		if i > 0 {
			key = append(key, '#')
		}
		escaped := part
		if strings.IndexByte(part, '%') >= 0 || strings.IndexByte(part, '#') >= 0 || strings.IndexByte(part, 0) >= 0 {
			escaped = keyEscaper.Replace(part)
		}
		if len(escaped) <= longestKeyPart {
			key = append(key, escaped...)
			continue
		}
		sum := sha256.Sum256([]byte(part))
		key = hex.AppendEncode(append(append(key, escaped[:longestKeyPart/2]...), '~'), sum[:12])
	}
	if utf8.Valid(key) {
		return string(key)
	}
	return strings.ToValidUTF8(string(key), "")
}

// Stamp writes a time so that byte order is time order.
func Stamp(t time.Time) string { return t.UTC().Format("20060102T150405.000") }

// StartOf gives what Join makes of every part that begins with some text, however long that part is.
func StartOf(text string) string {
	escaped := keyEscaper.Replace(text)
	return strings.ToValidUTF8(escaped[:min(len(escaped), longestKeyPart/2)], "")
}

// Index is an order in which items can be read.
type Index uint8

// The indexes. An item is in a secondary one only if it has a key for it. A store spreads each
// secondary partition as it needs to, so one may take any rate of writes.
const (
	Primary Index = iota
	ByTime
	ByActor
	ByOwner
	ByState
	ByRecording // when the ledger learned of it
	Pending     // work that is still to do
	IndexCount
)

// IndexNames name the secondary indexes. Stores and dumps write them, so they must never change.
var IndexNames = [IndexCount]string{
	ByTime: "time", ByActor: "actor", ByOwner: "owner", ByState: "state", ByRecording: "recording", Pending: "pending",
}

// IndexKey is an item's key in one secondary index.
type IndexKey struct {
	Index Index
	Key
}

// IndexKeys holds one for each secondary index that an item is in, in the order of the indexes.
type IndexKeys []IndexKey

// In gives the key in an index, or the zero Key.
func (keys IndexKeys) In(index Index) Key {
	if i, found := keys.find(index); found {
		return keys[i].Key
	}
	return Key{}
}

// Set adds or replaces the key in an index. A copy of the item that was made earlier keeps its own.
func (keys *IndexKeys) Set(index Index, key Key) {
	before, found := keys.find(index)
	after := before
	if found {
		after++
	}
	*keys = slices.Concat((*keys)[:before], IndexKeys{{index, key}}, (*keys)[after:])
}

func (keys IndexKeys) find(index Index) (int, bool) {
	return slices.BinarySearchFunc(keys, index, func(k IndexKey, index Index) int { return cmp.Compare(k.Index, index) })
}
