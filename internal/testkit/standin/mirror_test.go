package standin_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/testkit/standin"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
)

func listed(t *testing.T, s store.Store, q store.Query) (items []store.Item) {
	t.Helper()
	for item, err := range s.Query(t.Context(), q) {
		if err != nil {
			t.Fatal(err)
		}
		items = append(items, item)
	}
	return items
}

func TestAMirrorAnswersAsTheStandInOnceItsLagHasPassed(t *testing.T) {
	cloud, now := standin.AWS(t), time.Now()
	table, mirror := storetest.Table(t, cloud), &standin.Mirror{Lag: time.Minute, Now: func() time.Time { return now }}
	plain, mirrored := storetest.Open(t, cloud, table), storetest.Open(t, cloud.Through(t, mirror.Layer), table)

	const keys = 700 // more than a page
	random, name := rand.New(rand.NewPCG(1, 1)), func(n int) string { return fmt.Sprintf("%03d", n) }
	for range 2 {
		var writes []store.Write
		for n := range keys {
			w := store.Write{Item: store.Item{Key: store.At("p", name(n)), Version: 1, Body: []byte("{}")}, Delete: random.IntN(10) == 0}
			w.Indexed.Set(store.Pending, store.At("i", name(random.IntN(keys))+name(n)))
			writes = append(writes, w)
		}
		if _, err := mirrored.Put(t.Context(), writes[10:]...); err != nil {
			t.Fatal(err)
		}
		if err := mirrored.Commit(t.Context(), writes[:10]...); err != nil {
			t.Fatal(err)
		}
	}
	index := store.Query{Index: store.Pending, Partition: "i"}
	if early := listed(t, mirrored, index); len(early) > 0 {
		t.Errorf("the index shows %d items before its lag has passed", len(early))
	}

	now = now.Add(mirror.Lag)
	for _, q := range []store.Query{{Partition: "p"}, index} {
		for _, span := range [][2]string{{}, {"100", ""}, {"", "650"}, {"020", "690"}} {
			for n := range 4 {
				q.From, q.To, q.Descending, q.Limit = span[0], span[1], n%2 == 1, n/2*7
				want := listed(t, plain, q)
				if diff := cmp.Diff(want, listed(t, mirrored, q)); diff != "" || len(want) == 0 {
					t.Fatalf("%+v (-stand-in +mirror):\n%s", q, diff)
				}
			}
		}
	}
}
