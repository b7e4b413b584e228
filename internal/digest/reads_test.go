package digest_test

import (
	"testing"

	"github.com/driftledger/driftledger/internal/testkit/counting"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
)

func TestADigestReadsNothingFromBeforeItsTrend(t *testing.T) {
	store := counting.New(storetest.SQLite(t))
	s := estate(t, store)
	s.Past(90, 1) // the first change is read, to learn when the ledger began
	young := store.During(func() { compute(t, s, first) })
	s.Past(60, 20)
	equal(t, "reads", store.During(func() { compute(t, s, first) }), young)
}
