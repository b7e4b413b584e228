package alert_test

import (
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/drift"
	"github.com/driftledger/driftledger/internal/notify/alert"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

func TestAHoldUnderAnExceptionOutlastsItsFinding(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		s := w.stage()
		s.Play(dana.OpenPort(story.At(2), group, 22))
		id := s.Findings()[0].ID
		s.Clock = story.At(5)
		w.decide(id, drift.Decision{
			Verb: drift.RequestException, By: "sam@example.com", Reason: "a vendor needs it",
			Scope: drift.TheResource, Until: s.Clock.Add(48 * time.Hour),
		})
		w.decide(id, drift.Decision{Verb: drift.Approve, By: "omar@example.com"})
		w.only()

		s.Clock = story.At(60)
		lee := story.Console("lee@example.com")
		s.Play(lee.OpenPort(story.At(10), group, 23))
		s.Play(lee.ClosePort(story.At(20), group, 23), lee.ClosePort(story.At(21), group, 22))
		if f := s.Findings(); len(f) != 1 || f[0].Status != drift.Reconciled {
			t.Fatalf("findings = %+v, want one that is reconciled", f)
		}
		w.delivers(alert.Sent{Alerts: 1, Updated: 1, Held: 3})
	})
}
