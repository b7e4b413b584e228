package outbox_test

import (
	"testing"

	"github.com/driftledger/driftledger/internal/finding"
	"github.com/driftledger/driftledger/internal/outbox"
	"github.com/driftledger/driftledger/internal/testkit/storetest"
	"github.com/driftledger/driftledger/internal/testkit/story"
)

func TestAHoldUnderDigestOnlyIsKnownInEitherFormat(t *testing.T) {
	for name, c := range map[string]struct {
		hold outbox.Hold
		want bool
	}{
		"marked, whatever its reason says": {outbox.Hold{Reason: "its owner asked for that", DigestOnly: true}, true},
		"format 1, unmanaged":              {outbox.Hold{Reason: "its owner's digest_only covers unmanaged resources"}, true},
		"format 1, below":                  {outbox.Hold{Reason: "its owner's digest_only covers changes below high"}, true},
		"over a quota":                     {outbox.Hold{Reason: "its role made more than 20 out-of-band changes that day"}, false},
	} {
		t.Run(name, func(t *testing.T) {
			box, a := outbox.Outbox{Store: storetest.SQLite(t), Sink: outbox.Slack}, &finding.Alert{ID: "a", Time: story.At(0)}
			c.hold.Alert = a
			if err := box.MarkHeld(t.Context(), []outbox.Queued{{Alert: a, Hold: &c.hold}}); err != nil {
				t.Fatal(err)
			}
			got, err := box.Deliveries(t.Context(), box.Sink.ConversationOf(a), a.Time, func(*finding.Alert) bool { return true })
			if err != nil || len(got) != 1 || got[0].DigestOnly != c.want {
				t.Errorf("Deliveries = %+v, %v; want one whose DigestOnly is %t", got, err, c.want)
			}
		})
	}
}
