package dump

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/driftledger/driftledger/internal/store"
)

const (
	itemsPerBatch = 1000
	bytesPerBatch = 4 << 20
)

// ErrOtherData means that a store holds an item that the dump does not, or holds it differently.
var ErrOtherData = errors.New("the ledger already holds other data")

// File is a dump that has been read to its end and found whole.
type File struct {
	source io.ReaderAt
	end    trailer
}

// Check reads a whole dump. Its error names the line of any damage.
func Check(ctx context.Context, source io.ReaderAt) (*File, error) {
	end, err := read(ctx, fromStart(source), func(store.Item) error { return nil })
	if err != nil {
		return nil, err
	}
	return &File{source: source, end: end}, nil
}

func fromStart(source io.ReaderAt) io.Reader { return io.NewSectionReader(source, 0, math.MaxInt64) }

// Items is the number of items in the dump.
func (f *File) Items() int { return f.end.Items }

// Load fills a store, which nothing else may be writing to. The store must be empty or hold only
// items of this dump, as an interrupted Load leaves it: held is how many it had.
func (f *File) Load(ctx context.Context, into Store) (held int, err error) {
	held, err = f.held(ctx, into)
	if err != nil {
		return held, err
	}
	return held, into.Batch(ctx, func(s store.Store) error {
		put := func(batch []store.Write) error { return store.PutAll(ctx, s, batch...) }
		if held < f.Items() {
			if err := put([]store.Write{store.Set(unfinishedKey(), true)}); err != nil {
				return err
			}
			if err := f.inBatches(ctx, put); err != nil {
				return err
			}
		}
		return put([]store.Write{store.Remove(unfinishedKey())})
	})
}

// unfinishedKey is that of an item which is there while a Load is under way, or after one was interrupted.
func unfinishedKey() store.Key { return store.At("%import", "unfinished") }

// RefuseUnfinished fails for a store that holds only part of a dump, which would look like a whole ledger.
func RefuseUnfinished(ctx context.Context, s store.Store) error {
	mark, err := store.Read[bool](ctx, s, unfinishedKey())
	if mark.Value {
		return errors.New("an import into this ledger has not finished\nrun `driftledger ledger import` again, with the same file")
	}
	return err
}

// held counts a store's items, and then the dump's items that it has. If the two agree it holds
// nothing else, which is known without keeping the keys of either.
func (f *File) held(ctx context.Context, s Store) (int, error) {
	var all, ours int
	for item, err := range s.All(ctx) {
		if err != nil {
			return 0, err
		}
		if item.Key == unfinishedKey() {
			continue
		}
		all++
		if all > f.Items() {
			return 0, ErrOtherData
		}
	}
	if all == 0 {
		return 0, nil
	}
	err := f.inBatches(ctx, func(batch []store.Write) error {
		n, err := countStored(ctx, s, batch)
		ours += n
		return err
	})
	if err == nil && ours != all {
		err = ErrOtherData
	}
	return ours, err
}

func countStored(ctx context.Context, s store.Store, batch []store.Write) (n int, err error) {
	keys := make([]store.Key, len(batch))
	for i := range batch {
		keys[i] = batch[i].Key
	}
	stored, err := s.Get(ctx, keys...)
	for i := range batch {
		want, got := &batch[i], stored[keys[i]]
		if got.Version == want.Version && slices.Equal(got.Indexed, want.Indexed) && bytes.Equal(got.Body, want.Body) {
			n++
		}
	}
	return n, err
}

func (f *File) inBatches(ctx context.Context, use func([]store.Write) error) error {
	var batch []store.Write
	var size int
	end, err := read(ctx, fromStart(f.source), func(item store.Item) error {
		batch, size = append(batch, store.Write{Item: item}), size+len(item.Body)
		if len(batch) < itemsPerBatch && size < bytesPerBatch {
			return nil
		}
		full := batch
		batch, size = nil, 0
		return use(full)
	})
	if err != nil {
		return err
	}
	if end != f.end {
		return errors.New("the file changed after it was checked")
	}
	return use(batch)
}
