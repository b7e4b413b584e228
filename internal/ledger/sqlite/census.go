package sqlite

import (
	"context"
	"hash/maphash"
	"slices"

	"github.com/driftledger/driftledger/internal/ledger"
)

// censusWords take 1 MiB. With half a million keys, about one in a hundred others seems to be among them.
const censusWords = 1 << 17

// census is a Bloom filter of every key in a ledger that this store made, until someone else
// writes to it. Most of a first scan's reads are for items that are not there, and it answers those.
// A nil one knows nothing.
type census struct {
	seed  maphash.Seed
	words []uint64
	// dataVersion moves when another connection commits, and when the file gets its log.
	dataVersion int64
	retaken     bool
}

// newCensus must be called in the transaction that lays out the file.
func newCensus(c *connection) (*census, error) {
	n := &census{seed: maphash.MakeSeed(), words: make([]uint64, censusWords)}
	err := c.readNumbers(context.Background(), "PRAGMA data_version", &n.dataVersion)
	return n, err
}

// checked gives nil if anyone else may have written. Otherwise the census holds until the transaction ends.
func (n *census) checked(c *connection) (*census, error) {
	if n == nil {
		return nil, nil
	}
	var now int64
	switch err := c.readNumbers(context.Background(), "PRAGMA data_version", &now); {
	case err != nil:
		return nil, err
	case now == n.dataVersion:
		return n, nil
	case n.retaken:
		return nil, nil
	}
	// The first move is usually the log's, but cannot be told from another's commit. The ledger is still small enough to list.
	n.dataVersion, n.retaken = now, true
	defer c.hold()()
	if err := c.each(shape{verb: selectKeys}, nil, func(r row) bool { n.note(r.key(0)); return true }); err != nil {
		return nil, err
	}
	return n, nil
}

// place gives a key three bits of one word, so that it costs one read of memory.
func (n *census) place(key ledger.Key) (word *uint64, bits uint64) {
	h := maphash.Comparable(n.seed, key)
	return &n.words[h>>18%censusWords], 1<<(h%64) | 1<<(h>>6%64) | 1<<(h>>12%64)
}

func (n *census) add(writes []ledger.Write) {
	if n == nil {
		return
	}
	for i := range writes {
		n.note(writes[i].Key)
	}
}

func (n *census) note(key ledger.Key) {
	word, bits := n.place(key)
	*word |= bits
}

// possible leaves out keys that are certainly not in the ledger.
func (n *census) possible(keys []ledger.Key) []ledger.Key {
	if n == nil {
		return keys
	}
	return slices.DeleteFunc(slices.Clone(keys), func(key ledger.Key) bool {
		word, bits := n.place(key)
		return *word&bits != bits
	})
}
