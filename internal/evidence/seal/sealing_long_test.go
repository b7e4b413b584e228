package seal_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/evidence/seal"
	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

func TestALongRunMakesSeveralSealsAndCarriesOnAfterACrash(t *testing.T) {
	const total, inFirstSeal = 21_000, 20_000
	s, key := storetest.SQLite(t), sealingKey(t)
	writes := make([]store.Write, total)
	for i := range writes {
		recorded := story.At(0).Add(time.Duration(i) * time.Millisecond)
		writes[i].Item = store.Item{Key: store.At(fmt.Sprint("change#", i), "000001"), Version: 1, Body: fmt.Appendf(nil,
			`{"seq":1,"recorded_at":%q,"change":{"time":"2026-11-0%dT00:00:00Z"},"observation":{"record":{"eventID":"%d"}}}`, recorded.Format(time.RFC3339Nano), 1+i%3, i)}
		writes[i].Indexed.Set(store.ByRecording, store.At("change", fmt.Sprint(recorded.UTC().Format("20060102T150405.000#"), i)))
	}
	_, err := s.Put(t.Context(), writes...)
	succeed(t, err)

	now, commits := func() time.Time { return story.At(1) }, 0
	_, err = seal.LogOf(ledger.New(interrupted{s, func() error {
		if commits++; commits == 2 {
			return errors.New("crash")
		}
		return nil
	}}, now)).Seal(t.Context(), key, seal.Options{})
	failWith(t, err, "crash")
	l := ledger.New(s, now)
	wantSealed(t, l, key, seal.Options{}, total-inFirstSeal)

	seals, err := seal.LogOf(l).Seals(t.Context())
	succeed(t, err)
	checker := seal.NewChecker(seals, "", "")
	for e, err := range seal.LogOf(l).SealedEntries(t.Context(), "", "") {
		succeed(t, err)
		succeed(t, checker.Add(e))
	}
	succeed(t, checker.Finish())
}
