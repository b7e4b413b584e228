package notify_test

import (
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/notify"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

func TestAHoldUnderAnExceptionOutlastsItsFinding(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		s := w.stage()
		s.Play(dana.OpenPort(story.At(2), group, 22))
		id := s.Findings()[0].ID
		s.Clock = story.At(5)
		w.decide(id, finding.Decision{
			Verb: finding.RequestException, By: "sam@example.com", Reason: "a vendor needs it",
			Scope: finding.TheResource, Until: s.Clock.Add(48 * time.Hour),
		})
		w.decide(id, finding.Decision{Verb: finding.Approve, By: "omar@example.com"})
		w.only()

		s.Clock = story.At(60)
		lee := story.Console("lee@example.com")
		s.Play(lee.OpenPort(story.At(10), group, 23))
		s.Play(lee.ClosePort(story.At(20), group, 23), lee.ClosePort(story.At(21), group, 22))
		if f := s.Findings(); len(f) != 1 || f[0].Status != finding.Reconciled {
			t.Fatalf("findings = %+v, want one that is reconciled", f)
		}
		w.delivers(notify.Sent{Alerts: 1, Updated: 1, Held: 3})
	})
}
