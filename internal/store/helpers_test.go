package store_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/driftledger/driftledger/internal/store"
)

func key(sort string) store.Key { return store.At("p", sort) }

func write(sort string, version int64, when store.Condition) store.Write {
	return store.Write{Item: store.Item{Key: key(sort), Version: version, Body: fmt.Appendf(nil, "%s@%d", sort, version)}, If: when}
}

func numbered(n int) (writes []store.Write, sorts []string) {
	for i := range n {
		sorts = append(sorts, fmt.Sprintf("%05d", i))
		writes = append(writes, write(sorts[i], 1, store.Always))
	}
	return writes, sorts
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func put(t *testing.T, s store.Store, writes ...store.Write) {
	t.Helper()
	conflicts, err := s.Put(t.Context(), writes...)
	check(t, err)
	same(t, "conflicts", conflicts, nil)
}

func get(t *testing.T, s store.Store, k store.Key) store.Item {
	t.Helper()
	items, err := s.Get(t.Context(), k)
	check(t, err)
	return items[k]
}

// listed gives the primary sort keys of a query's items.
func listed(t *testing.T, s store.Store, q store.Query) (sorts []string) {
	t.Helper()
	for item, err := range s.Query(t.Context(), q) {
		check(t, err)
		sorts = append(sorts, item.Sort)
	}
	return sorts
}
