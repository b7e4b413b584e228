package digest_test

import (
	"testing"

	"github.com/driftledger/driftledger/internal/testkit/counting"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
)

func TestADigestReadsNothingFromBeforeItsTrend(t *testing.T) {
	store := counting.New(storetest.SQLite(t))
	s := estate(t, store)
	young := store.During(func() { compute(t, s, first) })
	s.Past(60, 20)
	equal(t, "reads", store.During(func() { compute(t, s, first) }), young)
}
