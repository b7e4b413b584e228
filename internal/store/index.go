package store

import (
	"cmp"
	"slices"
)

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
