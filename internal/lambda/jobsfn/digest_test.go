package jobsfn_test

import (
	"testing"
	"time"

	"github.com/driftledger/driftledger/internal/testkit/lambdaenv"
	"github.com/driftledger/driftledger/internal/testkit/standin"
)

func TestTheDigestIsSentOnce(t *testing.T) {
	d := lambdaenv.New(t, standin.AWS(t))
	for d.Now().UTC().Weekday() != time.Wednesday {
		d.Skip(24 * time.Hour)
	}
	fire(t, d, "digest", 0)
	seen := map[string]bool{}
	for _, m := range d.Slack.Messages() {
		if seen[m.Text] {
			t.Errorf("sent twice: %s", m.Text)
		}
		seen[m.Text] = true
	}
	if len(seen) == 0 {
		t.Error("nothing was sent")
	}
}
