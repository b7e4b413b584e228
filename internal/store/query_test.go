package store_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
)

func TestRangesLimitsAndDirectionAcrossPages(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s store.Store) {
		writes, sorts := numbered(620)
		for i := range writes {
			writes[i].Indexed.Set(store.ByOwner, writes[i].Key)
		}
		other := write("00100", 1, store.Always)
		other.Partition = "p#1"
		other.Indexed.Set(store.ByOwner, other.Key)
		put(t, s, append(writes, other)...)

		for _, c := range []struct {
			from, to string
			limit    int
			in       []string
		}{
			{"", "", 0, sorts}, {"", "", 1, sorts}, {"", "", 256, sorts}, {"", "", 510, sorts},
			{"00600", "", 99, sorts[600:]}, {"", "00003", 0, sorts[:3]},
			{"00010", "00530", 0, sorts[10:530]}, {"00010", "00020", 1, sorts[10:20]}, {"0001", "0002", 0, sorts[10:20]},
			{"00007", "00007", 0, nil}, {"00009", "00002", 0, nil}, {"z", "", 0, nil},
		} {
			for _, index := range []store.Index{store.Primary, store.ByOwner} {
				for _, descending := range []bool{false, true} {
					want := slices.Clone(c.in)
					if descending {
						slices.Reverse(want)
					}
					if c.limit > 0 {
						want = want[:min(c.limit, len(want))]
					}
					q := store.Query{Index: index, Partition: "p", From: c.from, To: c.to, Limit: c.limit, Descending: descending}
					same(t, fmt.Sprintf("%+v", q), listed(t, s, q), want)
				}
			}
		}
	})
}

func TestOrderIsBytewise(t *testing.T) {
	sorts := []string{"10", "9", "B", "a", "a#", "a0", "~", "é", "\uffee", "🙂"}
	storetest.Each(t, func(t *testing.T, s store.Store) {
		for _, sort := range slices.Backward(sorts) {
			w := write(sort, 1, store.Always)
			w.Indexed.Set(store.ByTime, w.Key)
			put(t, s, w)
		}
		same(t, "primary", listed(t, s, store.Prefixed("p", "")), sorts)
		same(t, "secondary", listed(t, s, store.Query{Index: store.ByTime, Partition: "p"}), sorts)
		same(t, "prefix", listed(t, s, store.Prefixed("p", "a")), sorts[3:6])
	})
}

func TestItemsJoinMoveInAndLeaveEachIndex(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s store.Store) {
		for index := store.ByTime; index <= store.Pending; index++ {
			place := func(sort, partition, at string) {
				w := write(sort, 1, store.Always)
				w.Indexed.Set(index, store.At(partition, at))
				put(t, s, w)
			}
			in := func(partition string) []string { return listed(t, s, store.Query{Index: index, Partition: partition}) }
			place("a", "x", "3")
			place("b", "x", "2")
			place("c", "x", "1")
			same(t, "joined", in("x"), []string{"c", "b", "a"})
			place("a", "x", "0")
			place("b", "y", "2")
			same(t, "moved", append(in("x"), in("y")...), []string{"a", "c", "b"})
			put(t, s, write("a", 1, store.Always))
			put(t, s, store.Write{Item: store.Item{Key: key("c")}, Delete: true})
			same(t, "left", in("x"), nil)
		}
	})
}

// The items share one place in the index, so a page ends in the midst of a tie.
func TestTheStoreCanBeUsedDuringIteration(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s store.Store) {
		writes, sorts := numbered(300)
		for i := range writes {
			writes[i].Indexed.Set(store.Pending, store.At("work", "same"))
		}
		put(t, s, writes...)
		q := store.Query{Index: store.Pending, Partition: "work"}
		var seen []string
		for item, err := range s.Query(t.Context(), q) {
			check(t, err)
			seen = append(seen, item.Sort)
			if item.Version++; len(seen)%2 == 1 {
				item.Indexed = store.IndexKeys{}
			}
			check(t, s.Commit(t.Context(), store.Write{Item: item, If: store.IfNext}))
		}
		slices.Sort(seen)
		same(t, "items seen", seen, sorts)
		same(t, "items still pending", len(listed(t, s, q)), 150)

		for item, err := range s.Query(t.Context(), q) {
			check(t, err)
			same(t, "a query within one that is then abandoned", listed(t, s, store.Prefixed("p", item.Sort)), []string{item.Sort})
			break
		}
	})
}
