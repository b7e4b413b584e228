package ledger_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/ledger"
	"github.com/driftledger/driftledger/internal/ledger/ledgertest"
	"github.com/driftledger/driftledger/internal/ledger/seal"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

func TestALongRunMakesSeveralSealsAndCarriesOnAfterACrash(t *testing.T) {
	const total, inFirstSeal = 21_000, 20_000
	store, key := ledgertest.SQLite(t), sealingKey(t)
	writes := make([]ledger.Write, total)
	for i := range writes {
		recorded := story.At(0).Add(time.Duration(i) * time.Millisecond)
		writes[i].Item = ledger.Item{Key: ledger.Key{Partition: fmt.Sprint("change#", i), Sort: "000001"}, Version: 1, Body: fmt.Appendf(nil,
			`{"seq":1,"recorded_at":%q,"change":{"time":"2026-11-0%dT00:00:00Z"},"observation":{"record":{"eventID":"%d"}}}`, recorded.Format(time.RFC3339Nano), 1+i%3, i)}
		writes[i].Indexed.Set(ledger.ByRecording, ledger.Key{Partition: "change", Sort: fmt.Sprint(recorded.UTC().Format("20060102T150405.000#"), i)})
	}
	_, err := store.Put(t.Context(), writes...)
	succeed(t, err)

	now, commits := func() time.Time { return story.At(1) }, 0
	_, err = ledger.New(interrupted{store, func() error {
		if commits++; commits == 2 {
			return errors.New("crash")
		}
		return nil
	}}, now).Seal(t.Context(), key, ledger.SealOptions{})
	failWith(t, err, "crash")
	l := ledger.New(store, now)
	wantSealed(t, l, key, ledger.SealOptions{}, total-inFirstSeal)

	seals, err := l.Seals(t.Context())
	succeed(t, err)
	checker := seal.NewChecker(seals, "", "")
	for e, err := range l.SealedEntries(t.Context(), "", "") {
		succeed(t, err)
		succeed(t, checker.Add(e))
	}
	succeed(t, checker.Finish())
}
