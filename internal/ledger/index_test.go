package ledger_test

import (
	"slices"
	"testing"

	"github.com/driftledger/driftledger/internal/ledger"
)

func TestSettingAnIndexKeyKeepsOrderAndSparesCopies(t *testing.T) {
	a, b := ledger.Key{Partition: "p", Sort: "a"}, ledger.Key{Partition: "p", Sort: "b"}
	keys := make(ledger.IndexKeys, 0, 4)
	keys.Set(ledger.Pending, a)
	earlier := keys
	keys.Set(ledger.Pending, b)
	keys.Set(ledger.ByTime, a)
	if want := (ledger.IndexKeys{{Index: ledger.ByTime, Key: a}, {Index: ledger.Pending, Key: b}}); !slices.Equal(keys, want) {
		t.Errorf("got %v, want %v", keys, want)
	}
	if earlier.In(ledger.Pending) != a || earlier.In(ledger.ByTime) != (ledger.Key{}) {
		t.Errorf("the copy became %v", earlier)
	}
}
