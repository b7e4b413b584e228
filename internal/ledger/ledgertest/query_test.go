package ledgertest_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/ledger/ledgertest"
)

func TestRangesLimitsAndDirectionAcrossPages(t *testing.T) {
	ledgertest.Each(t, func(t *testing.T, s ledger.Store) {
		writes, sorts := numbered(620)
		for i := range writes {
			writes[i].Indexed.Set(ledger.ByOwner, writes[i].Key)
		}
		other := write("00100", 1, ledger.Always)
		other.Partition = "p#1"
		other.Indexed.Set(ledger.ByOwner, other.Key)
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
			for _, index := range []ledger.Index{ledger.Primary, ledger.ByOwner} {
				for _, descending := range []bool{false, true} {
					want := slices.Clone(c.in)
					if descending {
						slices.Reverse(want)
					}
					if c.limit > 0 {
						want = want[:min(c.limit, len(want))]
					}
					q := ledger.Query{Index: index, Partition: "p", From: c.from, To: c.to, Limit: c.limit, Descending: descending}
					same(t, fmt.Sprintf("%+v", q), listed(t, s, q), want)
				}
			}
		}
	})
}

func TestOrderIsBytewise(t *testing.T) {
	sorts := []string{"10", "9", "B", "a", "a#", "a0", "~", "é", "\uffee", "🙂"}
	ledgertest.Each(t, func(t *testing.T, s ledger.Store) {
		for _, sort := range slices.Backward(sorts) {
			w := write(sort, 1, ledger.Always)
			w.Indexed.Set(ledger.ByTime, w.Key)
			put(t, s, w)
		}
		same(t, "primary", listed(t, s, ledger.Prefixed("p", "")), sorts)
		same(t, "secondary", listed(t, s, ledger.Query{Index: ledger.ByTime, Partition: "p"}), sorts)
		same(t, "prefix", listed(t, s, ledger.Prefixed("p", "a")), sorts[3:6])
	})
}

func TestItemsJoinMoveInAndLeaveEachIndex(t *testing.T) {
	ledgertest.Each(t, func(t *testing.T, s ledger.Store) {
		for index := ledger.ByTime; index <= ledger.Pending; index++ {
			place := func(sort, partition, at string) {
				w := write(sort, 1, ledger.Always)
				w.Indexed.Set(index, ledger.Key{Partition: partition, Sort: at})
				put(t, s, w)
			}
			in := func(partition string) []string { return listed(t, s, ledger.Query{Index: index, Partition: partition}) }
			place("a", "x", "3")
			place("b", "x", "2")
			place("c", "x", "1")
			same(t, "joined", in("x"), []string{"c", "b", "a"})
			place("a", "x", "0")
			place("b", "y", "2")
			same(t, "moved", append(in("x"), in("y")...), []string{"a", "c", "b"})
			put(t, s, write("a", 1, ledger.Always))
			put(t, s, ledger.Write{Item: ledger.Item{Key: key("c")}, Delete: true})
			same(t, "left", in("x"), nil)
		}
	})
}

// The items share one place in the index, so a page ends in the midst of a tie.
func TestTheStoreCanBeUsedDuringIteration(t *testing.T) {
	ledgertest.Each(t, func(t *testing.T, s ledger.Store) {
		writes, sorts := numbered(300)
		for i := range writes {
			writes[i].Indexed.Set(ledger.Pending, ledger.Key{Partition: "work", Sort: "same"})
		}
		put(t, s, writes...)
		q := ledger.Query{Index: ledger.Pending, Partition: "work"}
		var seen []string
		for item, err := range s.Query(t.Context(), q) {
			check(t, err)
			seen = append(seen, item.Sort)
			if item.Version++; len(seen)%2 == 1 {
				item.Indexed = ledger.IndexKeys{}
			}
			check(t, s.Commit(t.Context(), ledger.Write{Item: item, If: ledger.IfNext}))
		}
		slices.Sort(seen)
		same(t, "items seen", seen, sorts)
		same(t, "items still pending", len(listed(t, s, q)), 150)

		for item, err := range s.Query(t.Context(), q) {
			check(t, err)
			same(t, "a query within one that is then abandoned", listed(t, s, ledger.Prefixed("p", item.Sort)), []string{item.Sort})
			break
		}
	})
}
