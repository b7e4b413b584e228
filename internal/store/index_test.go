package store_test

import (
	"slices"
	"testing"

	"github.com/driftledger/driftledger/internal/store"
)

func TestSettingAnIndexKeyKeepsOrderAndSparesCopies(t *testing.T) {
	a, b := store.At("p", "a"), store.At("p", "b")
	keys := make(store.IndexKeys, 0, 4)
	keys.Set(store.Pending, a)
	earlier := keys
	keys.Set(store.Pending, b)
	keys.Set(store.ByTime, a)
	if want := (store.IndexKeys{{Index: store.ByTime, Key: a}, {Index: store.Pending, Key: b}}); !slices.Equal(keys, want) {
		t.Errorf("got %v, want %v", keys, want)
	}
	if earlier.In(store.Pending) != a || earlier.In(store.ByTime) != (store.Key{}) {
		t.Errorf("the copy became %v", earlier)
	}
}
