package sqlite

import (
	"cmp"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/driftledger/driftledger/internal/store"
)

const (
	// leastBehind is the smallest write that is worth a goroutine.
	leastBehind = 64
	// maxBehind bounds the items that wait in memory.
	maxBehind = 10_000
)

// behind makes a batch's large writes while their caller goes on, so that a scan judges on one core
// as SQLite writes on another. Whatever may touch the same items waits for them first.
type behind struct {
	writing    errgroup.Group
	partitions map[string]span
	items      int
}

// span is the sort keys from first to last, both included.
type span struct{ first, last string }

// apply makes writes, or begins to. Their keys must have been awaited.
func (b *behind) apply(c *connection, writes []store.Write) error {
	if len(writes) < leastBehind {
		return c.apply(writes)
	}
	if b.items > maxBehind {
		if err := b.awaitAll(); err != nil {
			return err
		}
	}
	if b.partitions == nil {
		b.partitions = map[string]span{}
	}
	for i := range writes {
		key := writes[i].Key
		written, ok := b.partitions[key.Partition]
		if !ok {
			written = span{key.Sort, key.Sort}
		}
		b.partitions[key.Partition] = span{min(written.first, key.Sort), max(written.last, key.Sort)}
	}
	b.items += len(writes)
	own := slices.Clone(writes) // the caller may use its slice again
	b.writing.Go(func() error { return c.apply(own) })
	return nil
}

// await returns once no write to a key is under way.
func (b *behind) await(key store.Key) error {
	return b.awaitSpan(key.Partition, span{key.Sort, key.Sort})
}

// awaitQuery returns once no write that a query could find is under way.
func (b *behind) awaitQuery(q store.Query) error {
	if q.Index != store.Primary {
		return b.awaitAll()
	}
	return b.awaitSpan(q.Partition, span{q.From, cmp.Or(q.To, aboveAllText)})
}

func (b *behind) awaitSpan(partition string, wanted span) error {
	if written, ok := b.partitions[partition]; !ok || written.last < wanted.first || wanted.last < written.first {
		return nil
	}
	return b.awaitAll()
}

// awaitAll gives the first failure of any write so far.
func (b *behind) awaitAll() error {
	err := b.writing.Wait()
	if err == nil {
		clear(b.partitions)
		b.items = 0
	}
	return err
}
