package outbox_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/store"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
)

func TestOnce(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s store.Store) {
		now := time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)
		l := outbox.Outbox{Store: s, Now: func() time.Time { return now }, Sink: outbox.Slack}
		expect := func(when string, want bool) {
			t.Helper()
			called := false
			sent, err := l.Once(t.Context(), "digest", func(context.Context) error { called = true; return nil })
			if err != nil || sent != want || called != want {
				t.Errorf("%s: sent %t, called %t, error %v; want %t", when, sent, called, err, want)
			}
		}
		down := errors.New("down")
		fail := func(meanwhile func()) {
			t.Helper()
			if sent, err := l.Once(t.Context(), "digest", func(context.Context) error { meanwhile(); return down }); sent || !errors.Is(err, down) {
				t.Errorf("a failed send gave %t, %v", sent, err)
			}
		}
		fail(func() { expect("while another sends", false) })
		fail(func() {
			now = now.Add(outbox.OnceTerm)
			expect("once a sender has stalled", true)
		})
		expect("after it was sent", false)
	})
}
