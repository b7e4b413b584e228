package store_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
)

func TestConditions(t *testing.T) {
	cases := []struct {
		when            store.Condition
		stored, written int64
		holds           bool
	}{
		{store.Always, 0, 5, true}, {store.Always, 7, 1, true},
		{store.IfNext, 0, 1, true}, {store.IfNext, 0, 2, false}, {store.IfNext, 1, 1, false},
		{store.IfNext, 9, 10, true}, {store.IfNext, 2, 4, false}, {store.IfNext, 3, 3, false},
		{store.IfHigher, 0, 1, true}, {store.IfHigher, 0, 9, true}, {store.IfHigher, 9, 100, true},
		{store.IfHigher, 1, 1, false}, {store.IfHigher, 4, 4, false}, {store.IfHigher, 10, 9, false},
		{store.IfHigher, 1_790_000_000_000, 1_790_000_000_001, true},
	}
	storetest.Each(t, func(t *testing.T, s store.Store) {
		ways := map[string]func(store.Write) bool{
			"put": func(w store.Write) bool {
				conflicts, err := s.Put(t.Context(), w)
				check(t, err)
				return len(conflicts) == 0
			},
			"commit alone": func(w store.Write) bool { return committed(t, s, w) },
			"commit":       func(w store.Write) bool { return committed(t, s, w, write("other", 1, store.Always)) },
		}
		for way, try := range ways {
			for _, remove := range []bool{false, true} {
				for _, c := range cases {
					name := fmt.Sprintf("%s delete=%v %+v", way, remove, c)
					if c.stored > 0 {
						put(t, s, write(name, c.stored, store.Always))
					}
					w := write(name, c.written, c.when)
					w.Delete = remove
					same(t, name+" held", try(w), c.holds)
					want := c.stored
					if c.holds && remove {
						want = 0
					} else if c.holds {
						want = c.written
					}
					same(t, name+" version", get(t, s, w.Key).Version, want)
				}
			}
		}
	})
}

func committed(t *testing.T, s store.Store, writes ...store.Write) bool {
	t.Helper()
	err := s.Commit(t.Context(), writes...)
	if !errors.Is(err, store.ErrConflict) {
		check(t, err)
	}
	return err == nil
}

func TestPutMakesTheWritesThatDoNotConflict(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s store.Store) {
		writes, sorts := numbered(130)
		var keys []store.Key
		for i := range writes {
			writes[i].If = store.Condition(i % 3)
			keys = append(keys, writes[i].Key)
		}
		put(t, s, writes[1], writes[128], write("gone", 1, store.Always))
		conflicts, err := s.Put(t.Context(), append(writes, store.Write{Item: store.Item{Key: key("gone")}, Delete: true})...)
		check(t, err)
		same(t, "conflicts", conflicts, []store.Key{keys[1], keys[128]})
		same(t, "items", listed(t, s, store.Query{Partition: "p"}), sorts)

		items, err := s.Get(t.Context(), append(keys, key("gone"), keys[129])...)
		check(t, err)
		same(t, "items got, with a missing key and a repeated one", len(items), len(keys))
	})
}

func TestCommitIsAllOrNone(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s store.Store) {
		check(t, s.Batch(t.Context(), func(s store.Store) error {
			writes, sorts := numbered(store.MaxCommit)
			last := len(writes) - 1
			put(t, s, writes[0], writes[last])
			writes[0].Delete, writes[last].If = true, store.IfNext
			same(t, "committed", committed(t, s, writes...), false)
			same(t, "items", listed(t, s, store.Query{Partition: "p"}), []string{sorts[0], sorts[last]})

			writes[last].Version = 2
			same(t, "committed", committed(t, s, writes...), true)
			same(t, "items", listed(t, s, store.Query{Partition: "p"}), sorts[1:])
			return nil
		}))
	})
}

// Each writer counts up, and in the same commit leaves a mark named for the count.
func TestEightWritersLoseNoUpdate(t *testing.T) {
	const writers, rounds = 8, 5
	count := func(ctx context.Context, s store.Store) error {
		for {
			items, err := s.Get(ctx, key("count"))
			if err != nil {
				return err
			}
			next := items[key("count")].Version + 1
			err = s.Commit(ctx, write(fmt.Sprint("mark", next), 1, store.Always), write("count", next, store.IfNext))
			if !errors.Is(err, store.ErrConflict) {
				return err
			}
		}
	}
	race := func(s store.Store) error {
		var group errgroup.Group
		group.SetLimit(writers)
		for range writers * rounds {
			group.Go(func() error { return count(t.Context(), s) })
		}
		return group.Wait()
	}
	storetest.Each(t, func(t *testing.T, s store.Store) {
		check(t, race(s))
		check(t, s.Batch(t.Context(), race))
		same(t, "count", get(t, s, key("count")).Version, 2*writers*rounds)
		same(t, "marks", len(listed(t, s, store.Prefixed("p", "mark"))), 2*writers*rounds)
	})
}

func TestItemsComeBackAsWritten(t *testing.T) {
	texts := []string{" ", "#", "a#3", "007", "1e3", `'; DROP TABLE items; --`, `"\`, ":0 AND #0", "a\x00b", "a\nb", "É", "é", "🙂", strings.Repeat("é", 500)}
	bodies := [][]byte{nil, []byte("12.50"), {0xff, 0, 1}, []byte("a\x00b"), bytes.Repeat([]byte("é"), 450), bytes.Repeat([]byte(`{"a":1}`), 200_000)}
	storetest.Each(t, func(t *testing.T, s store.Store) {
		for n, text := range texts {
			item := store.Item{Key: store.At(text, text), Version: 1<<53 + 1, Body: bodies[n%len(bodies)]}
			for i := store.ByTime; i <= store.Pending; i++ {
				item.Indexed.Set(i, store.At(text, texts[(n+int(i))%len(texts)]))
			}
			put(t, s, store.Write{Item: item})
			if got := get(t, s, item.Key); got.Key != item.Key || got.Version != item.Version || !slices.Equal(got.Indexed, item.Indexed) || !bytes.Equal(got.Body, item.Body) {
				t.Errorf("item %q came back as %.80v", text, got)
			}
			same(t, "by prefix", listed(t, s, store.Prefixed(text, text)), []string{text})
			same(t, "by actor", listed(t, s, store.Query{Index: store.ByActor, Partition: text}), []string{text})
		}
	})
}

func TestMisuseIsRefusedBeforeAnyWrite(t *testing.T) {
	halfIndexed := write("a", 1, store.Always)
	halfIndexed.Indexed.Set(store.ByTime, store.Key{Partition: "day"})
	indexedAs := func(indexes ...store.Index) store.Write {
		w := write("a", 1, store.Always)
		for _, index := range indexes {
			w.Indexed = append(w.Indexed, store.IndexKey{Index: index, Key: w.Key})
		}
		return w
	}
	cases := map[string]store.Write{
		"empty key":            write("", 1, store.Always),
		"long key":             write(strings.Repeat("k", 1001), 1, store.Always),
		"key not UTF-8":        write("\xff", 1, store.Always),
		"no version":           write("a", 0, store.Always),
		"same key twice":       write("good", 2, store.Always),
		"half an index key":    halfIndexed,
		"primary as an index":  indexedAs(store.Primary),
		"no such index":        indexedAs(store.IndexCount),
		"same index twice":     indexedAs(store.ByTime, store.ByTime),
		"indexes out of order": indexedAs(store.ByOwner, store.ByTime),
	}
	storetest.Each(t, func(t *testing.T, s store.Store) {
		for name, bad := range cases {
			_, err := s.Put(t.Context(), write("good", 1, store.Always), bad)
			same(t, "Put refuses "+name, err != nil, true)
			same(t, "Commit refuses "+name, s.Commit(t.Context(), write("good", 1, store.Always), bad) != nil, true)
		}
		many, _ := numbered(store.MaxCommit + 1)
		same(t, "Commit refuses too many", s.Commit(t.Context(), many...) != nil, true)

		ended, cancel := context.WithCancel(t.Context())
		cancel()
		same(t, "Commit sees a cancellation", errors.Is(s.Commit(ended, many[:2]...), context.Canceled), true)

		put(t, s)
		check(t, s.Commit(t.Context()))
		same(t, "items", listed(t, s, store.Query{Partition: "p"}), nil)
	})
}
